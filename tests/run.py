"""Runs the C unit tests and the end-to-end tests side by side, and prints one total.

usage: tests/run.py BUILD [WORD...]    only the tests whose file or name contains a WORD
SLOWEST=N in the environment lists the N slowest tests.
"""
import multiprocessing
import os
import re
import subprocess
import sys
import time
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
# An end-to-end test mostly waits for real time to pass.
JOBS_PER_CORE = 3
python_tests = {}  # By name. The workers inherit it.


class Outcome(NamedTuple):
    status: str  # passed, failed or skipped
    wall_s: float
    cpu_s: float
    name: str


def run_unit_tests(build, words):
    done = subprocess.run([build / "unit-tests", "--list-results", *words], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    outcomes = [Outcome(status, float(wall_s), float(cpu_s), name) for status, wall_s, cpu_s, name
                in re.findall(r"^(passed|failed) ([\d.]+) ([\d.]+) (\S+)$", done.stdout, re.M)]
    if done.returncode and all(outcome.status == "passed" for outcome in outcomes):
        print(f"FAILED unit-tests: status {done.returncode}")
        outcomes.append(Outcome("failed", 0, 0, "unit-tests"))
    return outcomes


def find_python_tests(folder, words):
    def flatten(suite):
        for item in suite:
            yield from flatten(item) if isinstance(item, unittest.TestSuite) else [item]

    python_tests.update((test.id(), test) for test in flatten(unittest.defaultTestLoader.discover(str(folder))))
    # A file that cannot be imported becomes a failing test, which no WORD may hide.
    return [name for name in python_tests if not words or any(word in name for word in [*words, "._FailedTest."])]


def run_python_test(name):
    os.environ["WAVETOP_TEST"] = name
    result, start_s, start_cpu_s = unittest.TestResult(), time.monotonic(), sum(os.times()[:4])
    unittest.TestSuite([python_tests[name]]).run(result)
    for test, trace in result.failures + result.errors:
        print(f"FAILED {test}\n{trace}", flush=True)
    status = "failed" if not result.wasSuccessful() else "skipped" if result.skipped else "passed"
    return Outcome(status, time.monotonic() - start_s, sum(os.times()[:4]) - start_cpu_s, name)


def summarize(outcomes):
    """Returns the exit status."""
    for outcome in sorted(outcomes, key=lambda outcome: -outcome.wall_s)[:int(os.environ.get("SLOWEST") or 0)]:
        print(f"{outcome.wall_s:6.1f} s {outcome.cpu_s:6.1f} s CPU  {outcome.name}")
    passed, failed, skipped = map([outcome.status for outcome in outcomes].count, ("passed", "failed", "skipped"))
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed or not passed else 0


def main():
    sys.dont_write_bytecode = True
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    os.environ["WAVETOP_BUILD"] = str(build)
    os.environ["PATH"] += f":{ROOT}/.tools/usr/bin:/usr/sbin"
    names = find_python_tests(ROOT / "tests/e2e", words)
    with ProcessPoolExecutor(JOBS_PER_CORE * len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")) as pool:
        end_to_end = pool.map(run_python_test, names)
        try:
            return summarize(run_unit_tests(build, words) + list(end_to_end))
        finally:
            pool.shutdown(cancel_futures=True)  # After Ctrl-C, start no more.


if __name__ == "__main__":
    sys.exit(main())
