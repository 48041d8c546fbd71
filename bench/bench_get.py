"""How soon `wavetop get` answers."""
import subprocess
import time
from pathlib import Path
from typing import Iterator

from figure import Figure

RUNS = 9
TEMPLATE = "{gpu.busy_pct} {temp.edge_c} {power.gpu_w}"


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    seconds = []
    for _ in range(RUNS):
        began = time.monotonic()
        subprocess.run([build / "wavetop", "get", "--demo", TEMPLATE], capture_output=True, check=True)
        seconds.append(time.monotonic() - began)
    yield Figure("get, from start to exit", max(seconds) * 1000, "ms", at_most=500, detail=f"slowest of {RUNS}")
