"""`log --hud` and `--mangohud` with the real Mesa (llvmpipe) and MangoHud. The truth is the GL program's own clock.

How soon wavetop sees a frame depends on the machine, so `make bench` measures it. Here the scripts wait for wavetop,
and a frame may be as late as the least delay of that run.
"""
import os
import shutil
import subprocess

from support import BUILD, PATIENCE_S, WAVETOP, ProgramTest, parse_log

GL = str(BUILD / "gl-stalls")
ROUNDING_S = 0.002


def draw(frames, stalls="", part=1, swaps="swaps"):
    """A script that draws, and waits until wavetop has noted the last frame."""
    return (f"{GL} 1 {frames} {stalls} >{swaps}; anchors=$GALLIUM_HUD_DUMP_DIR/../anchors; "
            f'until grep -q " {frames - 1} {part}/wavetop_frametime" "$anchors"; do sleep 0.05; done')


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
        self.result = self.wavetop_json("correlate", log, "-o", "merged.csv", "--force", "--slow", 1000)
        self.assertEqual(self.result["alignment"]["method"], "anchors")
        return parse_log((self.folder / "merged.csv").read_text())

    def anchors(self, part=1, log="log.csv"):
        """When wavetop saw so many frames."""
        path = self.folder / f"{log}.frames/anchors"
        records = [line.split() for line in path.read_text().split("\n")[:-1]] if path.exists() else []
        return {int(record[2]): int(record[1]) / 1e9 for record in records
                if record[0] == "seen" and record[3] == f"{part}/wavetop_frametime"}

    def assert_frames_are(self, rows, swaps="swaps", part=1, log="log.csv"):
        swaps, anchors = self.swaps(swaps), self.anchors(part, log)
        delay_s = min(seen_s - swaps[count][0] for count, seen_s in anchors.items() if count < len(swaps))
        for row, (before_s, after_s) in zip(rows, swaps[1:]):
            self.assertGreaterEqual(float(row["mono_s"]), before_s - ROUNDING_S)
            self.assertLessEqual(float(row["mono_s"]), after_s + delay_s + ROUNDING_S)

    def all_frames(self, count, log="log.csv", **where):
        rows = self.merged(log)
        self.assertEqual(len(rows), count)
        self.assert_frames_are(rows, log=log, **where)
        return rows

    def test_stalls_are_placed_after_a_slow_start_a_linger_and_a_move(self):
        self.record(f"sleep 0.5; {draw(80, '30:400 55:250')}; sleep 0.5")
        shutil.copytree(self.folder, self.folder / "moved", copy_function=shutil.copy)
        shutil.rmtree(self.folder / "log.csv.frames")
        self.all_frames(79, "moved/log.csv")
        slow = {frame["frame"]: frame for frame in self.result["slow_frames"]}
        self.assertGreater(slow[30]["frametime_ms"], 400)
        self.assertGreater(slow[55]["frametime_ms"], 250)

    def test_the_users_hud_is_kept_and_its_ceiling_hides_no_stall(self):
        (self.folder / "own").mkdir()
        self.record(f'echo "$GALLIUM_HUD|$GALLIUM_HUD_PERIOD|$GALLIUM_HUD_VISIBLE" >seen; {draw(60, "20:300")}',
                    "--hud=cpu,fps", GALLIUM_HUD="simple,cpu,.c20frametime,", GALLIUM_HUD_PERIOD="0.1",
                    GALLIUM_HUD_DUMP_DIR="own")
        self.assertEqual((self.folder / "seen").read_text(),
                         "simple,cpu,.c20frametime,fps,frametime=wavetop_frametime|0.1|\n")
        rows = self.all_frames(59)
        self.assertGreater(float(rows[19]["frame.time_ms"]), 300)
        self.assertTrue(0 <= float(rows[19]["hud.cpu"]) <= 100)
        self.assertEqual(sorted(os.listdir(self.folder / "own")), ["cpu", "fps", "frametime_(ms)"])
        self.assertEqual((self.folder / "own/frametime_(ms)").read_text().split()[19], "20")

    def test_a_counter_lands_on_its_own_frame(self):
        self.record(draw(30), "--hud=primitives-generated")
        self.assertEqual([float(row["hud.primitives_generated"]) for row in self.all_frames(29)[:20]],
                         [1 + frame % 5 for frame in range(1, 21)])

    def test_programs_in_turn_each_keep_their_frames(self):
        self.record(f"{draw(30, swaps='first')}; {draw(40, part=2, swaps='second')}")
        rows = self.merged()
        self.assertEqual(len(rows), 29 + 39)
        self.assert_frames_are(rows[:29], "first")
        self.assert_frames_are(rows[29:], "second", part=2)

    def test_of_two_programs_at_once_the_one_with_more_frames_is_used(self):
        # The launcher draws a frame, stands still while the game runs, and then draws two more.
        frames = "log.csv.frames/1/wavetop_frametime"
        slowly = " ".join(f"{frame}:{PATIENCE_S * 10}" for frame in range(2, 200))
        self.record(f"{GL} 1 200 {slowly} >/dev/null & "
                    f"until [ -s {frames} ]; do sleep 0.05; done; kill -STOP $!; before=$(wc -l <{frames}); "
                    f"{draw(100, part=2)}; kill -CONT $!; "
                    f'until [ "$(wc -l <{frames})" -gt $((before + 1)) ]; do sleep 0.05; done; kill $!')
        self.all_frames(99, part=2)
        self.assertIn("several contexts", self.result["warnings"][0])

    def test_two_contexts_of_one_program_give_one_set_of_frames_or_the_cause(self):
        self.record(f"{GL} 2 60 20:200 >swaps")
        done = subprocess.run([WAVETOP, "correlate", "log.csv"], cwd=self.folder, env=self.env, capture_output=True,
                              text=True, timeout=PATIENCE_S)
        if done.returncode:
            self.assertIn("context", done.stderr)
        else:
            self.assertLessEqual(len(self.merged()), 59)

    def test_frames_survive_a_killed_wavetop(self):
        def logged_until_s():
            rows = parse_log((self.folder / "log.csv").read_text())
            return float(rows[-2]["mono_s"]) if len(rows) > 1 else 0

        script = f"echo $$ >pid; exec {GL} 1 100000 20:200 >swaps"
        with subprocess.Popen([WAVETOP, "log", "--demo", "--hud", "-o", "log.csv", "--", "sh", "-c", script],
                              cwd=self.folder, env=self.env, stderr=subprocess.DEVNULL) as process:
            try:
                count = self.wait_until(lambda: max((n for n in self.anchors() if n >= 30), default=0), "anchors")
                self.wait_until(lambda: logged_until_s() > self.anchors()[count] and len(self.swaps()) > count, "rows")
            finally:
                process.kill()
                process.wait()
                subprocess.run(["sh", "-c", 'kill -9 "$(cat pid)"'], cwd=self.folder, stderr=subprocess.DEVNULL)
        rows = self.merged()
        self.assertGreater(float(rows[19]["frame.time_ms"]), 200)
        self.assert_frames_are(rows[:30])

    def test_the_summary_has_the_lows_and_hitches(self):
        summary = self.record(f"{GL} 1 150 60:400").stderr
        self.assertRegex(summary, r"149 frames in .* fps, 1% low [12]\.\d fps, p99 [\d.]+ ms, [1-9]\d* hitch")

    def test_frames_are_metrics_in_ab(self):
        result = self.wavetop_json("ab", "--demo", "--hud", "--runs", 2, "-o", "runs", draw(20), draw(20, "5:1500"))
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
        stalls = " ".join(f"{frame}:150" for frame in range(15, 3000, 15))
        enough = 'until [ "$(cat log.csv.frames/[0-9]*/*.csv 2>/dev/null | wc -l)" -gt 150 ]; do sleep 0.1; done'
        self.record(f"{GL} 1 100000 {stalls} >swaps 2>noise & {enough}; kill -9 $!", "--mangohud")
        rows, swaps = self.merged(), self.swaps()
        error_s = self.result["alignment"]["error_s"]
        self.assertGreater(len(rows), 50)

        def is_swap(row, index):
            last, now = swaps[index - 1], swaps[index]
            return (now[0] - error_s <= float(row["mono_s"]) <= now[1] + error_s and
                    now[0] - last[1] - ROUNDING_S <= float(row["frame.time_ms"]) / 1000
                    <= now[1] - last[0] + ROUNDING_S)

        # Only some stall must fit, since a program that is held up just as its log restarts moves that part.
        self.assertTrue(any(all(is_swap(rows[at + i], stall + i) for i in (-1, 0, 1))
                            for stall in range(15, len(swaps) - 1, 15) for at in range(1, len(rows) - 1)))

    def test_mangohud_that_wrote_nothing_is_explained(self):
        self.assertIn("MangoHud wrote no frames", self.record("true", "--mangohud").stderr)
        self.assertIn("MangoHud wrote no frames", self.wavetop("correlate", "log.csv", status=1).stderr)
