"""How large an hour of the 4 ms rows of `--hud` is, plain and compressed, and what compressing costs."""
import gzip
import os
import subprocess
from pathlib import Path
from typing import Iterator

from figure import Figure

ROW_S, ROWS = 0.004, 7500


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    # On the real clock: the virtual one has no jitter, so its rows would compress better than real ones.
    logs = [scratch / "plain.csv", scratch / "packed.csv.gz"]
    runs = [subprocess.Popen([str(build / "wavetop"), "log", "--demo", "-i", f"{ROW_S}s", "--count", str(ROWS),
                              "-o", str(log)], stderr=subprocess.DEVNULL) for log in logs]
    plain_s, packed_s = (sum(os.wait4(run.pid, 0)[2][:2]) for run in runs)
    assert gzip.decompress(logs[1].read_bytes()).count(b"\n") == 1 + ROWS
    plain_mb, packed_mb = (log.stat().st_size / 1e6 * 3600 / (ROWS * ROW_S) for log in logs)
    yield Figure("an hour of 4 ms rows in FILE.gz", packed_mb, "MB", at_most=90,
                 detail=f"{plain_mb:.0f} MB plain; from {ROWS * ROW_S:.0f} s of rows")
    yield Figure("processor time of that log, compressed over plain", packed_s / plain_s, "times")
