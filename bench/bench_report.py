"""How fast report reads, and how its time and memory grow with the log."""
import json
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator, NamedTuple

from figure import Figure

LEADING = ["time", "mono_s", "interval_s", "gpu", "samples", "state"]
NARROW = ["gpu.busy_pct", "driver.busy_pct", "grbm_status.ta_busy_pct", "grbm_status.cb_busy_pct",
          "grbm_status.db_busy_pct", "power.gpu_w", "temp.edge_c", "temp.junction_c", "temp.mem_c"]
# As many columns as a default log has, but all of them noisy, which costs the most.
WIDE = NARROW + [f"cp_stat.block{index}_busy_pct" for index in range(280)]
DISTINCT_ROWS = 4999
START_UNIX_S = 1767225600
REPEATS = 3
# A child's peak memory starts at its parent's, so a small fresh process starts the program.
LAUNCHER = """import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(status, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)"""
DESCRIBE = """import pandas, sys, time
start = time.process_time()
pandas.read_csv(sys.argv[1]).describe()
print(time.process_time() - start)"""


class Cost(NamedTuple):
    cpu_s: float
    peak_mib: float
    mb_per_s: float


def write_log(path: Path, keys: list[str], rows: int) -> Path:
    """A row a second, as JSON Lines if the name says so."""
    rng, is_json = random.Random(1), path.suffix == ".jsonl"
    cells = [",".join((f'"{key}":' if is_json else "") + f"{rng.uniform(0, 100):.2f}" for key in keys)
             for _ in range(DISTINCT_ROWS)]
    line = ('{{"time":"{}","mono_s":{},"interval_s":1,"gpu":"sim:0000:03:00.0","samples":1000,"state":"active",{},'
            '"processes":null,"event":null}}\n' if is_json else "{},{},1,sim:0000:03:00.0,1000,active,{},\n")
    with path.open("w") as file:
        if not is_json:
            print(*LEADING, *keys, "event", sep=",", file=file)
        for second in range(1, rows + 1):
            date = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(START_UNIX_S + second))
            file.write(line.format(date, second, cells[second % DISTINCT_ROWS]))
    return path


def usage(*command: object) -> tuple[str, float, float]:
    """What a command prints, its processor time and its peak memory."""
    done = subprocess.run([sys.executable, "-Sc", LAUNCHER, *map(str, command)],
                          capture_output=True, text=True, check=True)
    status, cpu_s, peak_mib = map(float, done.stderr.splitlines()[-1].split())
    if status:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return done.stdout, cpu_s, peak_mib


def against_pandas(build: Path, log: Path, rows: int) -> Figure:
    """pandas is not charged for starting and importing. The distribution installs it for its own Python."""
    write_log(log, WIDE, rows)
    python = shutil.which("python3", path="/usr/bin")
    ours_s = min(usage(build / "wavetop", "report", log)[1] for _ in range(REPEATS))
    theirs_s = min(float(usage(python, "-c", DESCRIBE, log)[0]) for _ in range(REPEATS))
    return Figure("report: processor time against pandas", ours_s / theirs_s, "times", at_most=0.2,
                  detail=f"{ours_s:.2f} s and {theirs_s:.2f} s for a night of {len(WIDE)} metrics")


def report_cost(build: Path, log: Path, keys: list[str], rows: int) -> Cost:
    """The least processor time of a few runs, since other work on the machine only adds to it."""
    size, costs = write_log(log, keys, rows).stat().st_size, []
    for _ in range(REPEATS):
        printed, cpu_s, peak_mib = usage(build / "wavetop", "report", log, "--json")
        if json.loads(printed)["rows"] != rows:
            raise RuntimeError(f"report misread {log.name}")
        costs.append(Cost(cpu_s, peak_mib, size / 1e6 / cpu_s))
    log.unlink()
    return min(costs)


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    tenth = report_cost(build, scratch / "log.csv", NARROW, 100_000)
    million = report_cost(build, scratch / "log.csv", NARROW, 1_000_000)
    yield Figure("report: a million rows of 9 metrics", million.mb_per_s, "MB/s", at_least=100)
    yield Figure("report: memory for them", million.peak_mib, "MiB", at_most=64)
    yield Figure("report: time for ten times the rows", million.cpu_s / tenth.cpu_s, "times", at_most=12)
    hours = report_cost(build, scratch / "log.csv", WIDE, 6 * 3600)
    day = report_cost(build, scratch / "log.csv", WIDE, 24 * 3600)
    yield Figure(f"report: a day of {len(WIDE)} metrics", day.mb_per_s, "MB/s", at_least=100)
    yield Figure("report: memory for it", day.peak_mib, "MiB", at_most=64,
                 detail=f"{hours.peak_mib:.1f} MiB for 6 hours")
    yield against_pandas(build, scratch / "log.csv", 8 * 3600)
    as_json = report_cost(build, scratch / "log.jsonl", NARROW, 300_000)
    yield Figure("report: JSON Lines", as_json.mb_per_s, "MB/s", at_least=100)
