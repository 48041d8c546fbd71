"""wavetop compare, on logs whose truth is known."""
import json
import random

from made_up import table, write
from support import ProgramTest


class Compare(ProgramTest):
    def setUp(self):
        super().setUp()
        self.random = random.Random(4)

    def noise(self, mean, rows=200):
        return [self.random.gauss(mean, 1) for _ in range(rows)]

    def log(self, name, watts=100, meta=None, rows=200, **more):
        columns = {"gpu.busy_pct": self.noise(50, rows), "power.gpu_w": self.noise(watts, rows), **more}
        write(self.folder / name, table(columns))
        if meta:
            (self.folder / f"{name}.meta.json").write_text(json.dumps({"version": 1, **meta}))
        return name

    def changed(self, *args):
        return [metric["key"] for metric in self.wavetop_json("compare", *args)["metrics"] if metric["changed"]]

    def test_the_answer_comes_first_and_then_a_table_with_labels_and_units(self):
        a = self.log("a.csv", 200, **{"frame.rate_fps": self.noise(60), "temp.junction_c": self.noise(80)})
        b = self.log("b.csv", 176, **{"frame.rate_fps": self.noise(60), "temp.junction_c": self.noise(74)})
        lines = self.wavetop("compare", a, b).stdout.splitlines()
        self.assertEqual(lines[2], "Same frame rate, 12% less power, 6 °C cooler.")
        self.assertRegex(lines[5], r"Power +(199|200)\.\d W +17[56]\.\d W +-1[12]\.\d% +-12\.\d% to -1[12]\.\d% +better$")

    def test_a_table_stays_aligned_with_wide_characters_in_a_name(self):
        wide = self.wavetop("compare", self.log("测试.csv"), self.log("b.csv", 110)).stdout
        (self.folder / "测试.csv").rename(self.folder / "wide.csv")
        self.assertEqual(wide.replace("测试", "wide"), self.wavetop("compare", "wide.csv", "b.csv").stdout)

    def test_the_length_of_rows_is_no_change_in_energy(self):
        write(self.folder / "a.csv", table({"energy.gpu_j": [180] * 100}))
        write(self.folder / "b.csv", table({"energy.gpu_j": [45] * 400}, [0.25] * 400))
        self.assertEqual(self.changed("a.csv", "b.csv"), [])

    def test_time_asleep_counts_as_no_work_and_is_not_hidden_behind_equal_power(self):
        columns = {"gpu.busy_pct": [50] * 100 + [None] * 100, "power.gpu_w": self.noise(100, 100) + [None] * 100}
        write(self.folder / "b.csv", table(columns, states=["active"] * 100 + ["asleep"] * 100))
        printed = self.wavetop("compare", self.log("a.csv"), "b.csv").stdout
        self.assertRegex(printed, r"GPU busy +5\d\.\d% +25\.0% ")
        self.assertIn("Power is known for 100% of A and 50% of B", printed)
        self.assertIn("leave out the time", " ".join(printed.split()))
        self.assertIn("different shares of A and B", printed.splitlines()[2])

    def test_hundreds_of_register_bits_do_not_drown_the_answer(self):
        for name, mean in (("a.csv", 30), ("b.csv", 40)):
            self.log(name, 100 + mean, **{f"cp_stat.b{index}_busy_pct": self.noise(mean) for index in range(240)})
        printed = self.wavetop("compare", "a.csv", "b.csv").stdout
        self.assertLess(len(printed.splitlines()), 25)
        self.assertIn("240 more metrics, of which 240 changed", printed)
        self.assertEqual(self.changed("a.csv", "b.csv")[0], "power.gpu_w")
        self.assertEqual(self.wavetop("compare", "a.csv", "b.csv", "--all").stdout.count(" higher\n"), 240)

    def test_what_else_differs_is_listed(self):
        def meta(kernel, level, **environment):
            return {"kernel": kernel, "mesa": "25.0", "environment": environment,
                    "cards": [{"gpu": "0000:03:00.0", "name": "RX", "facts": {"performance_level": level}}]}

        result = self.wavetop_json("compare", self.log("a.csv", meta=meta("6.11", "auto")),
                                   self.log("b.csv", meta=meta("6.12", "high", AMD_DEBUG="nodcc"), rows=100))
        self.assertEqual({each["what"]: (each["a"], each["b"]) for each in result["differences"]},
                         {"kernel": ("6.11", "6.12"), "performance level": ("auto", "high"),
                          "AMD_DEBUG": ("(not set)", "nodcc"), "length": ("3 min 20 s", "1 min 40 s")})

    def test_runs_of_a_command_are_also_compared_as_wholes(self):
        a, b = ([self.log(f"{side}{index}.csv", meta={"command": "game"}, rows=rows + index) for index in range(5)]
                for side, rows in (("a", 20), ("b", 40)))
        self.assertEqual(self.changed(*a, "--vs", *b), ["run.wall_s", "run.gpu_s", "run.energy_j"])

    def test_rotated_parts_are_one_run(self):
        rows = table({"power.gpu_w": self.noise(100)})
        parts = write(self.folder / "n-part000001.csv", rows[:90]), write(self.folder / "n.csv", rows[:1] + rows[90:])
        self.assertEqual(self.wavetop_json("compare", *parts, "--vs", self.log("b.csv"))["a"]["duration_s"], 200)

    def test_a_file_named_twice_is_one_run(self):
        (self.folder / "link.csv").symlink_to(self.log("a.csv"))
        result = self.wavetop_json("compare", "a.csv", "./a.csv", "link.csv", "--vs", self.log("b.csv"), "b.csv")
        self.assertEqual((result["a"]["runs"], result["b"]["runs"]), (1, 1))

    def test_folders_are_paired_by_name_and_counted(self):
        for name, watts in (("down", 90), ("also-down", 80), ("up", 110), ("same", 100)):
            self.log(f"old/{name}.csv")
            self.log(f"new/{name}.csv", watts)
        self.log("new/lone.csv")
        result = self.wavetop_json("compare", "old", "new")
        self.assertEqual({pair["name"]: pair["outcome"] for pair in result["pairs"]},
                         {"down.csv": "improved", "also-down.csv": "improved", "up.csv": "worse",
                          "same.csv": "within_noise"})
        self.assertEqual(result["unpaired"], ["new/lone.csv"])
        done = self.wavetop("compare", "old", "new", "--fail-if", "power.gpu_w>+5%", "--html", "page.html", status=3)
        self.assertIn("2 improved, 1 got worse", done.stdout)
        self.assertIn("up.csv: FAILED: power rose 9.9%, limit 5%", done.stderr)

    def test_a_pair_that_cannot_be_trusted_is_named(self):
        self.log("old/x.csv")
        write(self.folder / "new/x.csv", table({"power.gpu_w": self.noise(90)}, gpu="sim:0000:03:00.0"))
        self.assertIn("x.csv: Only B is simulated", self.wavetop("compare", "old", "new").stdout)

    def test_changes_that_cancel_out_over_the_pairs_are_printed_plainly(self):
        low, high = self.noise(100), self.noise(200)
        for name, joules in (("old/x", low), ("new/x", high), ("old/y", high), ("new/y", low)):
            write(self.folder / f"{name}.csv", table({"energy.gpu_j": joules}))
        self.assertRegex(self.wavetop("compare", "old", "new", "--all").stdout, r"J/s +0\.0 J/s .* 1 up, 1 down")

    def test_one_step_of_a_thermometer_is_no_change_in_a_short_run(self):
        for rows, degrees, verdict in ((20, 66, "too_short"), (20, 70, "changed"), (200, 66, "changed")):
            write(self.folder / "a.csv", table({"temp.edge_c": [65] * rows}))
            write(self.folder / "b.csv", table({"temp.edge_c": [degrees] * rows}))
            self.assertEqual(self.wavetop_json("compare", "a.csv", "b.csv")["metrics"][0]["verdict"], verdict)

    def test_five_runs_are_enough_to_call_a_metric_constant(self):
        a, b = ([self.log(f"{side}{index}.csv", rows=1, **{"cmd.video_pct": [0]}) for index in range(5)]
                for side in "ab")
        self.assertRegex(self.wavetop("compare", *a, "--vs", *b, "--all").stdout, r"cmd.video_pct .* constant")

    def test_half_a_unit_is_never_printed_as_minus_zero(self):
        write(self.folder / "a.csv", table({"clock.gfx_mhz": [1990, 2011] * 50}))
        write(self.folder / "b.csv", table({"clock.gfx_mhz": [1990, 2010] * 50}))
        self.assertNotRegex(self.wavetop("compare", "a.csv", "b.csv").stdout, r"-0(\.0+)?[ %]")

    def test_a_rule_about_a_missing_metric_is_an_error(self):
        logs = self.log("a.csv", **{"temp.edge_c": self.noise(60)}), self.log("b.csv")
        for rule, cause in (("temp.edge_c>+1", "B has no value"), ("power.gpu_watt>+1", "did you mean power.gpu_w?")):
            self.assertIn(cause, self.wavetop("compare", *logs, "--fail-if", rule, status=1).stderr)

    def test_text_stays_text_in_markdown(self):
        logs = (self.log(name, meta={"kernel": kernel}) for name, kernel in (("a.csv", "1"), ("b.csv", "a|[b](c)<i>*")))
        self.assertIn(r"| kernel | 1 | a\|\[b\](c)&lt;i&gt;\* |", self.wavetop("compare", *logs, "--markdown").stdout)

    def test_sides_must_be_clear(self):
        for args in (["a", "b", "c"], ["--vs", "a", "b"], ["a", "b", "--vs"], ["a", "b", "--json", "--markdown"]):
            self.wavetop("compare", *args, status=2)
