"""How soon the screen appears and answers a key, what it sends, how often it wakes, and replay's memory."""
import fcntl
import os
import re
import select
import statistics
import struct
import subprocess
import termios
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from figure import Figure

PATIENCE_S = 120
SENSOR_DELAY_MS = 200


class Screen:
    def __init__(self, terminal: int, pid: int, began: float) -> None:
        self.terminal, self.pid, self.began = terminal, pid, began

    def wait_for(self, pattern: bytes) -> float:
        """The time at which new output matches."""
        output, end = b"", time.monotonic() + PATIENCE_S
        while not re.search(pattern, output):
            if time.monotonic() > end or not select.select([self.terminal], [], [], PATIENCE_S)[0]:
                raise TimeoutError(f"the screen never showed {pattern!r}")
            output += os.read(self.terminal, 65536)
        return time.monotonic()

    def bytes_in(self, seconds: float) -> int:
        end, count = time.monotonic() + seconds, 0
        while (left := end - time.monotonic()) > 0:
            if select.select([self.terminal], [], [], left)[0]:
                count += len(os.read(self.terminal, 65536))
        return count

    def answer_ms(self, keys: bytes, pattern: bytes) -> float:
        pressed = time.monotonic()
        os.write(self.terminal, keys)
        return (self.wait_for(pattern) - pressed) * 1000

    def status(self, field: str) -> int:
        """Of the thread that draws."""
        return int(Path(f"/proc/{self.pid}/status").read_text().partition(f"\n{field}:")[2].split()[0])


@contextmanager
def screen_of(scratch: Path, *command: object) -> Iterator[Screen]:
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    env = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "XDG_CONFIG_HOME": str(scratch)}
    began = time.monotonic()
    with subprocess.Popen(list(map(str, command)), stdin=theirs, stdout=theirs, cwd=scratch, env=env) as program:
        os.close(theirs)
        try:
            yield Screen(ours, program.pid, began)
        finally:
            program.kill()
            os.close(ours)


def first_screen(build: Path, scratch: Path) -> Iterator[Figure]:
    drawn, filled = [], []
    for _ in range(9):
        with screen_of(scratch, build / "wavetop", "--demo") as screen:
            drawn.append((screen.wait_for(b"Help") - screen.began) * 1000)
        with screen_of(scratch, build / "wavetop", "--demo") as screen:
            filled.append((screen.wait_for(rb"\d%") - screen.began) * 1000)
    yield Figure("first screen", statistics.median(drawn), "ms", at_most=100, detail="median of 9")
    yield Figure("first figures", statistics.median(filled), "ms", at_most=100, detail="median of 9")


def keys_beside_a_slow_sensor(build: Path, scratch: Path) -> Iterator[Figure]:
    with screen_of(scratch, build / "bench-slow_sensors", SENSOR_DELAY_MS, "top") as screen:
        screen.answer_ms(b"r", b"Recording")
        answers = []
        for key, pattern in [(b"2", b"Engines"), (b"4", b"COMMAND"), (b"?", b"Close"), (b"1", b"Zoom")] * 20:
            screen.bytes_in(0.037)
            answers.append(screen.answer_ms(key, pattern))
    yield Figure(f"slowest answer to a key while each sensor takes {SENSOR_DELAY_MS} ms", max(answers), "ms",
                 at_most=50, detail=f"recording; median of {len(answers)}: {statistics.median(answers):.1f} ms")


def steady_screen(build: Path, scratch: Path) -> Iterator[Figure]:
    seconds = 5
    with screen_of(scratch, build / "wavetop", "--demo=idle") as screen:
        screen.bytes_in(3)
        before = screen.status("voluntary_ctxt_switches")
        sent = screen.bytes_in(seconds)
        wakes = screen.status("voluntary_ctxt_switches") - before
    yield Figure("wake-ups of an idle screen", wakes / seconds, "/s", at_most=3)
    yield Figure("output of an idle screen", sent / seconds, "bytes/s", at_most=500)


def replay_memory(build: Path, scratch: Path) -> Iterator[Figure]:
    peaks = []
    for rows in (100_000, 1_000_000):
        log = scratch / f"{rows}.csv"
        with log.open("w") as file:
            file.write("mono_s,interval_s,gpu,gpu.busy_pct,event\n")
            file.writelines(f"{row},1,sim:0,{row % 100},{'finale' * (row == rows)}\n" for row in range(1, rows + 1))
        with screen_of(scratch, build / "wavetop", "replay", log) as screen:
            screen.answer_ms(b"n", b"finale")
            peaks.append(screen.status("VmHWM") / 1024)
    yield Figure("replay's memory, 1,000,000 rows against 100,000", peaks[1] / peaks[0], "times", at_most=1.2,
                 detail=f"{peaks[1]:.1f} MiB")


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    for part in (first_screen, keys_beside_a_slow_sensor, steady_screen, replay_memory):
        yield from part(build, scratch)
