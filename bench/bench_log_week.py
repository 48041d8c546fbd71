"""Whether the logger's memory stays flat: a week on the virtual clock, with rotation and the process list."""
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from figure import Figure


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    # Every row is synced, which on a disk would be nearly all of the time.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else scratch) as folder:
        for name, interval in (("week.csv", "5s"), ("week.jsonl", "30s")):
            output = subprocess.check_output([str(build / "bench-log_week"), "log", "--rate", "1", "-i", interval,
                                              "--duration", "169h", "--rotate", "2M", "--keep", "2", "-o", name],
                                             cwd=folder, text=True)
            resident_kib = [int(line) for line in output.split()]
            yield Figure(f"resident memory of {name}, day 7 over day 1", resident_kib[7] / resident_kib[1], "times",
                         at_most=1.05, detail=f"{resident_kib[1]} and {resident_kib[7]} KiB, a row every {interval}")
