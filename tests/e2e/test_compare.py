"""wavetop compare, on logs whose truth is known."""
import json
import random

from made_up import START_UNIX_S, table, write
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

    def trace(self, name, scenes_ms, frames=2400, freeze_ms=0, system="6.9.1,4.6 Mesa 24.1.0", watts=200):
        """A MangoHud log of a replay, whose scenes have equal numbers of frames."""
        lines = ["os,cpu,gpu,ram,kernel,driver", f"Linux,CPU,RX,1,{system}", "fps,frametime,gpu_power,elapsed"]
        end_ms = 0
        for index in range(frames):
            ms = scenes_ms[index * len(scenes_ms) // frames] * self.random.gauss(1, 0.03)
            ms = freeze_ms if freeze_ms and index == 100 else ms
            end_ms += ms
            lines.append(f"{1000 / ms:.3f},{ms:.3f},{self.random.gauss(watts, 1):.1f},{round(end_ms * 1e6)}")
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text("\n".join(lines) + "\n")
        return name

    def test_a_replay_that_takes_longer_is_paired_by_its_frames(self):
        a = self.trace("a.csv", (10, 16, 7, 12))
        for scenes_ms in ((20, 32, 14, 24), (10, 30, 7, 12), (11, 17, 9, 14)):
            result = self.wavetop_json("compare", a, self.trace("b.csv", scenes_ms))
            [rate] = [metric for metric in result["metrics"] if metric["key"] == "frame.rate_fps"]
            self.assertEqual((rate["paired"], rate["better"]), (True, False))
            self.assertAlmostEqual(rate["delta"], 4000 / sum(scenes_ms) - 4000 / 45, delta=1)
            self.assertLess(rate["ci_high"] - rate["ci_low"], -rate["delta"] / 2)

    def test_less_power_is_no_improvement_while_the_frame_rate_may_have_fallen(self):
        self.trace("old/x.csv", (10, 25, 7, 12))
        self.trace("new/x.csv", (30, 12, 14), frames=1500, watts=150)
        self.assertEqual(self.wavetop_json("compare", "old/x.csv", "new/x.csv")["outcome"], "changed")
        self.trace("old/y.csv", (10,))
        self.trace("new/y.csv", (8,))
        self.assertRegex(self.wavetop_json("compare", "old", "new")["summary"], "^Mixed")

    def test_of_several_runs_a_freeze_must_recur(self):
        a = [self.trace(f"a{index}.csv", (10,), 300) for index in range(4)]
        for frozen in (1, 2):
            b = [self.trace(f"b{index}.csv", (10,), 300, 200 * (index < frozen)) for index in range(4)]
            self.assertEqual("B freezes" in self.wavetop_json("compare", *a, "--vs", *b)["summary"], frozen == 2)

    def test_the_low_is_not_called_noise_beside_a_p99_that_changed_as_much(self):
        a = [self.trace(f"a{index}.csv", (ms,), 200) for index, ms in enumerate((5, 10, 15, 20, 25))]
        b = [self.trace(f"b{index}.csv", (ms,), 200) for index, ms in enumerate((100, 101, 102, 103, 104))]
        self.assertLessEqual({"frame.p99_ms", "frame.low1_fps"}, set(self.changed(*a, "--vs", *b)))

    def test_a_warning_about_how_all_runs_were_recorded_is_given_once(self):
        for name, restart_s in (("a.csv", 5005), ("b.csv", 5006)):
            folder = self.folder / f"{self.log(name, rows=10)}.frames"
            folder.mkdir()
            anchors = f"wavetop-frames 1\nstart {5000 * 10**9} {START_UNIX_S * 10**9} mangohud\n"
            for part, start_s in ((1, 5001), (2, restart_s)):
                self.trace(folder / f"{part}/game.csv", (10,), 200)
                anchors += f"began {start_s * 10**9} {start_s * 10**9} {part}/game.csv\n"
            (folder / "anchors").write_text(anchors)
        self.assertEqual(self.wavetop("compare", "a.csv", "b.csv").stderr.count("between restarts"), 1)

    def test_mangohuds_kernel_and_mesa_are_shown_where_they_differ(self):
        logs = self.trace("a.csv", (10,)), self.trace("b.csv", (10,), system="6.12.1,Mesa 25.0.0-devel")
        self.assertEqual(self.wavetop_json("compare", *logs)["differences"],
                         [{"what": "kernel", "a": "6.9.1", "b": "6.12.1"},
                          {"what": "Mesa", "a": "24.1.0", "b": "25.0.0-devel"}])

    def test_the_answer_comes_first_and_then_a_table_with_labels_and_units(self):
        a = self.log("a.csv", 200, **{"frame.rate_fps": self.noise(60), "temp.junction_c": self.noise(80)})
        b = self.log("b.csv", 176, **{"frame.rate_fps": self.noise(60), "temp.junction_c": self.noise(74)})
        lines = self.wavetop("compare", a, b).stdout.splitlines()
        self.assertEqual(lines[2], "Same frame rate, 12% less power, 6 °C cooler.")
        self.assertRegex(lines[5],
                         r"Power +(199|200)\.\d W +17[56]\.\d W +-1[12]\.\d% +-12\.\d% to -1[12]\.\d% +better$")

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

    def test_more_power_for_more_frames_is_not_called_worse(self):
        a = self.log("a.csv", **{"frame.rate_fps": self.noise(60)})
        for fps, better, outcome in ((90, None, "improved"), (60, False, "worse")):
            result = self.wavetop_json("compare", a, self.log("b.csv", 150, **{"frame.rate_fps": self.noise(fps)}))
            [power] = [metric for metric in result["metrics"] if metric["key"] == "power.gpu_w"]
            self.assertEqual((power["changed"], power["better"], result["outcome"]), (True, better, outcome))

    def test_a_run_that_failed_is_named_before_the_answer_and_fails_a_strict_gate(self):
        self.log("a.csv", meta={"exit_status": 0})
        for meta, events, words in (({"exit_status": 139}, {}, "B crashed (SIGSEGV, status 139)."),
                                    ({"exit_status": 2}, {}, "B failed with status 2."),
                                    ({"exit_status": 143, "timed_out": True}, {}, "B timed out."),
                                    ({}, {9: "reset"}, "B reset the GPU."), ({}, {9: "hang: gfx"}, "B hung the GPU.")):
            self.log("b.csv", meta={"kernel": "6", **meta})
            write(self.folder / "b.csv", table({"power.gpu_w": self.noise(90)}, events=events))
            self.assertEqual(self.wavetop("compare", "a.csv", "b.csv").stdout.splitlines()[2], f"- {words}")
            self.assertIn(words, self.wavetop("compare", "a.csv", "b.csv", "--strict", status=3).stderr)
            self.assertEqual(self.wavetop_json("compare", "a.csv", "b.csv")["outcome"], "failed")

    def test_a_log_that_breaks_off_is_named_first_and_fails_strict(self):
        a, b = self.log("a.csv", meta={"finished": True}), self.log("b.csv", 90, meta={"finished": False})
        self.assertRegex(self.wavetop("compare", a, b).stdout.splitlines()[2], "^- B's log breaks off")
        self.assertIn("A's log breaks off", self.wavetop("compare", b, a, "--strict", status=3).stderr)
        self.assertEqual(self.wavetop_json("compare", a, b)["outcome"], "failed")

    def test_a_rotated_run_ends_as_its_last_part_says(self):
        a, rows = self.log("a.csv"), table({"power.gpu_w": self.noise(100)})
        parts = "n-part000001.csv", "n.csv"
        write(self.folder / parts[0], rows[:100])
        write(self.folder / parts[1], rows[:1] + rows[100:])
        (self.folder / f"{parts[0]}.meta.json").write_text('{"version": 1, "finished": false}')
        self.assertEqual(self.wavetop_json("compare", a, parts[0])["failures"], [])
        for ending, words in (({"finished": True}, "^$"), ({"finished": True, "exit_status": 139}, "^B crashed"),
                              ({"finished": False}, "^B's log breaks off")):
            (self.folder / "n.csv.meta.json").write_text(json.dumps({"version": 1, **ending}))
            self.assertRegex("".join(self.wavetop_json("compare", a, "--vs", *parts)["failures"]), words)

    def test_one_hitch_is_too_few_to_tell_and_the_table_fits_80_columns(self):
        a, b = (self.trace(name, (9,), freeze_ms=400) for name in ("a.csv", "b.csv"))
        text = self.wavetop("compare", a, b, "--html", "page.html", env={"COLUMNS": "80"}).stdout
        for label in ("1% low", "Hitches"):
            self.assertRegex(text, f"{label} .* too few hitches +cannot tell")
        self.assertIn("p99 frame time", text)
        self.assertNotIn("oo short", text)
        [low] = [row for row in self.wavetop_json("compare", a, b)["metrics"] if row["key"] == "frame.low1_fps"]
        self.assertGreater(low["ci_low"], -0.9 * low["a"])
        page = (self.folder / "page.html").read_text()
        self.assertIn("<figcaption>Frames/joule</figcaption>", page)
        self.assertIn("<figcaption>Power, W</figcaption>", page)

    def test_nothing_is_better_beside_a_run_that_failed(self):
        result = self.wavetop_json("compare", self.log("a.csv"), self.log("b.csv", 50, meta={"exit_status": 139}))
        self.assertEqual([metric["better"] for metric in result["metrics"] if metric["changed"]], [None])
        self.assertIn("50% less power, but a run that failed is no fair comparison.", result["summary"])

    def test_the_table_has_the_metric_that_the_answer_names(self):
        for name, degrees in (("a.csv", 60), ("b.csv", 70)):
            self.log(name, **{"temp.junction_c": self.noise(80), "temp.edge_c": self.noise(degrees)},
                     **{f"power.p{index}_w": self.noise(9) for index in range(10)})
        self.assertRegex(self.wavetop("compare", "a.csv", "b.csv").stdout, r"(?s)Edge temperature up.*Edge temp +\d")

    def test_equal_wall_times_of_single_runs_are_left_out_of_the_table(self):
        more = {f"power.p{index}_w": [9] * 200 for index in range(10)}
        a = self.log("a.csv", meta={"command": "game"}, **more)
        for rows, shown in ((200, False), (150, True)):
            b = self.log("b.csv", meta={"command": "game"}, rows=rows, **more)
            self.assertEqual("Wall time" in self.wavetop("compare", a, b).stdout, shown)

    def test_a_time_limit_that_ends_every_run_and_a_false_alarm_of_a_hang_are_no_failures(self):
        a, b = (self.log(name, meta={"exit_status": 124}) for name in ("a.csv", "b.csv"))
        write(self.folder / b, table({"power.gpu_w": self.noise(90)}, events={5: "hang: gfx", 9: "no hang"}))
        self.assertEqual(self.wavetop_json("compare", a, b, "--strict")["failures"], [])

    def test_strict_fails_on_an_undecided_rule_and_on_a_missing_log(self):
        short = self.log("a.csv", rows=2), self.log("b.csv", 105, rows=2), "--fail-if", "power.gpu_w>+5%"
        self.assertIn("undecided", self.wavetop("compare", *short).stderr)
        self.assertIn("FAILED (--strict)", self.wavetop("compare", *short, "--strict", status=3).stderr)
        for name in ("old/x.csv", "new/x.csv"):
            self.log(name)
        self.wavetop("compare", "old", "new", "--strict", "--fail-if", "power.gpu_w>+5%")
        self.log("old/y.csv")
        self.assertIn("old/y.csv has no partner", self.wavetop("compare", "old", "new", "--strict", status=3).stderr)

    def test_both_sides_use_the_same_card_and_a_change_in_either_busy_card_is_seen(self):
        def two_cards(name, busy, watts):
            first, second = (table({"gpu.busy_pct": self.noise(busy[i]), "power.gpu_w": self.noise(watts[i])},
                                   gpu=f"0000:0{3 + i}:00.0") for i in range(2))
            write(self.folder / name, first[:1] + [row for pair in zip(first[1:], second[1:]) for row in pair])
            return name

        a = two_cards("a.csv", (95, 94), (200, 100))
        self.wavetop("compare", a, two_cards("b.csv", (94, 95), (200, 100)), "--strict", "--fail-if", "power.gpu_w<-5%")
        for watts, slot in (((300, 100), "0000:03:00.0"), ((200, 150), "0000:04:00.0")):
            b = two_cards("b.csv", (94, 95), watts)
            done = self.wavetop("compare", a, b, "--fail-if", "power.gpu_w>+5%", status=3)
            self.assertIn(f"this compares {slot}", done.stderr)
        # The card that got worse is not the one that the rule fails on.
        self.wavetop("compare", a, two_cards("b.csv", (95, 70), (300, 100)), "--fail-if", "gpu.busy_pct<-5", status=3)

    def test_an_idle_card_that_both_sides_have_does_not_stand_in_for_the_busy_ones(self):
        for name, slot, watts in (("a.csv", 3, 200), ("b.csv", 4, 300)):
            busy = table({"gpu.busy_pct": self.noise(90), "power.gpu_w": self.noise(watts)}, gpu=f"0000:0{slot}:00.0")
            idle = table({"gpu.busy_pct": [1] * 200, "power.gpu_w": self.noise(10)}, gpu="0000:09:00.0")
            write(self.folder / name, busy[:1] + [row for pair in zip(busy[1:], idle[1:]) for row in pair])
        done = self.wavetop("compare", "a.csv", "b.csv", "--fail-if", "power.gpu_w>+5%", status=3)
        self.assertIn("no busy card in common", done.stderr)

    def test_an_undervolt_is_shown(self):
        def meta(**facts):
            return {"cards": [{"gpu": "0000:03:00.0", "facts": {f"tuning.{key}": facts[key] for key in facts}}]}

        logs = (self.log("a.csv", meta=meta(power_profile="VR")),
                self.log("b.csv", meta=meta(power_profile="VR", voltage_offset="-80 mV")))
        self.assertEqual(self.wavetop_json("compare", *logs)["differences"],
                         [{"what": "voltage offset", "a": "(not recorded)", "b": "-80 mV"}])

    def test_hard_links_in_a_folder_are_logs_of_their_own(self):
        for side in ("old", "new"):
            (self.folder / side / "y.csv").hardlink_to(self.folder / self.log(f"{side}/x.csv"))
        self.assertEqual(len(self.wavetop_json("compare", "old", "new")["pairs"]), 2)

    def test_names_with_mangohuds_dates_are_paired_where_that_is_clear(self):
        for name in ("old/game_2026-01-02_10-00-00", "new/game_2026-01-03_11-30-59", "old/two_2026-01-02_10-00-00",
                     "old/two_2026-01-02_10-05-00", "new/two_2026-01-03_10-00-00"):
            self.log(f"{name}.csv", rows=5)
        result = self.wavetop_json("compare", "old", "new")
        self.assertEqual(([pair["name"] for pair in result["pairs"]], len(result["unpaired"])), (["game"], 3))

    def test_markdown_of_a_large_suite_fits_a_merge_request_with_the_worst_first(self):
        for index in range(30):
            self.log(f"old/t{index}.csv", rows=60)
            self.log(f"new/t{index}.csv", 120 if index == 29 else 100, rows=60)
        shown, _, folded = self.wavetop("compare", "old", "new", "--markdown").stdout.partition("<details>")
        self.assertLessEqual(len(shown.splitlines()), 25)
        self.assertIn("**Worse: of 30 pairs, 1 got worse", shown)
        self.assertRegex(shown, r"\|\n\| t29.csv \| worse \|")
        self.assertIn("`wavetop ab`", folded)

    def test_a_page_has_a_dot_for_each_run(self):
        a, b = ([self.log(f"{side}{index}.csv", rows=5) for index in range(count)]
                for side, count in (("a", 3), ("b", 4)))
        self.assertEqual(self.wavetop("compare", *a, "--vs", *b, "--html", "-").stdout.count("<circle"), 2 * 7)

    def test_sides_must_be_clear(self):
        for args in (["a", "b", "c"], ["--vs", "a", "b"], ["a", "b", "--vs"], ["a", "b", "--json", "--markdown"]):
            self.wavetop("compare", *args, status=2)
