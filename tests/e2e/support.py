"""What the end-to-end tests share. They drive the built program as a user would."""
import csv
import io
import json
import os
import re
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from preloaded import Machine

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WAVETOP_BUILD", ROOT / "build"))
WAVETOP = str(BUILD / "wavetop")
FIXTURES = ROOT / "tests/fixtures"
# Only bounds a hang: no test passes or fails by speed.
PATIENCE_S = 120


def parse_log(text):
    return list(csv.DictReader(io.StringIO(text)))


class ProgramTest(unittest.TestCase):
    """Each test runs in an empty folder, self.folder, which also holds the user's settings."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="wavetop-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SUDO_")}
        self.env["XDG_CONFIG_HOME"] = str(self.folder / "config")

    def wavetop(self, *args, status=0, env=None):
        done = subprocess.run([WAVETOP, *map(str, args)], cwd=self.folder, env=self.env | (env or {}),
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE_S)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def wavetop_json(self, *args, **options):
        return json.loads(self.wavetop(*args, "--json", **options).stdout)

    def machine(self, *cards, **options):
        return Machine(BUILD, self.folder / "audit.json", *cards, **options)

    def commands(self):
        """As `wavetop --help` lists them."""
        found = re.findall(r"^  (\w+) ", self.wavetop("--help").stdout, re.M)
        self.assertIn("log", found)
        return found

    def options(self, command):
        """As its --help lists them: the name of each one's value, by long option."""
        listing = self.wavetop(command, "--help").stdout.split("\nOptions:\n")[1]
        return dict(re.findall(r"^  (?:-\w,|   ) (--[\w-]+) ?(\S*)", listing, re.M))

    def wait_until(self, condition, what):
        end = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            self.assertLess(time.monotonic(), end, f"gave up waiting for {what}")
            time.sleep(0.02)
        return result
