"""Runs each bench/bench_*.py and prints its figures beside their goals.

usage: bench/run.py BUILD [WORD...]    only the benches whose name contains a WORD
A bench is a module with `measure(build: Path, scratch: Path) -> Iterator[Figure]`.
"""
import importlib
import sys
import tempfile
from pathlib import Path


def main() -> int:
    sys.dont_write_bytecode = True
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    missed = 0
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        if words and not any(word in path.stem for word in words):
            continue
        print(path.stem.removeprefix("bench_"), flush=True)
        with tempfile.TemporaryDirectory(prefix="wavetop-bench-") as scratch:
            for figure in importlib.import_module(path.stem).measure(build, Path(scratch)):
                print(f"  {figure}", flush=True)
                missed += not figure.met()
    print(f"{missed} goals missed")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
