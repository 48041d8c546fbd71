"""`correlate`, and frames as metrics, on made-up runs whose truth is known."""
import gzip
import json
import os
import random
import re
import shutil
import statistics
import time
from itertools import accumulate

from support import FIXTURES, ProgramTest, parse_log

MONO_S, UNIX_S, LEAD_S = 700, 1750000000, 1
FRAMETIME = "frametime_(ms)"
KEYS = ("gpu.busy_pct", "breakdown.shader_pct", "breakdown.texture_pct", "clock.gfx_mhz", "power.gpu_w",
        "driver.evictions_per_s")
# What the log shows, in the order of KEYS, for a millisecond of each kind.
DOING = {"work": (100, 100, 0, 2000, 100, 0), "gpu_idle": (0, 0, 0, 500, 100, 0),
         "gpu_busy": (100, 0, 100, 2000, 100, 0), "clocks_dropped": (100, 100, 0, 400, 100, 0),
         "evicted": (0, 0, 0, 2000, 100, 500), "unknown": None}
STALLS = {50: (300, "gpu_idle"), 120: (200, "gpu_busy"), 200: (150, "evicted"), 260: (120, "unknown"),
          330: (100, "clocks_dropped")}


class Run:
    """400 frames, LEAD_S into a log. The GPU works for the first 6 ms of an ordinary one."""

    def __init__(self, stalls=STALLS, jitter_ms=3, seed=1):
        rng = random.Random(seed)
        self.stalls = stalls
        self.ms = [stalls[i][0] + 0.125 if i in stalls else round(12.5 + rng.uniform(-1, 1) * jitter_ms, 3)
                   for i in range(400)]
        self.ends_s = [MONO_S + LEAD_S + ms / 1000 for ms in accumulate(self.ms)]

    def write_log(self, path, row_ms=2, flat=False):
        doing = ["gpu_idle"] * (LEAD_S * 1000)
        for index, end_s in enumerate(self.ends_s):
            length = round((end_s - MONO_S) * 1000) - len(doing)
            doing += [self.stalls[index][1]] * length if index in self.stalls else (
                ["work"] * 6 + ["gpu_idle"] * length)[:length]
        doing += ["gpu_idle"] * 3000
        lines = [",".join(("time,mono_s,interval_s,gpu,samples,state", *KEYS, "event"))]
        for end in range(row_ms, len(doing), row_ms):
            span = [DOING["work" if flat else kind] for kind in doing[end - row_ms:end]]
            cells = [""] * len(KEYS) if None in span else [f"{sum(values) / row_ms:g}" for values in zip(*span)]
            date = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(UNIX_S + end // 1000))
            lines.append(f"{date}.{end % 1000:03}Z,{MONO_S + end / 1000:.3f},{row_ms / 1000},sim:0000:03:00.0,"
                         f"{0 if None in span else row_ms},active,{','.join(cells)},{'=<b>marker' * (end == 2000)}")
        path.write_text("\n".join(lines) + "\n")

    def write_dump(self, folder, late_s=0):
        folder.mkdir(exist_ok=True)
        (folder / FRAMETIME).write_text("".join(f"{ms:.6f}\n" for ms in self.ms))
        written_s = UNIX_S + self.ends_s[-1] - MONO_S + late_s
        os.utime(folder / FRAMETIME, (written_s, written_s))

    def write_collection(self, folder):
        (folder / "1").mkdir(parents=True)
        (folder / "1/wavetop_frametime").write_text("".join(f"{ms:.6f}\n" for ms in self.ms))
        (folder / "1/draw-calls").write_text("7\n" * len(self.ms))
        (folder / "anchors").write_text(
            f"wavetop-frames 1\nstart {MONO_S * 10**9} {UNIX_S * 10**9} gallium_hud\n"
            + "".join(f"seen {self.ends_s[i] * 1e9:.0f} {i + 1} 1/wavetop_frametime\n" for i in range(0, 400, 5)))


class CorrelateTest(ProgramTest):
    def prepare(self, run, late_s=0, **log):
        run.write_log(self.folder / "log.csv", **log)
        run.write_dump(self.folder / "hud", late_s)
        return run

    def correlate(self, *args):
        return self.wavetop_json("correlate", "log.csv", "--hud", "hud", *args)

    def assert_aligned(self, run, method, error_below_s):
        result = self.correlate()
        if method:
            self.assertEqual(result["alignment"]["method"], method)
        self.assertLess(result["alignment"]["error_s"], error_below_s)
        for frame in result["slow_frames"]:
            self.assertAlmostEqual(frame["mono_s"], run.ends_s[frame["frame"] - 1],
                                   delta=result["alignment"]["error_s"])
        return result

    def test_each_kind_of_slow_frame_gets_its_verdict(self):
        self.prepare(Run())
        slow = self.correlate("--offset", LEAD_S)["slow_frames"]
        self.assertEqual([(frame["frame"] - 1, frame["verdict"]) for frame in slow],
                         [(index, verdict) for index, (_, verdict) in STALLS.items()])
        self.assertEqual(slow[1]["class"], "breakdown.texture_pct")
        text = self.wavetop("correlate", "log.csv", "--hud", "hud", "--offset", LEAD_S).stdout
        self.assertIn("SIMULATED", text)
        self.assertRegex(text, r"51 .* 300.1 ms +GPU idle +busy 0%")

    def test_long_rows_give_no_verdict_unless_they_leave_no_doubt(self):
        run = self.prepare(Run({100: (40, "gpu_idle"), 300: (45, "gpu_busy")}), row_ms=1000)
        self.assertEqual({frame["verdict"] for frame in self.correlate("--offset", LEAD_S)["slow_frames"]}, {"unknown"})
        self.prepare(run, row_ms=1000, flat=True)
        self.assertEqual(self.correlate("--offset", LEAD_S)["slow_frames"][0]["verdict"], "gpu_busy")

    def test_percentiles_lows_and_correlations_match_the_merged_rows(self):
        run = self.prepare(Run({}))
        result = self.correlate("--offset", LEAD_S, "-o", "merged.csv")
        ordered, rows = sorted(run.ms), parse_log((self.folder / "merged.csv").read_text())
        self.assertEqual([float(row["frame.time_ms"]) for row in rows], run.ms)
        self.assertAlmostEqual(result["frames"]["p99_ms"], ordered[395])
        self.assertAlmostEqual(result["frames"]["low_1_fps"], 1000 / statistics.mean(ordered[-4:]), 4)
        self.assertAlmostEqual(result["frames"]["per_joule"], 1000 / statistics.mean(run.ms) / 100, 4)
        self.assertIsNone(result["frames"]["low_0_1_fps"])
        self.assertEqual({entry["key"] for entry in result["correlations"]},
                         {"gpu.busy_pct", "breakdown.shader_pct", "clock.gfx_mhz"})
        for entry in result["correlations"]:
            values = [float(row[entry["key"]]) for row in rows]
            product = statistics.mean(x * y for x, y in zip(run.ms, values))
            r = (product - statistics.mean(run.ms) * statistics.mean(values)) / (
                statistics.pstdev(run.ms) * statistics.pstdev(values))
            self.assertAlmostEqual(entry["r"], r, 3)

    def test_a_true_file_time_is_confirmed_by_activity(self):
        self.assert_aligned(self.prepare(Run()), "file_time_and_activity", 0.02)

    def test_a_copied_dump_is_found_by_its_rhythm_or_its_stalls(self):
        for run, row_ms in ((Run({}), 2), (Run(jitter_ms=0), 20)):
            for late_s in (1.5, 86400):
                self.assert_aligned(self.prepare(run, late_s, row_ms=row_ms), "activity", 0.15)

    def test_a_file_time_that_nothing_confirms_admits_its_doubt(self):
        result = self.assert_aligned(self.prepare(Run(), 2, flat=True), "file_time_unconfirmed", 60)
        self.assertEqual({frame["verdict"] for frame in result["slow_frames"]}, {"unknown"})
        self.assertIn("--offset 3.000", result["warnings"][0])
        os.utime(self.folder / "hud" / FRAMETIME, (UNIX_S + 8, UNIX_S + 8))
        self.assertNotRegex(self.correlate()["warnings"][0], r"--offset \d")

    def test_another_run_with_the_same_stalls_is_not_taken_for_this_one(self):
        for seed in range(2, 8):
            Run().write_log(self.folder / "log.csv")
            Run(seed=seed).write_dump(self.folder / "hud", 86400)
            self.assertIn("do not overlap", self.wavetop("correlate", "log.csv", "--hud", "hud", status=1).stderr)
        # Rows too long to show the rhythm: a later file may be a copy, but an earlier one cannot be.
        self.prepare(Run(jitter_ms=0), 3600, row_ms=20)
        self.assertIn("another run", self.correlate()["warnings"][0])
        self.prepare(Run(jitter_ms=0), -3600, row_ms=20)
        self.assertRegex(self.wavetop("correlate", "log.csv", "--hud", "hud", status=1).stderr,
                         r"another run.* --offset (0\.9|1\.0)")

    def test_a_file_time_that_is_a_little_late_stays_within_the_error(self):
        for late_s in (0.02, 0.035, 0.06, 0.1):
            self.assert_aligned(self.prepare(Run(), late_s, row_ms=4), None, 0.1)

    def test_a_file_time_cut_to_seconds_stays_within_the_error(self):
        run = Run()
        end_s = UNIX_S + run.ends_s[-1] - MONO_S
        path = self.folder / time.strftime("game_%Y-%m-%d_%H-%M-%S.csv", time.localtime(end_s))
        path.write_text("fps,frametime,elapsed\n" + "".join(
            f"{1000 / ms},{ms * 1000:.0f},{(at_s - MONO_S - LEAD_S) * 1e9:.0f}\n"
            for ms, at_s in zip(run.ms, run.ends_s)))
        os.utime(path, (int(end_s), int(end_s)))
        run.write_log(self.folder / "log.csv")
        result = self.wavetop_json("correlate", "log.csv", "--mangohud", path)
        self.assertAlmostEqual(result["slow_frames"][0]["mono_s"], run.ends_s[50], delta=result["alignment"]["error_s"])

    def test_frames_that_share_a_reading_are_not_independent_evidence(self):
        run = Run({})
        run.ms = [10 + i // 80 + ms / 100 for i, ms in enumerate(run.ms)]
        run.write_dump(self.folder / "hud")
        (self.folder / "log.csv").write_text("mono_s,interval_s,temp.edge_c\n" + "".join(
            f"{MONO_S + i + 1},1,{celsius}\n" for i, celsius in enumerate((50, 52, 51, 54, 53))))
        self.assertGreater(self.correlate("--offset", 0)["correlations"][0]["r"], 0.5)
        self.assertIn("No metric", self.wavetop("correlate", "log.csv", "--hud", "hud", "--offset", 0).stdout)

    def test_frames_of_other_runs_are_never_matched(self):
        Run().write_log(self.folder / "log.csv")
        for seed in range(2, 22):
            rng = random.Random(seed)
            Run({rng.randrange(400): (rng.randrange(60, 300), "") for _ in range(seed % 6)}, seed=seed).write_dump(
                self.folder / "hud", 86400)
            self.assertIn("do not overlap", self.wavetop("correlate", "log.csv", "--hud", "hud", status=1).stderr)

    def test_a_fresh_copy_without_matching_activity_asks_for_an_offset(self):
        self.prepare(Run(), flat=True)
        shutil.copytree(self.folder / "hud", self.folder / "copy", copy_function=shutil.copyfile)
        self.assertIn("--offset", self.wavetop("correlate", "log.csv", "--hud", "copy", status=1).stderr)

    def test_a_refusal_leaves_no_file_and_none_is_overwritten(self):
        self.prepare(Run())
        self.wavetop("correlate", "log.csv", "--hud", "hud", "--offset", "1h", "-o", "out.csv", "--html", "x", status=1)
        self.assertIn("input", self.wavetop("correlate", "log.csv", "--hud", "hud", "-o", "log.csv", status=1).stderr)
        self.assertEqual(sorted(os.listdir(self.folder)), ["hud", "log.csv"])

    def test_frames_outside_the_log_are_left_out_and_keep_their_numbers(self):
        self.prepare(Run())
        result = self.correlate("--offset=-1.2s")
        self.assertEqual(result["slow_frames"][0]["frame"], 121)
        self.assertIn("outside the log", result["warnings"][0])

    def test_the_trace_has_every_frame_without_overlap_and_text_stays_text(self):
        run = self.prepare(Run())
        (self.folder / "hud/draw-calls").write_text("7\n" * len(run.ms))
        self.correlate("--offset", LEAD_S, "--trace", "trace.json", "--html", "page.html", "-o", "merged.csv")
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        frames = [event for event in events if event["name"] == "frame"]
        self.assertEqual(len(frames), len(run.ms))
        for frame, following, end_s in zip(frames, frames[1:], run.ends_s):
            self.assertEqual(frame["ts"] + frame["dur"], following["ts"])
            self.assertAlmostEqual(following["ts"], end_s * 1e6, delta=2)
        self.assertLessEqual({("C", "gpu.busy_pct"), ("i", "=<b>marker"), ("X", "GPU idle"), ("X", "no samples"),
                              ("C", "hud.draw-calls")}, {(event["ph"], event["name"]) for event in events})
        self.assertIn("=&lt;b&gt;marker", (self.folder / "page.html").read_text())
        self.assertIn("'=<b>marker", (self.folder / "merged.csv").read_text())

    def test_of_several_cards_the_busiest_is_taken(self):
        self.prepare(Run())
        header, *rows = (self.folder / "log.csv").read_text().splitlines()
        idle = [",".join([*row.split(",")[:3], "sim:0000:01:00.0", "2", "active", *["0"] * len(KEYS), ""])
                for row in rows]
        mixed = [row for pair in zip(idle, rows) for row in pair]
        (self.folder / "log.csv").write_text("\n".join([header, *mixed, ""]))
        self.assertEqual(self.correlate("--offset", LEAD_S)["slow_frames"][1]["verdict"], "gpu_busy")
        self.assertEqual(self.correlate("--offset", LEAD_S, "-d", 0)["slow_frames"][1]["verdict"], "gpu_idle")


class FramesAsMetricsTest(ProgramTest):
    def collect(self, name, run, **log):
        run.write_log(self.folder / name, **log)
        run.write_collection(self.folder / f"{name}.frames")
        return run

    def test_report_gives_the_mean_over_frames_not_over_time(self):
        run = self.collect("log.csv", Run({100: (2000, "gpu_idle")}))
        metrics = self.wavetop_json("report", "log.csv")["metrics"]
        mean_ms = statistics.mean(run.ms)
        self.assertAlmostEqual(metrics["frame.time_ms"]["mean"], mean_ms, delta=0.02)
        self.assertAlmostEqual(metrics["frame.time_ms"]["max"], 2000.125, delta=0.01)
        self.assertAlmostEqual(metrics["frame.time_ms"]["p99"], sorted(run.ms)[395], delta=0.5)
        self.assertAlmostEqual(metrics["frame.rate_fps"]["mean"], 1000 / mean_ms, delta=0.1)
        self.assertAlmostEqual(metrics["frame.efficiency_per_j"]["mean"], 10 / mean_ms, delta=0.001)
        self.assertEqual(metrics["hud.draw-calls"]["mean"], 7)

    def test_compare_gives_the_mean_over_frames_too(self):
        runs = {"a": self.collect("a.csv", Run({})), "b": self.collect("b.csv", Run({100: (2000, "gpu_idle")}))}
        by_key = {metric["key"]: metric for metric in self.wavetop_json("compare", "a.csv", "b.csv")["metrics"]}
        for side, run in runs.items():
            self.assertAlmostEqual(by_key["frame.time_ms"][side], statistics.mean(run.ms), delta=0.02)
            self.assertEqual(by_key["hud.draw-calls"][side], 7)

    def test_a_stall_weighs_on_the_huds_loads_but_not_on_its_counts(self):
        for row_ms in (2, 100):
            run = self.collect(f"{row_ms}.csv", Run({100: (2000, "gpu_idle")}), row_ms=row_ms)
            for name in ("draw_calls", "cpu"):
                (self.folder / f"{row_ms}.csv.frames/1" / name).write_text("10\n" * 100 + "90\n" + "10\n" * 299)
            metrics = self.wavetop_json("report", f"{row_ms}.csv")["metrics"]
            self.assertAlmostEqual(metrics["hud.draw_calls"]["mean"], 10 + 80 / 400, delta=0.01)
            self.assertAlmostEqual(metrics["hud.cpu"]["mean"], 10 + 80 * 2000 / sum(run.ms), delta=0.3)

    def test_reports_trace_works_with_and_without_frames(self):
        self.collect("log.csv", Run())
        for frames in (400, 0):
            self.wavetop("report", "log.csv", "--trace", "trace.json", "--force")
            names = [event["name"] for event in json.loads((self.folder / "trace.json").read_text())["traceEvents"]]
            self.assertEqual(names.count("frame"), frames)
            self.assertIn("gpu.busy_pct", names)
            shutil.rmtree(self.folder / "log.csv.frames", ignore_errors=True)

    def test_a_compressed_log_and_a_rotated_part_keep_their_frames(self):
        self.collect("log.csv", Run())
        for name in ("log.csv.gz", "log-part000001.csv.gz"):
            (self.folder / name).write_bytes(gzip.compress((self.folder / "log.csv").read_bytes()))
            self.assertEqual(self.wavetop_json("correlate", name)["frames"]["count"], 400)

    def test_a_log_that_was_written_compressed_has_its_own_frames_and_keeps_them_when_unpacked(self):
        self.collect("log.csv.gz", Run({100: (2000, "gpu_idle")}))
        packed = self.folder / "log.csv.gz"
        text = packed.read_bytes()
        packed.write_bytes(gzip.compress(text))
        (self.folder / "log.csv").write_bytes(text)
        self.assertEqual(self.wavetop_json("correlate", "log.csv")["slow_frames"][0]["frame"], 101)
        self.collect("log.csv", Run({200: (2000, "gpu_idle")}))
        self.assertEqual(self.wavetop_json("correlate", packed)["slow_frames"][0]["frame"], 101)

    def test_dates_that_a_spreadsheet_cut_to_minutes_keep_the_frames(self):
        self.collect("log.csv", Run())
        log = self.folder / "log.csv"
        log.write_text(re.sub(r":\d\d\.\d+Z", ":00Z", log.read_text()))
        self.assertEqual(self.wavetop_json("correlate", "log.csv")["frames"]["count"], 400)

    def test_frames_from_another_boot_are_not_used(self):
        self.collect("log.csv", Run())
        anchors = self.folder / "log.csv.frames/anchors"
        anchors.write_text(anchors.read_text().replace(str(UNIX_S), str(UNIX_S - 600)))
        self.assertIn("another run", self.wavetop("correlate", "log.csv", status=1).stderr)
        self.assertNotIn("frame.time_ms", self.wavetop_json("report", "log.csv")["metrics"])

    def test_collections_of_format_1_still_open(self):
        for name in ("hud", "mangohud"):
            folder = FIXTURES / "frames1"
            result = self.wavetop_json("correlate", folder / f"{name}.csv")
            swaps = [line.split() for line in (folder / f"{name}.swaps").read_text().splitlines()]
            worst = result["slow_frames"][0]
            self.assertAlmostEqual(worst["frametime_ms"], 310, delta=20)
            self.assertAlmostEqual(worst["mono_s"], int(swaps[40][0]) / 1e9, delta=0.005)
