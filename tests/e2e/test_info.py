import os
import shutil

from support import FIXTURES, ProgramTest


class Info(ProgramTest):
    def test_every_card_is_listed_and_labelled_as_simulated(self):
        info = self.wavetop_json("info", "--demo=multi")
        self.assertGreater(len(info["gpus"]), 1)
        self.assertTrue(info["simulated"] and all(gpu["gpu"].startswith("sim:") for gpu in info["gpus"]))
        self.assertEqual(self.wavetop("info", "--demo=multi").stdout.count("  SIMULATED\n"), len(info["gpus"]))

    def test_a_cpu_bound_game_is_named_with_its_thread(self):
        gpu, = self.wavetop_json("info", "--demo=cpu-bound")["gpus"]
        self.assertEqual((gpu["advice"]["id"], gpu["advice"]["cause"]), ("starved", "cpu"))
        self.assertIn("skyforge's main thread", gpu["advice"]["evidence"])

    def test_a_process_is_printed_with_its_container(self):
        self.assertIn("python3 (ROCm) in docker:3f2a9c1b7d4e", self.wavetop("info", "--demo=compute").stdout)

    def test_a_metric_has_a_value_or_a_reason_and_never_both(self):
        for gpu in self.wavetop_json("info", "--demo=multi")["gpus"]:
            self.assertFalse(gpu["metrics"].keys() & gpu["absent"].keys())
            for key in ("gpu.busy_pct", "fan.speed_rpm", "temp.junction_c"):
                self.assertTrue(key in gpu["metrics"] or gpu["absent"][key], key)

    def test_the_self_test_tries_each_way_but_the_bar(self):
        checks = self.wavetop_json("info", "--demo", "--check")["checks"]
        outcomes = {check["name"]: check["outcome"] for check in checks}
        self.assertEqual([outcomes[way] for way in ("ioctl", "debugfs", "mmio")], ["ok", "ok", "skipped"])

    def test_a_bundle_reads_like_its_machine_and_holds_nothing_personal(self):
        live = self.wavetop_json("info", "--demo")["gpus"][0]
        self.wavetop("info", "--demo", "--bundle", "bundle")
        saved = self.wavetop_json("info", "--sysroot", "bundle")["gpus"][0]
        for key in ("gpu", "name", "gfx"):
            self.assertEqual(saved[key], live[key])
        self.assertEqual(saved["metrics"]["power.cap_w"], live["metrics"]["power.cap_w"])
        everything = b"".join(path.read_bytes() for path in (self.folder / "bundle").rglob("*") if path.is_file())
        self.assertNotIn(b'"pid"', everything)
        self.assertNotIn(f'"{os.uname().nodename}"'.encode(), everything)
        self.assertIn("not empty", self.wavetop("info", "--demo", "--bundle", "bundle", status=1).stderr)

    def test_a_bundle_of_version_1_opens(self):
        gpu = self.wavetop_json("info", "--sysroot", FIXTURES / "bundle1")["gpus"][0]
        cap = next((FIXTURES / "bundle1").rglob("power1_cap")).read_text()
        self.assertEqual(gpu["metrics"]["power.cap_w"], int(cap) / 1e6)

    def test_a_copy_of_sysfs_that_lost_its_links_opens(self):
        card, = (FIXTURES / "bundle1/sys/bus/pci/devices").iterdir()
        whole = self.wavetop_json("info", "--sysroot", FIXTURES / "bundle1")["gpus"][0]
        for index, place in enumerate((f"devices/pci0000:00/0000:00:01.1/{card.name}", "class/drm/card1/device")):
            with self.subTest(place=place):
                shutil.copytree(card, self.folder / str(index) / "sys" / place)
                gpu, = self.wavetop_json("info", "--sysroot", str(index))["gpus"]
                self.assertEqual((gpu["gpu"], gpu["metrics"]), (card.name, whole["metrics"]))

    def write_snapshot(self, pci_id):
        """As LACT saves a card: no drm/, no links, and the device's id only in uevent."""
        device = self.folder / "sys/class/drm/card1/device"
        (device / "hwmon/hwmon4").mkdir(parents=True, exist_ok=True)
        (device / "uevent").write_text(f"DRIVER=amdgpu\nPCI_ID={pci_id}\nPCI_SLOT_NAME=0000:0b:00.0\n")
        (device / "vendor").write_text("0x1002\n")
        (device / "hwmon/hwmon4/temp1_input").write_text("41000\n")

    def test_a_snapshot_by_lact_opens(self):
        self.write_snapshot("1002:67DF")
        gpu, = self.wavetop_json("info", "--sysroot", ".")["gpus"]
        self.assertEqual((gpu["gpu"], gpu["gfx"], gpu["metrics"]["temp.edge_c"]), ("0000:0b:00.0", "gfx803", 41))

    def test_a_snapshot_without_a_usable_id_is_told_what_it_lacks(self):
        for pci_id in ("", "1002", "1002:", "1002:67DF0", "10DE:2684"):
            with self.subTest(pci_id):
                self.write_snapshot(pci_id)
                self.assertIn("PCI_ID", self.wavetop("info", "--sysroot", ".", status=1).stderr)

    def test_a_tree_whose_links_form_loops_is_refused(self):
        bus = self.folder / "sys/devices"
        bus.mkdir(parents=True)
        for function in range(8):
            (bus / f"0000:00:01.{function}").symlink_to(".")
        self.assertIn("no AMD GPU", self.wavetop("info", "--sysroot", ".", status=1).stderr)

    def test_a_folder_without_a_card_is_refused_by_name(self):
        self.assertIn("nowhere", self.wavetop("info", "--sysroot", "nowhere", status=1).stderr)


class Metrics(ProgramTest):
    def test_every_column_of_a_log_is_explained(self):
        header = self.wavetop("log", "--demo=multi", "-d", "all", "-i", "10ms", "--count", "1").stdout.splitlines()[0]
        known = {metric["key"] for metric in self.wavetop_json("metrics")["metrics"]}
        for key in {key for key in header.split(",") if "." in key} - known:
            self.assertNotEqual(self.wavetop_json("metrics", key)["metrics"][0]["source"], "unknown")

    def test_a_slip_gets_the_nearest_key(self):
        self.assertIn("power.gpu_w?", self.wavetop("metrics", "power.gpu_x", status=1).stderr)


class Usage(ProgramTest):
    def test_bad_usage_is_status_2_with_the_object_named(self):
        for args, named in ((["inof"], "`info`"), (["info", "--jsn"], "--json"), (["info", "--js"], "--json"),
                            (["info", "--rate", "0"], "20000"), (["info", "--demo=nope"], "game"),
                            (["info", "-d"], "needs a value"), (["info", "\x1b[2J"], "?[2J")):
            done = self.wavetop(*args, status=2)
            self.assertIn(named, done.stderr)
            self.assertEqual(done.stdout, "")
