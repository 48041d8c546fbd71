"""What watching costs, and how true it is: wavetop beside radeontop and beside a bare timed loop.

All three run on the same simulated card under the real libdrm, where a register read costs a system call and 1 us for
each register. CPU time is that of the whole process, over a window that starts once it has settled.
"""
import contextlib
import csv
import fcntl
import itertools
import math
import os
import re
import select
import statistics
import struct
import subprocess
import sys
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Optional

from figure import Figure

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests/e2e"))
from preloaded import Machine  # type: ignore[import]  # noqa: E402

CHIP = "navi21"
BUSY = f"{CHIP}:steady"
SETTLE_S, WINDOW_S, ROUNDS = 1.5, 3.0, 3
RADEONTOP = ["radeontop", "-d", "-"]
RADEONTOP_HZ = 120
RADEONTOP_METRICS = "gpu.busy_pct,grbm_status.*,clock.gfx_mhz,clock.mem_mhz,mem.vram_used_mib,mem.gtt_used_mib"


class Cost(NamedTuple):
    cores: float
    wakeups_per_s: float
    resident_mib: float
    terminal_bytes_per_s: float


class Program:
    """A running program on a machine of its own. With `terminal`, it is given one of 200x60."""
    numbers = itertools.count()

    def __init__(self, bench: "Bench", command: list[Any], cards: list[str], root: bool, terminal: bool) -> None:
        name = bench.scratch / str(next(self.numbers))
        self.machine = Machine(bench.build, name.with_suffix(".json"), *cards, root=root)
        self.output = name.with_suffix(".out")
        self.screen: Optional[int] = None
        if terminal:
            self.screen, stream = os.openpty()
            fcntl.ioctl(stream, termios.TIOCSWINSZ, struct.pack("4H", 60, 200, 0, 0))
        else:
            stream = os.open(self.output, os.O_RDWR | os.O_CREAT)
        env = os.environ | self.machine.env | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8",
                                               "XDG_CONFIG_HOME": str(name)}
        self.started = time.monotonic()
        self.process = subprocess.Popen(list(map(str, command)), env=env, stdin=stream, stdout=stream)
        os.close(stream)

    def read_screen(self, seconds: float, until: Optional[bytes] = None) -> bytes:
        """Waits, and returns what reached the terminal meanwhile."""
        end, text = time.monotonic() + seconds, b""
        while (left := end - time.monotonic()) > 0 and not (until and until in text):
            for ready in select.select([] if self.screen is None else [self.screen], [], [], left)[0]:
                text += os.read(ready, 65536)
        return text

    def status(self, key: str) -> list[int]:
        return [int(re.findall(rf"^{key}:\s*(\d+)", path.read_text(), re.MULTILINE)[0])
                for path in Path(f"/proc/{self.process.pid}/task").glob("*/status")]

    def cost(self, settle_s: float = SETTLE_S, window_s: float = WINDOW_S) -> Cost:
        def counters() -> tuple[float, float, int]:
            cpu_clock = ~self.process.pid << 3 | 2  # As clock_getcpuclockid() makes it.
            return time.monotonic(), time.clock_gettime(cpu_clock), sum(self.status("voluntary_ctxt_switches"))

        self.read_screen(settle_s)
        before = counters()
        sent = len(self.read_screen(window_s))
        seconds, cpu_s, wakeups = (new - old for old, new in zip(before, counters()))
        return Cost(cpu_s / seconds, wakeups / seconds, self.status("VmHWM")[0] / 1024, sent / seconds)

    def stop(self) -> None:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.process.args!r} ended early, with status {self.process.returncode}")
        self.process.terminate()
        self.process.wait()
        if self.screen is not None:
            os.close(self.screen)

    def sample_rate(self) -> float:
        card = self.machine.audit()["cards"][0]
        return float(card["samples"] / card["elapsed_ns"] * 1e9)

    def rows(self) -> list[dict[str, str]]:
        """Whole intervals of a log: the last row is cut short by the signal."""
        return list(csv.DictReader(self.output.read_text().splitlines()))[:-1]


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build, self.scratch, self.wavetop = build, scratch, build / "wavetop"

    @contextlib.contextmanager
    def run(self, command: list[Any], *cards: str, root: bool = False, terminal: bool = False) -> Iterator[Program]:
        program = Program(self, command, list(cards), root, terminal)
        try:
            yield program
        finally:
            program.stop()

    def cpu_per_sample(self, command: list[Any], root: bool = False) -> tuple[float, Cost, Program]:
        with self.run(command, BUSY, root=root) as program:
            cost = program.cost()
        return cost.cores / program.sample_rate(), cost, program

    def bare_loop(self, rate: int, like: Program) -> list[Any]:
        """The command that makes the register reads which `like` made, each as often."""
        audit = like.machine.audit()
        command = [self.build / "bench-bare_loop", rate, "/dev/dri/renderD129", "/sys/kernel/debug/dri/1/amdgpu_regs2"]
        for read in audit["reads"]:
            if read["calls"] > 2:  # The rest belong to starting up.
                every = round(audit["cards"][0]["samples"] / read["calls"])
                command += [read["way"], read["first"], read["count"], every]
        return command


def ratio(name: str, pairs: list[tuple[float, float]], at_most: Optional[float], unit: str = "us") -> Figure:
    ours, theirs = (statistics.median(side) for side in zip(*pairs))
    return Figure(name, statistics.median(a / b for a, b in pairs), "times", at_most=at_most,
                  detail=f"{ours:.3g} against {theirs:.3g} {unit}")


def against_the_bare_loop(bench: Bench, rate: int, root: bool, share_pct: float) -> Iterator[Figure]:
    pairs, shares, bare_shares, resident = [], [], [], []
    for _ in range(ROUNDS):
        ours, cost, program = bench.cpu_per_sample([bench.wavetop, "log", "--rate", rate], root)
        bare, _, loop = bench.cpu_per_sample(bench.bare_loop(rate, program), root)
        rows = program.rows()
        pairs.append((ours * 1e6, bare * 1e6))
        shares.append(sum(int(row["samples"]) for row in rows) / sum(float(row["interval_s"]) for row in rows) / rate)
        bare_shares.append(loop.sample_rate() / rate)
        resident.append(cost.resident_mib)
    where = f"at {rate} Hz" + " as root" * root
    # As root, the reads that keep GFXOFF off would count among the loop's samples.
    yield Figure(f"samples taken {where}", 100 * statistics.median(shares), "%", at_least=share_pct,
                 detail="" if root else f"the bare loop took {100 * statistics.median(bare_shares):.1f}")
    yield ratio(f"CPU for each sample {where}, against the bare loop", pairs, 1.3)
    if root:
        yield Figure("resident memory of log, with the simulator's", max(resident), "MiB", at_most=10)


def row_errors(bench: Bench, command: list[Any], frame_rates: list[float]) -> list[float]:
    """For each frame rate, the RMS error of ten one-second rows on a card that is busy for half of every frame."""
    with contextlib.ExitStack() as stack:
        programs = [stack.enter_context(bench.run(command, f"{CHIP}:locked:{hz:.3f}")) for hz in frame_rates]
        time.sleep(11.5)
    errors = []
    for program in programs:
        if command == RADEONTOP:
            values = re.findall(r"gpu ([\d.]+)%", program.output.read_text())
        else:
            values = [row["gpu.busy_pct"] for row in program.rows()]
        errors.append(math.sqrt(statistics.fmean((float(value) - 50) ** 2 for value in values[-10:])))
    return errors


def against_radeontop(bench: Bench) -> Iterator[Figure]:
    alike, in_full, rates = [], [], []
    log: list[Any] = [bench.wavetop, "log", "--rate", RADEONTOP_HZ]
    for _ in range(2 * ROUNDS + 1):
        # At the same time, since what a wake-up costs can drift by more than the tools differ.
        with ThreadPoolExecutor() as pool:
            (ours, _, _), (theirs, _, program), (everything, _, _) = pool.map(
                bench.cpu_per_sample, [[*log, "--metrics", RADEONTOP_METRICS], RADEONTOP, log])
        alike.append((ours * 1e6, theirs * 1e6))
        in_full.append((everything * 1e6, theirs * 1e6))
        rates.append(program.sample_rate())
    yield ratio(f"CPU for each sample at {RADEONTOP_HZ} Hz with radeontop's metrics, against radeontop",
                alike, 1.25)
    yield ratio("the same with every register and sensor", in_full, None)

    # radeontop sleeps for a period after each sample, so the rate that it reaches is a little under its own.
    frame_rates = [60, statistics.median(rates), RADEONTOP_HZ, 144, 1000]
    our_worst, their_worst = (max(zip(row_errors(bench, command, frame_rates), frame_rates))
                              for command in ([str(bench.wavetop), "log"], RADEONTOP))
    yield Figure("error of a one-second row, worst frame rate, against radeontop", our_worst[0] / their_worst[0],
                 "times", at_most=0.2, detail="{:.2f} points RMS at {:.1f} Hz against {:.2f} at {:.1f} Hz".format(
                     *our_worst, *their_worst))


def when_idle(bench: Bench) -> Iterator[Figure]:
    with bench.run([bench.wavetop, "log"], f"{CHIP}:idle") as program:
        cost = program.cost(settle_s=4, window_s=15)
    yield Figure("CPU beside an idle GPU", 100 * cost.cores, "% of a core", at_most=0.4)
    yield Figure("wake-ups beside an idle GPU", cost.wakeups_per_s, "a second", at_most=15)


def on_the_screen(bench: Bench) -> Iterator[Figure]:
    delays_ms, pairs, sent = [], [], []
    for _ in range(7):
        with bench.run([bench.wavetop], BUSY, terminal=True) as program:
            if b"Help" not in program.read_screen(10, until=b"Help"):
                raise RuntimeError("wavetop drew no screen")
            delays_ms.append(1000 * (time.monotonic() - program.started))
    yield Figure("first screen", statistics.median(delays_ms), "ms", at_most=100)

    for _ in range(ROUNDS):
        costs = []
        for count in (8, 1):
            with bench.run([bench.wavetop, "-d", "all"], *[BUSY] * count, terminal=True) as program:
                costs.append(program.cost())
        pairs.append((100 * costs[0].cores, 100 * costs[1].cores))
        sent.append(costs[0].terminal_bytes_per_s)
    yield ratio("CPU of the full screen with 8 GPUs, against one", pairs, 8, "% of a core")
    yield Figure("sent to the terminal each second with 8 GPUs", statistics.median(sent) / (200 * 60), "bytes a cell",
                 at_most=0.5)


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    bench = Bench(build, scratch)
    yield from against_the_bare_loop(bench, 1000, False, 97)
    yield from against_the_bare_loop(bench, 1000, True, 97)
    yield from against_the_bare_loop(bench, 10000, False, 95)
    yield from against_radeontop(bench)
    yield from when_idle(bench)
    yield from on_the_screen(bench)
