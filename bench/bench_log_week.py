"""Whether the logger's memory stays flat: a week on the virtual clock, with rotation and the process list."""
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

from figure import Figure

INTERVAL = "10s"


def measure(build: Path, scratch: Path) -> Iterator[Figure]:
    # Every row is synced, which on a disk would be nearly all of the time.
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else scratch) as folder:
        runs = {name: subprocess.Popen([str(build / "bench-log_week"), "log", "--rate", "1", "-i", INTERVAL,
                                        "--duration", "169h", "--rotate", "2M", "--keep", "2", "-o", name],
                                       cwd=folder, stdout=subprocess.PIPE, text=True)
                for name in ("week.csv", "week.jsonl")}
        for name, run in runs.items():
            resident_kib = [int(line) for line in run.communicate()[0].split()]
            yield Figure(f"resident memory of {name}, day 7 over day 1", resident_kib[7] / resident_kib[1], "times",
                         at_most=1.05, detail=f"{resident_kib[1]} and {resident_kib[7]} KiB, a row every {INTERVAL}")
