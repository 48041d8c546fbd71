"""`log --hud` and `--mangohud` with the real Mesa (llvmpipe) and MangoHud. The truth is the GL program's own clock."""
import os
import shutil
import subprocess

from support import BUILD, PATIENCE_S, WAVETOP, ProgramTest, parse_log

GL = str(BUILD / "gl-stalls")
WITHIN_S = 0.02


class LiveFramesTest(ProgramTest):
    @classmethod
    def setUpClass(cls):
        server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
                                   "320x240x24"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        cls.addClassCleanup(server.communicate)
        cls.addClassCleanup(server.terminate)
        cls.display = ":" + server.stdout.readline().strip()

    def setUp(self):
        super().setUp()
        self.env = {name: value for name, value in self.env.items() if not name.startswith(("GALLIUM_", "MANGOHUD"))}
        self.env.update(DISPLAY=self.display, LIBGL_ALWAYS_SOFTWARE="1", LP_NUM_THREADS="0",
                        MESA_SHADER_CACHE_DISABLE="true")

    def record(self, script, option="--hud", *more, **variables):
        return self.wavetop("log", "--demo", option, *more, "-o", "log.csv", "--", "sh", "-c", script, env=variables)

    def swaps(self, name="swaps"):
        lines = (self.folder / name).read_text().split("\n")[:-1]
        return [tuple(int(ns) / 1e9 for ns in line.split()) for line in lines]

    def merged(self, log="log.csv"):
        """The rows of the frames, and how far from the truth they may be."""
        result = self.wavetop_json("correlate", log, "-o", "merged.csv", "--force")
        self.assertEqual(result["alignment"]["method"], "anchors")
        return parse_log((self.folder / "merged.csv").read_text()), max(WITHIN_S, result["alignment"]["error_s"])

    def assert_frames_are(self, swaps, log="log.csv"):
        rows, within_s = self.merged(log)
        self.assertEqual(len(rows), len(swaps))
        for row, (before_s, after_s) in zip(rows, swaps):
            self.assertTrue(before_s - within_s <= float(row["mono_s"]) <= after_s + within_s, (row, before_s, after_s))
        return rows

    def test_stalls_are_placed_after_a_slow_start_a_linger_and_a_move(self):
        self.record(f"sleep 0.5; {GL} 1 80 30:400 55:250 >swaps; sleep 0.5")
        shutil.copytree(self.folder, self.folder / "moved", copy_function=shutil.copy)
        shutil.rmtree(self.folder / "log.csv.frames")
        self.assert_frames_are(self.swaps()[1:], "moved/log.csv")
        slow = {frame["frame"]: frame for frame in self.wavetop_json("correlate", "moved/log.csv", "--slow", 20)[
            "slow_frames"]}
        self.assertGreater(slow[30]["frametime_ms"], 400)
        self.assertGreater(slow[55]["frametime_ms"], 250)

    def test_the_users_hud_is_kept_and_its_ceiling_hides_no_stall(self):
        self.record(f'echo "$GALLIUM_HUD|$GALLIUM_HUD_PERIOD|$GALLIUM_HUD_VISIBLE" >seen; {GL} 1 60 20:300 >swaps',
                    "--hud=cpu,fps", GALLIUM_HUD="simple,cpu,.c20frametime,", GALLIUM_HUD_PERIOD="0.1")
        self.assertEqual((self.folder / "seen").read_text(),
                         "simple,cpu,.c20frametime,fps,frametime=wavetop_frametime|0.1|\n")
        rows = self.assert_frames_are(self.swaps()[1:])
        self.assertGreater(float(rows[19]["frame.time_ms"]), 300)
        self.assertTrue(0 <= float(rows[19]["hud.cpu"]) <= 100)

    def test_a_counter_lands_on_its_own_frame(self):
        self.record(f"{GL} 1 30 >swaps", "--hud=primitives-generated")
        rows = self.assert_frames_are(self.swaps()[1:])
        self.assertEqual([float(row["hud.primitives_generated"]) for row in rows[:20]],
                         [1 + frame % 5 for frame in range(1, 21)])

    def test_programs_in_turn_each_keep_their_frames(self):
        moved = "until [ -d log.csv.frames/1 ] && [ ! -e log.csv.frames/new/wavetop_frametime ]; do sleep 0.05; done"
        self.record(f"{GL} 1 30 >first; {moved}; {GL} 1 40 >second")
        self.assert_frames_are(self.swaps("first")[1:] + self.swaps("second")[1:])

    def test_two_contexts_give_one_set_of_frames_or_the_cause(self):
        self.record(f"{GL} 2 60 20:200 >swaps")
        done = subprocess.run([WAVETOP, "correlate", "log.csv"], cwd=self.folder, env=self.env, capture_output=True,
                              text=True, timeout=PATIENCE_S)
        if done.returncode:
            self.assertIn("context", done.stderr)
        else:
            self.assert_frames_are(self.swaps()[1:])

    def test_frames_survive_a_killed_wavetop(self):
        script = f"echo $$ >pid; exec {GL} 1 100000 20:200 >swaps"
        with subprocess.Popen([WAVETOP, "log", "--demo", "--hud", "-o", "log.csv", "--", "sh", "-c", script],
                              cwd=self.folder, env=self.env, stderr=subprocess.DEVNULL) as process:
            try:
                anchors = self.folder / "log.csv.frames/anchors"
                self.wait_until(lambda: anchors.exists() and anchors.read_text().count("seen") > 20, "anchors")
                self.wait_until(lambda: float(parse_log((self.folder / "log.csv").read_text())[-2]["mono_s"])
                                > self.swaps()[21][1], "rows")
            finally:
                process.kill()
                process.wait()
                subprocess.run(["sh", "-c", 'kill -9 "$(cat pid)"'], cwd=self.folder, stderr=subprocess.DEVNULL)
        rows, within_s = self.merged()
        before_s, after_s = self.swaps()[20]
        self.assertGreater(float(rows[19]["frame.time_ms"]), 200)
        self.assertTrue(before_s - within_s <= float(rows[19]["mono_s"]) <= after_s + within_s)

    def test_frames_are_metrics_in_ab(self):
        result = self.wavetop_json("ab", "--demo", "--hud", "--runs", 2, "-o", "runs", f"{GL} 1 20 >/dev/null",
                                   f"{GL} 1 20 5:1500 >/dev/null")
        by_key = {metric["key"]: metric for metric in result["metrics"]}
        self.assertLess(by_key["frame.rate_fps"]["b"], 19 / 1.5)
        for side in "ab":
            self.assertGreater(by_key["frame.time_ms"][side], 10)
            self.assertGreater(by_key["frame.efficiency_per_j"][side], 0)

    def test_a_command_that_draws_nothing_is_logged_and_told_about_vulkan(self):
        self.assertIn("Vulkan", self.record("sleep 0.1").stderr)
        self.assertIn("Vulkan", self.wavetop("correlate", "log.csv", status=1).stderr)
        self.assertGreater(self.wavetop_json("report", "log.csv")["rows"], 0)
        self.assertIn("never swapped twice", self.record(f"{GL} 1 1", "--hud", "--force").stderr)

    def test_earlier_frames_and_strange_folders_are_not_replaced(self):
        self.record("true")
        os.remove(self.folder / "log.csv")
        self.assertIn("--force", self.wavetop("log", "--demo", "--hud", "-o", "log.csv", "--", "true", status=1).stderr)
        os.remove(self.folder / "log.csv.frames/anchors")
        done = self.wavetop("log", "--demo", "--hud", "--force", "-o", "log.csv", "--", "true", status=1)
        self.assertIn("did not make it", done.stderr)

    def test_hud_needs_a_command_and_a_file(self):
        self.wavetop("log", "--demo", "--hud", "-o", "log.csv", status=2)
        self.wavetop("log", "--demo", "--hud", "-o", "-", "--", "true", status=2)
        self.wavetop("log", "--demo", "--hud", "--mangohud", "--", "true", status=2)
        self.assertIn("install", self.wavetop("log", "--demo", "--mangohud", "--", "/bin/true", status=1,
                                              env={"PATH": "/nonexistent"}).stderr)

    def test_mangohud_gives_frames_although_the_program_is_killed(self):
        enough = 'until [ "$(cat log.csv.frames/[0-9]*/*.csv 2>/dev/null | wc -l)" -gt 150 ]; do sleep 0.1; done'
        self.record(f"{GL} 1 100000 >swaps 2>noise & {enough}; kill -9 $!", "--mangohud")
        rows, within_s = self.merged()
        swaps = self.swaps()
        self.assertGreater(len(rows), 100)
        # MangoHud's figure for each frame must fit the two swaps at its place.
        for row in rows[:100]:
            end_s, length_s = float(row["mono_s"]), float(row["frame.time_ms"]) / 1000
            self.assertTrue(any(now[0] - within_s <= end_s <= now[1] + within_s
                                and now[0] - last[1] - 0.001 <= length_s <= now[1] - last[0] + 0.001
                                for last, now in zip(swaps, swaps[1:])), row)

    def test_mangohud_that_wrote_nothing_is_explained(self):
        self.assertIn("MangoHud wrote no frames", self.record("true", "--mangohud").stderr)
        self.assertIn("MangoHud wrote no frames", self.wavetop("correlate", "log.csv", status=1).stderr)
