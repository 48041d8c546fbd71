"""report --fail-if and --strict, and the frames that they can judge."""
import itertools
import json

from made_up import table, write
from support import ProgramTest


class Limits(ProgramTest):
    def setUp(self):
        super().setUp()
        write(self.folder / "log.csv",
              table({"gpu.busy_pct": [90] * 200, "temp.junction_c": [80] * 198 + [104, 60],
                     "fan.speed_rpm": [900] * 50 + [None] * 150}, events={7: "reset"}))

    def gate(self, rule, status, *options, log="log.csv"):
        return self.wavetop("report", log, "--fail-if", rule, *options, status=status).stderr

    def test_a_rule_takes_the_mean_unless_it_names_a_statistic(self):
        for rule, status in (("temp.junction_c>81", 0), ("temp.junction_c>80", 3), ("temp.junction_c.max>104", 0),
                             ("temp.junction_c.max>=104", 3), ("Temp.Junction_C.MIN < 61", 3),
                             ("temp.junction_c.p99>80", 0), ("gpu.busy_pct<95%", 3), ("run.wall_s>199", 3),
                             ("resets>0", 3), ("resets>1", 0), ("gaps>0", 0)):
            with self.subTest(rule):
                self.gate(rule, status, "--strict")

    def test_a_failure_reads_as_one(self):
        self.assertIn("FAILED: temp.junction_c reached 104 °C, limit 100", self.gate("temp.junction_c.max>100", 3))
        self.assertIn("averaged 80.02 °C, limit 80", self.gate("temp.junction_c>80", 3))
        report = self.wavetop_json("report", "log.csv", "--fail-if", "resets>0", "--fail-if", "hangs>0", status=3)
        self.assertEqual([rule["met"] for rule in report["rules"]], [True, None])

    def test_what_was_not_watched_is_undecided_and_fails_only_strictly(self):
        for rule, why in (("hangs>0", "--on-hang"), ("fan.speed_rpm.max>1000", "only 25% of the run")):
            self.assertRegex(self.gate(rule, 0), f"undecided.*{why}")
            self.assertIn("FAILED", self.gate(rule, 3, "--strict"))
        (self.folder / "log.csv.meta.json").write_text(json.dumps({"version": 1, "hangs": []}))
        self.gate("hangs>0", 0, "--strict")

    def test_the_page_opens_with_a_failed_rule(self):
        write(self.folder / "calm.csv", table({"temp.edge_c": [80] * 9}))
        for options in (["temp.edge_c>70"], ["hangs>0", "--strict"]):
            page = self.wavetop("report", "calm.csv", "--markdown", "--fail-if", *options, status=3).stdout
            self.assertRegex(page, r"\n- FAILED.*\n\n\*\*What went wrong: 1 rule failed")

    def test_samples_of_frames_cannot_pass_a_limit_on_single_frames(self):
        (self.folder / "samples.csv").write_text("fps,frametime,gpu_load,elapsed\n" + "".join(
            f"100,10,97,{row * 10**8}\n" for row in range(1, 300)))
        for rule in ("frame.time_ms.max>50", "frame.time_ms.p99>50"):
            self.assertIn("does not have each frame", self.gate(rule, 3, "--strict", log="samples.csv"))
        self.gate("frame.time_ms>50", 0, "--strict", log="samples.csv")
        self.assertIn("hitches: record each frame", self.gate("hitches>0", 1, log="samples.csv"))

    def test_a_failed_command_fails_strictly(self):
        (self.folder / "log.csv.meta.json").write_text(json.dumps({"version": 1, "exit_status": 139}))
        self.gate("resets>5", 0)
        self.assertIn("status 139", self.gate("resets>5", 3, "--strict"))

    def test_a_rule_without_a_value_never_passes(self):
        self.assertIn("did you mean temp.junction_c?", self.gate("temp.juncton_c>90", 1))
        self.assertIn("--hud", self.gate("frame.p99_ms>20", 1))
        self.gate("frame.p99_ms>20", 3, "--strict")

    def test_a_rule_of_a_change_or_without_a_limit_is_bad_usage(self):
        for rule in ("power.gpu_w>+5%", "power.gpu_w>5%", "gpu.busy_pct<-5%", "power.gpu_w", ">5",
                     "resets.max>0", "a>b"):
            with self.subTest(rule):
                self.gate(rule, 2)

    def test_a_rule_holds_for_each_card_that_is_awake(self):
        cards = [table({"gpu.busy_pct": [busy] * 5, "temp.edge_c": [heat] * 5}, gpu=f"0000:0{slot}:00.0",
                       states=[state] * 5)
                 for slot, busy, heat, state in ((3, 99, 60, "active"), (4, 9, 95, "active"),
                                                 (5, None, None, "asleep"))]
        write(self.folder / "log.csv", cards[0][:1] + [row for rows in list(zip(*cards))[1:] for row in rows])
        self.assertIn("95 °C on GPU 04:00.0", self.gate("temp.edge_c>90", 3))
        self.gate("temp.edge_c>90", 0, "-d", "0")
        self.gate("temp.edge_c>99", 0, "--strict")

    def mangohud(self, name, frames_ms):
        (self.folder / name).write_text("os,cpu,gpu\nLinux,A CPU,A GPU\nfps,frametime,gpu_load,elapsed\n" + "".join(
            f"{1000 / ms},{ms},97,{end * 10**6}\n" for ms, end in zip(frames_ms, itertools.accumulate(frames_ms))))
        return name

    def test_freezes_are_stutter_and_break_the_limits_of_frames(self):
        log = self.mangohud("freezes.csv", [100 if frame % 200 == 100 else 10 for frame in range(1000)])
        report = self.wavetop_json("report", log)
        # The slowest ten frames are five of 100 ms and five of 10 ms.
        self.assertEqual([round(report["frames"][key], 1) for key in ("count", "hitches", "p99_ms", "low1_fps")],
                         [1000, 5, 10, 18.2])
        self.assertEqual(report["findings"][0]["id"], "stutter")
        self.assertNotIn("compute", json.dumps(report["findings"]))
        self.assertIn("What went wrong: stutter", self.wavetop("report", log).stdout)
        for rule, status in (("frame.low1_fps<30", 3), ("hitches>4", 3), ("hitches>5", 0), ("frame.p99_ms>11", 0),
                             ("frame.hitches_per_min>20", 3), ("frame.time_ms.max>99", 3), ("frame.rate_fps<90", 0)):
            with self.subTest(rule):
                self.gate(rule, status, "--strict", log=log)
        self.assertIn("undecided", self.gate("resets>0", 0, log=log))
        self.assertIn("Nothing went wrong", self.wavetop("report", self.mangohud("smooth.csv", [10] * 1000)).stdout)
