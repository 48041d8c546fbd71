"""What the tests share. All run in one machine, one after another."""
import csv
import json
import re
import unittest

# What client.c does.
CLIENT, CLIENT_VRAM_MIB, SHADER_ADDRESS, WAVES = "driver-client", 24, 0x7a5500000000, 12
SHADER_WORDS = [0xf40140c0, 0xfa000000, 0xbf8cc07f, 0xbf068003, 0xbf85fffb, 0xbf810000]
# Where card/waves.py puts its waves.
WAVE_GROUPS = [(8, SHADER_ADDRESS + 8, "scalar memory or LDS"), (4, SHADER_ADDRESS + 16, "nothing")]


def wave_groups(capture):
    return [(group["count"], int(group["pc"], 16), group["waiting_for"]) for group in capture["groups"]]


class GuestTest(unittest.TestCase):
    """Each test starts in an empty folder, and fails if it harms the card or the kernel complains."""
    machine = None
    expected_trouble = []

    def setUp(self):
        self.shell("rm -rf ./*; dmesg -c")
        self.machine.chip.reads.clear()
        self.machine.chip.reads_in_gfxoff.clear()

    def tearDown(self):
        self.assertFalse(self.machine.chip.reads_in_gfxoff, "reading a block that has no power can hang a machine")
        trouble = re.findall(r".*(?:WARNING|BUG|ERROR|timeout|page fault|segfault).*", self.shell("dmesg"))
        self.assertEqual([line for line in trouble if not any(text in line for text in self.expected_trouble)], [])

    def shell(self, script, user="root"):
        done = self.machine.run(script, user)
        self.assertEqual(done.returncode, 0, f"{script}\n{done.stderr}")
        return done.stdout

    def json(self, script, user="root"):
        return json.loads(self.shell(script, user))

    def rows(self, log):
        return list(csv.DictReader(self.shell(f"cat {log}").splitlines()))
