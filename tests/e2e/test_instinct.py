"""A card in four partitions, of which all but the first are at work."""
import json

from support import ProgramTest, parse_log

NODES = [f"/dev/dri/renderD{minor}" for minor in (129, 145, 146, 147)]


class InstinctTest(ProgramTest):
    def test_info_lists_each_partition_and_says_whose_figure_the_load_is(self):
        gpu = self.wavetop_json("info", "--demo=instinct", "-d", NODES[2])["gpus"][0]
        self.assertEqual([partition["node"] for partition in gpu["partitions"]], NODES)
        self.assertEqual([partition["busy_pct"] > 90 for partition in gpu["partitions"]], [False, True, True, True])
        self.assertEqual(gpu["details"]["partition.mode"], "QPX")
        self.assertEqual(gpu["metrics"]["ecc.corrected_errors"], 12)
        text = self.wavetop("info", "--demo=instinct").stdout
        self.assertRegex(text, r"gpu.busy_pct +7\S+ %  \(the firmware's figure for the whole card\)")
        self.assertRegex(text, r"\n +0 +0.0  /dev/dri/renderD129\n")

    def test_a_log_keeps_the_nodes_and_its_report_is_not_of_an_idle_card(self):
        log = self.folder / "run.csv"
        self.wavetop("log", "--demo=instinct", "-i", "200ms", "--count", 4, "-o", log)
        self.assertEqual({row["state"] for row in parse_log(log.read_text())}, {"active"})
        facts = json.loads((self.folder / "run.csv.meta.json").read_text())["cards"][0]["facts"]
        self.assertEqual((facts["partition.mode"], facts["partition3.node"]), ("QPX", NODES[3]))
        report = self.wavetop_json("report", log)
        self.assertAlmostEqual(report["metrics"]["gpu.busy_pct"]["mean"], 73, delta=3)
        self.assertIn("partition_bound", [finding["id"] for finding in report["findings"]])

    def test_a_bundle_keeps_the_partitions_loads_and_the_ecc_counts(self):
        self.wavetop("info", "--demo=instinct", "--bundle", self.folder / "bundle")
        gpu = self.wavetop_json("info", "--sysroot", self.folder / "bundle")["gpus"][0]
        self.assertEqual([partition["busy_pct"] > 90 for partition in gpu["partitions"]], [False, True, True, True])
        self.assertEqual(gpu["metrics"]["ecc.corrected_errors"], 12)

    def test_the_real_libraries_find_one_card_beside_its_platform_devices(self):
        machine = self.machine("navi31", "mi300x:full", root=False)
        gpus = self.wavetop_json("info", "-d", "/dev/dri/renderD152", env=machine.env)["gpus"]
        self.assertEqual([(gpu["gpu"], gpu["metrics"]["gpu.busy_pct"]) for gpu in gpus], [("0000:04:00.0", 100)])
