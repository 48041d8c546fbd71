"""`wavetop get` as a status bar runs it."""
import json
import os
import re
import shlex
import signal
import subprocess

from support import BUILD, PATIENCE_S, ROOT, WAVETOP, ProgramTest

PAGE = (ROOT / "docs/status-bars.md").read_text()


def recipe(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.S)[1].replace("wavetop get", "wavetop get --demo")


class GetTest(ProgramTest):
    def stream(self, *args):
        process = subprocess.Popen([WAVETOP, *args], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_each_card_has_a_line_each_interval(self):
        done = self.wavetop("get", "--demo=multi", "-d", "all", "{gpu}", "-i", "20ms", "--count", 2)
        cards = [gpu["gpu"] for gpu in self.wavetop_json("info", "--demo=multi", "-i", "20ms")["gpus"]]
        self.assertEqual(done.stdout.splitlines(), cards * 2)
        self.assertEqual(done.stderr.count("SIMULATED"), len(cards))

    def test_a_stream_starts_at_once_and_ends_cleanly(self):
        for end in (lambda process: process.stdout.close(), lambda process: process.send_signal(signal.SIGTERM)):
            process = self.stream("get", "--demo", "{state}", "-i", "1h")
            self.assertEqual(process.stdout.readline(), "active\n")
            end(process)
            self.assertEqual(process.wait(PATIENCE_S), 0)
            self.assertEqual(len(process.stderr.readlines()), 1)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([WAVETOP, "get", "--demo", "{gpu}", "-i", "20ms"], stdout=full,
                                  stderr=subprocess.PIPE, text=True, timeout=PATIENCE_S)
        self.assertEqual(done.returncode, 1)
        self.assertIn("standard output: cannot write", done.stderr)

    def test_the_waybar_recipe_gives_json(self):
        module = json.loads("{" + recipe("json") + "}")["custom/gpu"]
        line = json.loads(self.stream(*shlex.split(module["exec"])[1:]).stdout.readline())
        self.assertRegex(line["text"], r"^GPU (\d+|n/a)% (\d+|n/a)°C$")
        self.assertEqual(line["class"], "active")

    def test_the_tmux_recipe_fills_the_status_line(self):
        (self.folder / "tmux.conf").write_text(recipe("tmux"))
        env = self.env | {"PATH": f"{BUILD.resolve()}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8", "SHELL": "/bin/sh"}

        def tmux(socket, *args):
            return subprocess.run(["tmux", "-S", self.folder / socket, "-f", "/dev/null", *args], cwd=self.folder,
                                  env=env, capture_output=True, text=True, timeout=PATIENCE_S).stdout

        # Only an attached client has a status line, so a second tmux is its terminal.
        tmux("outer", "new-session", "-d", "TMUX= tmux -S inner -f tmux.conf new-session")
        self.addCleanup(tmux, "outer", "kill-server")
        self.addCleanup(tmux, "inner", "kill-server")
        self.wait_until(lambda: re.search(r"GPU \d+% \d+°C \d\d:\d\d", tmux("outer", "capture-pane", "-p")), "a line")
