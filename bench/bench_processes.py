"""The process list among 2,000 real processes that hold 20,000 descriptors.

Twenty of them hold a plain file that stands in for the card, so the driver's own work for fdinfo is not in the figure.
"""
import subprocess
from pathlib import Path
from typing import Iterator

from figure import Figure

PROCESSES, DESCRIPTORS_EACH, SECONDS = 2000, 10, 10


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    node = scratch / "dev/dri/renderD128"
    node.parent.mkdir(parents=True)
    node.touch()
    command = [build / "bench-scan", node, PROCESSES, DESCRIPTORS_EACH, SECONDS]
    output = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
    scan_s, every_link_s, late_s = map(float, output.split())
    yield Figure("a scan a second, 2,000 processes", 100 * scan_s, "% of a core", at_most=1)
    yield Figure("against reading every descriptor", scan_s / every_link_s, "times the CPU time",
                 detail=f"that takes {1000 * every_link_s:.1f} ms")
    yield Figure("an old process that opens the card is listed after", late_s, "s")
