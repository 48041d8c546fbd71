"""Runs the C unit tests and the end-to-end tests, and prints one total.

usage: tests/run.py BUILD [WORD...]    only the tests whose file or name contains a WORD
"""
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run_unit_tests(build, words):
    done = subprocess.run([build / "unit-tests", *words], cwd=ROOT, stdout=subprocess.PIPE, text=True)
    print(done.stdout, end="", flush=True)
    totals = re.search(r"^unit tests: (\d+) ok, (\d+) not ok$", done.stdout, re.M)
    return (int(totals[1]), int(totals[2])) if totals else (0, 1)


def each_test(suite):
    for item in suite:
        yield from each_test(item) if isinstance(item, unittest.TestSuite) else [item]


def run_python_tests(folder, words, verbosity=1):
    found = each_test(unittest.defaultTestLoader.discover(str(folder)))
    chosen = [test for test in found if not words or any(word in test.id() for word in words)]
    result = unittest.TextTestRunner(stream=sys.stdout, verbosity=verbosity).run(unittest.TestSuite(chosen))
    failed = len({getattr(test, "test_case", test).id() for test, _ in result.failures + result.errors})
    return max(result.testsRun - failed - len(result.skipped), 0), failed, len(result.skipped)


def main():
    sys.dont_write_bytecode = True
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:]
    os.environ["WAVETOP_BUILD"] = str(build)
    os.environ["PATH"] += f":{ROOT}/.tools/usr/bin:/usr/sbin"
    unit_passed, unit_failed = run_unit_tests(build, words)
    passed, failed, skipped = run_python_tests(ROOT / "tests/e2e", words)
    passed, failed = passed + unit_passed, failed + unit_failed
    print(f"{passed} passed, {failed} failed" + (f", {skipped} skipped" if skipped else ""))
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
