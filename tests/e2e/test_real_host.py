"""The built program through the Linux host, libdrm and libpciaccess, with the simulator under the C library."""
import re
import shutil
import subprocess
import unittest

from support import PATIENCE_S, ProgramTest, parse_log


class RealHostTest(ProgramTest):
    def log(self, machine, *args):
        rows = parse_log(self.wavetop("log", "-i", "200ms", "--count", 3, *args, env=machine.env).stdout)
        self.assertEqual(len(rows), 3)
        return rows

    def values(self, rows, key):
        return {float(row[key]) for row in rows if row[key]}

    def test_cards_are_found_beside_another_makers_and_are_not_called_simulated(self):
        gpus = self.wavetop_json("info", env=self.machine("polaris10", "navi31", root=False).env)["gpus"]
        self.assertEqual([(gpu["gpu"], gpu["gfx"]) for gpu in gpus],
                         [("0000:03:00.0", "gfx803"), ("0000:04:00.0", "gfx1100")])
        self.assertEqual(gpus[0]["name"], "AMD Radeon RX 580 Series")
        self.assertEqual(gpus[1]["metrics"]["mem.vram_total_mib"], 24560)
        self.assertEqual([process["name"] for process in gpus[1]["processes"]], ["workload"])

    def test_each_way_to_the_registers_tells_busy_from_idle_and_writes_nothing(self):
        for chip, access, root in (("navi31", "ioctl", False), ("hawaii-radeon", "ioctl", False),
                                   ("navi48", "debugfs", True), ("vega10", "mmio", True), ("tahiti", "mmio", True)):
            for load, busy in (("full", 100), ("idle", 0)):
                with self.subTest(chip=chip, access=access, load=load):
                    machine = self.machine(f"{chip}:{load}", root=root)
                    rows = self.log(machine, "--access", access, "--power", "always")
                    self.assertEqual(self.values(rows, "gpu.busy_pct"), {busy})
                    self.assertEqual(machine.audit()["cards"][0]["writes"], 0)

    def test_a_sleeping_card_is_listed_and_logged_without_waking_it(self):
        machine = self.machine("navi23:idle")
        self.assertEqual(self.wavetop_json("info", env=machine.env)["gpus"][0]["gfx"], "gfx1032")
        self.assertEqual(machine.audit()["cards"][0]["wakeups"], 0)
        self.assertEqual({row["state"] for row in self.log(machine)}, {"asleep"})
        self.assertEqual(machine.audit()["cards"][0]["wakeups"], 0)

    def test_a_machine_with_no_amd_card_is_pointed_to_the_demo(self):
        self.assertIn("--demo", self.wavetop("log", status=1, env=self.machine().env).stderr)

    def test_the_bar_is_refused_to_an_ordinary_user(self):
        done = self.wavetop("log", "--access", "mmio", status=1, env=self.machine("vega10", root=False).env)
        self.assertIn("root", done.stderr)

    @unittest.skipUnless(shutil.which("radeontop"), "radeontop is not installed")
    def test_radeontop_reads_the_simulated_card_as_it_is_meant(self):
        done = subprocess.run(["radeontop", "-d", "-", "-l", "1"], env=self.env | self.machine("polaris10:full").env,
                              capture_output=True, text=True, timeout=PATIENCE_S, check=True)
        self.assertGreater(float(re.search(r"gpu ([\d.]+)%", done.stdout)[1]), 99)
        self.assertIn("2048.00mb", done.stdout)
