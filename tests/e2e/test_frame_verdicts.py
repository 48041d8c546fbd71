"""Verdicts on logs shaped as the monitor writes them: rows of 4 ms, and the sensors in every 25th."""
import os
import re
from itertools import accumulate

from support import ProgramTest

ROW_MS, READING_MS, FRAME_MS, BEFORE = 4, 100, 16, 100
START_MS = BEFORE * FRAME_MS
SAMPLED = {"gpu.busy_pct": 75, "breakdown.copy_pct": 0}
SENSORS = {"clock.gfx_mhz": 2000, "mem.vram_used_mib": 4000, "mem.vram_total_mib": 8000, "mem.gtt_used_mib": 100,
           "driver.evictions_per_s": 0, "driver.moved_mib_per_s": 0}
IDLE, BUSY = {"gpu.busy_pct": 0}, {"gpu.busy_pct": 100}
UNSAMPLED = dict.fromkeys(SAMPLED, "") | {"samples": 0}
THREAD, MACHINE, COMMAND = "cpu.top_thread_pct", "cpu.busy_pct", "cmd.gfx_pct"
FOREVER = 10**9


class VerdictTest(ProgramTest):
    def judge(self, slow_ms, *changes, without=(), series=None, loads=None, after=100):
        """The slow frames follow each other. A change is (from, to, cells), in ms from the first one's start."""
        lengths = [FRAME_MS] * BEFORE + slow_ms + [FRAME_MS] * after
        sensors = SENSORS | (loads or {})
        (self.folder / "hud").mkdir(exist_ok=True)
        (self.folder / "hud/frametime_(ms)").write_text("".join(f"{ms}\n" for ms in lengths))
        os.utime(self.folder / "hud/frametime_(ms)", (10**9, 10**9))  # Or the file's age would depend on speed.
        if series:
            (self.folder / "hud" / series).write_text("".join(f"{3 * (ms > FRAME_MS)}\n" for ms in lengths))
        keys = ["samples", "state", *SAMPLED, *(key for key in sensors if key not in without)]
        lines = [",".join(["mono_s", "interval_s", *keys])]
        for end in range(ROW_MS, sum(lengths) + 100, ROW_MS):
            cells = {"samples": ROW_MS, "state": "active"} | SAMPLED | sensors
            for first, last, change in changes:
                cells |= change if first < end - START_MS <= last else {}
            cells |= dict.fromkeys(sensors, "") if end % READING_MS else {}
            lines.append(",".join(map(str, [100 + end / 1000, ROW_MS / 1000, *(cells[key] for key in keys)])))
        (self.folder / "log.csv").write_text("\n".join(lines) + "\n")
        result = self.wavetop_json("correlate", "log.csv", "--hud", "hud", "--offset", 0, "--slow", len(slow_ms) + 200)
        self.by_number = sorted(result["slow_frames"], key=lambda frame: frame["frame"])
        self.slow = self.by_number[BEFORE:BEFORE + len(slow_ms)]
        return [frame["verdict"] for frame in self.slow]

    @staticmethod
    def evictions(at_ms, count, mib):
        return at_ms - 1, at_ms, {"driver.evictions_per_s": 10 * count, "driver.moved_mib_per_s": 10 * mib}

    def test_an_eviction_too_small_to_cost_the_time_is_not_blamed(self):
        self.assertEqual(self.judge([320], (0, 320, IDLE), self.evictions(200, 1, 0.004)), ["gpu_idle"])
        self.assertEqual(self.judge([320], (0, 320, IDLE), self.evictions(200, 1, 512)), ["evicted"])

    def test_evictions_are_not_blamed_on_the_frames_that_share_their_reading(self):
        storm = [self.evictions(at_ms, 50, 500) for at_ms in (100, 200, 300)]
        self.assertEqual(self.judge([240, 320], (0, 560, IDLE), *storm), ["evicted", "gpu_idle"])
        self.assertEqual([frame["verdict"] for frame in self.by_number].count("evicted"), 1)
        self.assertEqual(self.judge([48] * 6, (0, 288, IDLE), *storm), ["evicted"] * 6)

    def test_the_drivers_counter_outranks_memory_use(self):
        level_change = (0, 320, IDLE), (150, FOREVER, {"mem.vram_used_mib": 3000, "mem.gtt_used_mib": 900})
        self.assertEqual(self.judge([320], *level_change), ["gpu_idle"])
        self.assertEqual(self.judge([320], *level_change, without=["driver.evictions_per_s"]), ["evicted"])

    def test_without_the_counter_gtt_that_grows_is_eviction_only_if_vram_is_full(self):
        spill, radeon = ((0, 320, IDLE), (150, 250, {"mem.gtt_used_mib": 900})), ["driver.evictions_per_s"]
        self.assertEqual(self.judge([320], *spill, without=radeon), ["gpu_idle"])
        full = (-FOREVER, FOREVER, {"mem.vram_used_mib": 7900})
        self.assertEqual(self.judge([320], *spill, full, without=radeon), ["evicted"])

    def test_a_frame_between_two_low_clock_readings_had_a_low_clock(self):
        self.assertEqual(self.judge([16, 40], (16, 56, BUSY), (-50, 150, {"clock.gfx_mhz": 600}))[1], "clocks_dropped")
        self.assertEqual(self.judge([16, 40], (16, 56, BUSY), (-50, 50, {"clock.gfx_mhz": 600}))[1], "gpu_busy")

    def test_waiting_for_a_copy_engine_is_waiting_for_the_gpu(self):
        self.assertEqual(self.judge([200], (0, 200, IDLE | {"breakdown.copy_pct": 100})), ["gpu_busy"])
        self.assertEqual(self.slow[0]["class"], "breakdown.copy_pct")

    def test_a_stall_so_long_that_polling_pauses_is_idle(self):
        paused = UNSAMPLED | {"state": "idle"}
        self.assertEqual(self.judge([8000], (0, 1000, IDLE), (1000, 8000, paused)), ["gpu_idle"])
        self.assertEqual(self.judge([800], (0, 800, paused)), ["unknown"])

    def test_a_reset_and_a_hud_series_that_jumps_are_named(self):
        self.judge([400], (0, 400, UNSAMPLED | {"state": "reset"}), series="num_compilations")
        self.assertIn("hud.num_compilations 3 (typical 0); the GPU was reset", self.slow[0]["evidence"])

    def cause(self, *changes, **options):
        """Of one frame of 400 ms."""
        verdict, = self.judge([400], *changes, **options)
        return verdict, self.slow[0]["cause"]

    def test_cpu_readings_that_follow_a_stall_tell_work_from_waiting(self):
        # A reading covers 500 ms, 400 of them in the frame, and is shown for the next 500.
        idle, loads = (0, 400, IDLE), {THREAD: 40, MACHINE: 10}
        self.assertEqual(self.cause(idle, (450, 950, {THREAD: 88}), loads=loads), ("gpu_idle", "cpu_thread"))
        self.assertIn("busiest thread 40% to 88%", self.slow[0]["evidence"])
        self.assertEqual(self.cause(idle, (450, 950, {THREAD: 8}), loads=loads), ("gpu_idle", "blocked"))
        self.assertEqual(self.cause(idle, (450, 950, {THREAD: 8, MACHINE: 97}), loads=loads), ("gpu_idle", "cpu_full"))
        self.assertEqual(self.cause(idle, loads={THREAD: 99}), ("gpu_idle", "cpu_thread"))

    def test_readings_that_cannot_show_the_frame_name_no_cause(self):
        self.assertEqual(self.cause((0, 400, IDLE), loads={THREAD: 10}), ("gpu_idle", "blocked"))
        self.assertEqual(self.cause((0, 400, IDLE), loads={THREAD: 10}, after=3), ("gpu_idle", None))
        self.judge([400, 400], (0, 800, IDLE), (450, 950, {THREAD: 88}), loads={THREAD: 40})
        self.assertEqual([frame["cause"] for frame in self.slow], [None, None])

    def test_a_busy_gpu_is_not_blamed_on_a_command_that_did_not_use_it(self):
        self.assertEqual(self.cause((0, 400, BUSY), loads={COMMAND: 0}), ("gpu_busy", "other_process"))
        self.assertEqual(self.cause((0, 400, BUSY), loads={COMMAND: 75}), ("gpu_busy", None))

    def test_ordinary_frames_are_listed_beside_a_hitch_only_on_request(self):
        self.cause((0, 400, BUSY))
        for options, count in (([], 1), (["--slow", 5], 5)):
            text = self.wavetop("correlate", "log.csv", "--hud", "hud", "--offset", 0, *options).stdout
            self.assertEqual(len(re.findall(r"^ +\d+ +[\d.]+ s +[\d.]+ ms", text, re.M)), count)

    def test_a_frame_that_is_half_busy_is_not_blamed_on_the_sampling(self):
        self.assertEqual(self.cause((0, 200, BUSY), (200, 300, IDLE), (300, 304, UNSAMPLED), (304, 400, IDLE),
                                    (304, 312, {"gpu.busy_pct": 25})), ("unknown", "mixed"))
        text = self.wavetop("correlate", "log.csv", "--hud", "hud", "--offset", 0, "--slow", 1, env={"COLUMNS": "60"})
        self.assertIn("GPU partly busy", text.stdout)
        self.assertNotIn("samples", text.stdout)
        self.assertLessEqual(max(map(len, text.stdout.splitlines())), 60)


class DriftTest(ProgramTest):
    """An hour of MangoHud's frames, whose clock may be 180 ms off by the end. The log has only the stalls' seconds."""

    def judge(self, stall_at_s, true_shift_ms=0, cpu_load=20):
        lengths = [1000] * (stall_at_s - 8) + [4] * 2000 + [60] + [4] * 2000 + [1000] * (3600 - stall_at_s)
        (self.folder / "m.csv").write_text("fps,frametime,cpu_load,elapsed\n" + "".join(
            f"{1000 / ms},{ms},{cpu_load},{end * 10**6}\n" for ms, end in zip(lengths, accumulate(lengths))))
        start_ms = stall_at_s * 1000 + true_shift_ms
        (self.folder / "log.csv").write_text("mono_s,interval_s,samples,gpu.busy_pct\n" + "".join(
            f"{100 + end / 1000},0.004,4,{0 if start_ms < end <= start_ms + 60 else 70}\n"
            for end in (4, *range(stall_at_s * 1000 - 4000, stall_at_s * 1000 + 8000, 4))))
        result = self.wavetop_json("correlate", "log.csv", "--mangohud", "m.csv", "--offset", 0, "--slow", 10000)
        self.assertGreater(result["alignment"]["error_s"], 0.17)
        return next(frame for frame in result["slow_frames"] if frame["frametime_ms"] == 60)

    def test_a_frame_is_charged_only_the_drift_since_the_aligned_instant(self):
        frame = self.judge(20, cpu_load=100)
        self.assertAlmostEqual(frame["error_s"], 20 * 50e-6, 4)
        self.assertEqual((frame["verdict"], frame["cause"]), ("gpu_idle", "cpu_full"))

    def test_a_stall_whose_place_is_uncertain_is_found_by_its_unbroken_idle_time(self):
        self.assertEqual(self.judge(600, true_shift_ms=24)["verdict"], "gpu_idle")
        frame = self.judge(600, true_shift_ms=500)
        self.assertEqual((frame["verdict"], frame["cause"]), ("unknown", "alignment"))
