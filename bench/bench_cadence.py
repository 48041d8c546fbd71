"""What it costs to find the rhythm of the work."""
import subprocess
from pathlib import Path
from typing import Iterator

from figure import Figure


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    cost, found = map(float, subprocess.check_output([str(build / "bench-cadence")]).split())
    yield Figure("finding the cadence", cost, "% of a core", at_most=0.3, detail="one card at 1 kHz")
    yield Figure("rows with the right cadence", found, "%", at_least=99)
