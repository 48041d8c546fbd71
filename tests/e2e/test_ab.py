"""`wavetop ab`."""
import json
import os
import subprocess
from pathlib import Path

from support import WAVETOP, ProgramTest


class Ab(ProgramTest):
    def test_each_side_is_warmed_up_run_in_pairs_logged_and_compared(self):
        done = self.wavetop("ab", "--demo", "--runs", 4, "-o", "runs", "--json", "echo A | tee -a order",
                            "echo B | tee -a order; sleep 0.3")
        order = "".join((self.folder / "order").read_text().split())
        self.assertRegex(order, r"^AB(ABBA|BAAB){2}$")
        self.assertEqual([len(list(self.folder.glob(f"runs/{side}-*.csv"))) for side in "ab"], [4, 4])
        [wall] = [metric for metric in json.loads(done.stdout)["metrics"] if metric["key"] == "run.wall_s"]
        self.assertGreaterEqual(wall["b"], 0.3)

    def test_the_hint_about_frames_does_not_follow_every_run(self):
        game = 'yes 10 | head -n 200 > "$GALLIUM_HUD_DUMP_DIR/wavetop_frametime"; sleep 0.1'
        self.assertIn("wavetop correlate", self.wavetop("log", "--demo", "--hud", "--", "sh", "-c", game).stderr)
        self.assertNotIn("wavetop correlate", self.wavetop("ab", "--demo", "--hud", "--runs", 1, game, game).stderr)

    def test_a_command_that_fails_ends_the_experiment(self):
        done = self.wavetop("ab", "--demo", "true", "exit 5", status=1)
        self.assertIn("exit 5: failed with status 5", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_what_would_fail_later_is_refused_before_the_first_run(self):
        (self.folder / "b-002.csv").write_text("mine")
        self.assertIn("b-002.csv", self.wavetop("ab", "--demo", "-o", ".", "touch ran", "true", status=1).stderr)
        self.wavetop("ab", "--demo", "--fail-if", "power", "touch ran", "true", status=2)
        self.wavetop("ab", "--demo", "touch ran", status=2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["b-002.csv"])

    def ab(self, *args, **options):
        return self.wavetop("ab", "--demo", "--runs", 1, "-o", "runs", *args, **options)

    def test_each_side_is_prepared_before_each_run_and_called_by_its_name(self):
        done = self.ab("--names", "stock,undervolt", "--prepare", "echo a >> order", "--prepare", "echo b >> order",
                       "echo A >> order", "echo B >> order")
        self.assertRegex("".join((self.folder / "order").read_text().split()), r"^aAbB(aAbB|bBaA)$")
        self.assertIn("undervolt", done.stdout)
        done = self.ab("--force", "--prepare", "exit 4", "true", "true", status=1)
        self.assertIn("failed with status 4", done.stderr)

    def test_the_time_limit_ends_a_run_with_all_its_descendants(self):
        stubborn = "setsid sh -c 'trap \"\" TERM; echo $$ >> pids; exec sleep 600' & sleep 600"
        self.ab("--time-limit", "1s", stubborn, "sleep 600")
        self.assertFalse([pid for pid in (self.folder / "pids").read_text().split() if Path("/proc", pid).exists()])
        self.assertTrue(json.loads((self.folder / "runs/b-001.csv.meta.json").read_text())["timed_out"])

    def test_a_crash_stays_a_failure_when_its_daemon_lasts_until_the_time_limit(self):
        done = self.ab("--time-limit", "2s", "sleep 600 & exit 7", "true", status=1)
        self.assertIn("failed with status 7", done.stderr)

    def test_a_run_records_its_command_as_typed_and_its_trace(self):
        (self.folder / "one").touch()
        done = self.ab("--names", "old,new", "true {}", "test -f {}", "one")
        meta = json.loads((self.folder / "runs/one.runs/b-001.csv.meta.json").read_text())
        self.assertEqual((meta["command"], meta["trace"]), ("test -f {}", "one"))
        self.assertNotIn("$1", done.stdout)

    def test_a_daemon_that_is_waited_for_is_named(self):
        os.mkfifo(self.folder / "fifo")
        with subprocess.Popen([WAVETOP, "log", "--demo", "--", "sh", "-c", "cat fifo & exit"], cwd=self.folder,
                              text=True, stderr=subprocess.PIPE) as process:
            line = next((line for line in process.stderr if "waiting" in line), "")
            (self.folder / "fifo").write_text("")
        self.assertRegex(line, r"waiting for cat \(\d+\)")

    def test_force_leaves_no_run_of_a_longer_experiment(self):
        (self.folder / "runs").mkdir()
        for name in "a-005.csv", "a-005.csv.meta.json", "b-005.csv.gz", "a-notes.csv":
            (self.folder / "runs" / name).write_text("old")
        self.ab("true", "true", status=1)
        self.ab("--force", "true", "true")
        old = [path.name for path in self.folder.glob("runs/*") if path.read_text() == "old"]
        self.assertEqual(old, ["a-notes.csv"])

    def test_the_name_of_a_trace_stays_text_however_it_is_quoted(self):
        names = ["$(touch owned) *'\".trace", "-n"]
        (self.folder / "traces").mkdir()
        (self.folder / "traces" / names[0]).touch()
        (self.folder / names[1]).touch()
        (self.folder / "list").write_bytes(b"\xef\xbb\xbf# mine\r\n-n\r\n")
        done = self.ab("--list", "list", "printf '%s\\n' {} \"{}\" '{}' >> seen", "test -f {}", "traces")
        self.assertEqual((self.folder / "seen").read_text().splitlines(), ["./-n"] * 6 + ["traces/" + names[0]] * 6)
        self.assertFalse((self.folder / "owned").exists())
        self.assertRegex(done.stdout, r"[Oo]f 2 ")

    def test_a_trace_that_fails_is_named_and_the_others_still_run(self):
        for name in "bad", "good":
            (self.folder / name).touch()
        done = self.ab("true {}", "test {} = good", "bad", "good", status=1)
        self.assertRegex(done.stdout, r"(?s)bad.*status 1|status 1.*bad")
        self.assertTrue((self.folder / "runs/good.runs/b-001.csv").exists())
        self.ab("--force", "--strict", "true", "false", status=3)
        self.ab("--force", "true {}", "true {}", "missing", status=1)
        self.ab("--force", "true", "true", "good", status=2)
