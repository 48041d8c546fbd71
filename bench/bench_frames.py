"""How closely real Mesa's stalls are placed; joining a million frames; and the memory for a long MangoHud log."""
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator

from bench_report import LAUNCHER
from figure import Figure

ROWS = FRAMES = 1_000_000
ROW_MS, MONO_S, UNIX_S, LEAD_S = 5, 1000, 1750000000, 1
STALL_FRAME, STALL_US = 900_000, 250_000
KEYS = ("gpu.busy_pct", "driver.busy_pct", "grbm_status.ta_busy_pct", "grbm_status.cb_busy_pct", "clock.gfx_mhz",
        "power.gpu_w", "temp.edge_c", "temp.junction_c", "mem.vram_used_mib")


def write_log(path: Path, rng: random.Random) -> None:
    values = [",".join(f"{rng.uniform(20, 95):.2f}" for _ in KEYS) for _ in range(10007)]
    with path.open("w") as log:
        log.write(f"time,mono_s,interval_s,gpu,samples,state,{','.join(KEYS)},event\n")
        for end_ms in range(ROW_MS, ROWS * ROW_MS + 1, ROW_MS):
            date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(UNIX_S + end_ms // 1000))
            log.write(f"{date}.{end_ms % 1000:03}Z,{MONO_S + end_ms / 1000:.3f},{ROW_MS / 1000},sim:0000:03:00.0,"
                      f"{ROW_MS},active,{rng.choice(values)},\n")


def run(*command: object) -> tuple[float, bytes]:
    """Processor seconds, and the output."""
    before = os.times()
    output = subprocess.run([str(word) for word in command], capture_output=True, check=True).stdout
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, output


def measure_placement(build: Path, scratch: Path) -> Figure:
    """Against the program's own clock, just before each swap."""
    stalls, log = (60, 130, 200), scratch / "live.csv"
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            _, swaps = run("env", f"DISPLAY=:{server.stdout.readline().strip()}", "LIBGL_ALWAYS_SOFTWARE=1",
                           build / "wavetop", "log", "--demo", "--hud", "-o", log, "--", "sh", "-c",
                           'sleep 1; "$@"; sleep 1', "sh", build / "gl-stalls", 1, 240, *(f"{at}:200" for at in stalls))
        finally:
            server.terminate()
    result = json.loads(run(build / "wavetop", "correlate", log, "--json", "--slow", 240)[1])
    end_s = {frame["frame"]: frame["mono_s"] for frame in result["slow_frames"]}
    worst_s = max(abs(end_s[at] - int(swaps.splitlines()[at].split()[0]) / 1e9) for at in stalls)
    return Figure("the worst placed of three stalls, with real Mesa", 1000 * worst_s, "ms", at_most=20,
                  detail=f"correlate states {1000 * result['alignment']['error_s']:.2f} ms")


def mangohud_peak_mib(build: Path, log: Path, frames: int) -> float:
    rng, elapsed_us = random.Random(1), 0
    with log.open("w") as file:
        file.write("fps,frametime,cpu_load,gpu_load,gpu_temp,gpu_core_clock,gpu_power,elapsed\n")
        for index in range(frames):
            us = STALL_US if index % 1000 == 500 else rng.randrange(4000, 5800)
            elapsed_us += us
            file.write(f"{1e6 / us:.3f},{us / 1000},20,97,65,2200,180,{elapsed_us}000\n")
    done = subprocess.run([sys.executable, "-Sc", LAUNCHER, build / "wavetop", "report", log, "--json"],
                          capture_output=True, text=True, check=True)
    if json.loads(done.stdout)["frames"]["hitches"] != frames // 1000:
        raise AssertionError("the hitches are miscounted")
    log.unlink()
    return float(done.stderr.split()[-1])


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    yield measure_placement(build, scratch)
    tenth, whole = (mangohud_peak_mib(build, scratch / "mangohud.csv", count) for count in (FRAMES // 10, FRAMES))
    yield Figure("report's memory for ten times MangoHud's frames", whole / tenth, "times", at_most=1.1,
                 detail=f"{whole:.1f} MiB for a million")
    scratch /= "million"
    scratch.mkdir()
    rng, log, dump = random.Random(1), scratch / "log.csv", scratch / "frametime_(ms)"
    write_log(log, rng)
    frames_us = [STALL_US if index == STALL_FRAME else rng.randrange(4000, 5800) for index in range(FRAMES)]
    dump.write_text("".join(f"{us / 1000:.6f}\n" for us in frames_us))
    written_s = UNIX_S + LEAD_S + sum(frames_us) / 1e6
    os.utime(dump, (written_s, written_s))
    stall_end_s = MONO_S + LEAD_S + sum(frames_us[:STALL_FRAME + 1]) / 1e6

    report_s, _ = run(build / "wavetop", "report", log, "--json")
    for name, options in (("with --offset", f"--offset {LEAD_S}"), ("searching the activity too", "")):
        join_s, output = run(build / "wavetop", "correlate", log, "--hud", scratch, "--json", *options.split())
        if abs(json.loads(output)["slow_frames"][0]["mono_s"] - stall_end_s) > 0.002:
            raise AssertionError(f"{name}: the stall is misplaced")
        yield Figure(f"a million frames joined {name}, over 5 reports and a second", join_s / (5 * report_s + 1),
                     "times", at_most=1, detail=f"{join_s:.2f} s of processor time; report takes {report_s:.2f} s")
