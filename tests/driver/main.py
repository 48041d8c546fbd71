"""Boots the virtual machine, runs the tests in it, and prints one total.

usage: tests/driver/main.py BUILD KERNEL [WORD...]    with tests/ in PYTHONPATH, as `make test-driver` does it
"""
import shutil
import sys
from pathlib import Path

import debian
from guest import GuestTest
from machine import Machine, MachineError
from run import Outcome, find_python_tests, run_python_test, summarize


def main():
    build, version, words = Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:]
    outcomes = []
    try:
        with Machine(build / f"driver-console-{version}.txt") as GuestTest.machine:
            kernel = debian.kernel(version)
            print(f"Booting Linux {version}, which takes minutes. Its messages go to {GuestTest.machine.console}")
            GuestTest.machine.boot(kernel, [build / "wavetop", build / "driver-client", shutil.which("tmux")])
            print(f"Testing under Linux {GuestTest.machine.release}")
            for outcome in map(run_python_test, find_python_tests(Path(__file__).parent, words)):
                print(outcome.status, outcome.name, flush=True)
                outcomes.append(outcome)
    except (debian.FetchError, MachineError) as error:
        print(f"test-driver: {error}", file=sys.stderr)
        outcomes.append(Outcome("failed", 0, 0, "the machine"))
    return summarize(outcomes)


if __name__ == "__main__":
    sys.exit(main())
