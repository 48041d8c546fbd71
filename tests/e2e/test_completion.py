"""What the program answers to --complete, and what Tab then does in the real shells."""
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from support import BUILD, PATIENCE_S, ROOT, ProgramTest

SCRIPTS = ROOT / "completions"
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


class AnswerTest(ProgramTest):
    def offers(self, *words, env=None):
        kind, *lines = self.wavetop("--complete", *words, env=env).stdout.splitlines()
        self.assertEqual(kind, "words")
        return {line.split("\t")[0] for line in lines}

    def test_every_command_and_option_in_the_help_is_offered(self):
        self.assertEqual(self.offers(""), set(self.commands()))
        self.assertEqual(self.offers("help", ""), set(self.commands()))
        for command in self.commands():
            with self.subTest(command):
                self.assertEqual({word for word in self.offers(command, "--") if not word.endswith("=")},
                                 set(self.options(command)))

    def test_every_option_that_names_a_file_or_a_folder_completes_one(self):
        kinds = {"FILE": "files\n", "LOG": "files\n", "DIR": "folders\n"}
        found = [(command, option, value) for command in self.commands()
                 for option, value in self.options(command).items() if value in kinds]
        self.assertIn(("report", "--html", "FILE"), found)
        for command, option, value in found:
            self.assertEqual(self.wavetop("--complete", command, option, "").stdout, kinds[value], option)

    def test_a_reports_limit_may_be_a_count_or_a_metric(self):
        self.assertEqual(self.offers("report", "--fail-if", "res"), {"resets", "rest.asleep_pct", "rest.idle_pct"})

    def test_without_a_command_the_options_are_those_of_the_one_implied(self):
        self.assertEqual(self.offers("--or"), {"--or-demo"})
        self.assertEqual(self.offers("--v"), {"--version"})
        self.assertEqual(self.offers("--waves", "--hal"), {"--halt"})

    def test_a_command_is_completed_after_options(self):
        self.assertEqual(self.offers("--demo", "-d", "0", "lo"), {"log"})
        self.assertEqual(self.offers("--demo", "hang", "reg", "read", "GRBM_STATUS.GUI"), {"GRBM_STATUS.GUI_ACTIVE"})
        self.assertEqual(self.offers("--demo=multi", "log", "-d", "1,3"), {"1,3"})
        self.assertEqual(self.wavetop("--complete", "-d", "0", "log", "--", "").stdout, "command 4\n")

    def test_values_are_those_that_the_option_takes(self):
        self.assertEqual(self.offers("log", "--power", ""), {"auto", "always", "passive"})
        self.assertEqual(self.offers("log", "--format=j"), {"--format=jsonl"})
        self.assertEqual(self.offers("waves", "-Obits,h"), {"-Obits,halt_waves"})
        self.assertEqual(self.offers("log", "--count", ""), set())
        self.assertEqual(self.offers("decode", "--gfx", "navi21"), {"navi21"})
        refusal = self.wavetop("log", "--demo=none", status=2).stderr
        self.assertEqual(self.offers("log", "--demo="),
                         {f"--demo={name}" for name in re.search(r"one of (.*) \(see", refusal)[1].split(", ")})

    def test_metrics_come_by_group_and_then_by_key(self):
        keys = {metric["key"] for metric in self.wavetop_json("metrics")["metrics"]}
        self.assertEqual(self.offers("metrics", ""), {key.split(".")[0] + "." for key in keys})
        self.assertEqual(self.offers("log", "--metrics", "gpu.*,temp."),
                         {f"gpu.*,{key}" for key in keys if key.startswith("temp.")})

    def test_the_open_field_of_a_template_is_completed(self):
        self.assertEqual(self.offers("get", "{gpu} {temp.edge_c"), {"{gpu} {temp.edge_c}"})
        self.assertEqual(self.offers("get", "{sta"), {"{state}"})
        self.assertEqual(self.offers("get", "{gpu} "), set())

    def test_registers_are_those_of_the_chip(self):
        self.assertEqual(self.offers("reg", "w"), {"watch", "write"})
        self.assertEqual(self.offers("reg", "--gfx", "gfx803", "decode", "srbm_status2"), {"SRBM_STATUS2"})
        self.assertEqual(self.offers("reg", "--gfx=gfx1100", "decode", "srbm_status2"), set())
        self.assertEqual(self.offers("reg", "--gfx=gfx1100", "decode", "GRBM_STATUS", ""), set())
        self.assertEqual(self.offers("reg", "read", "--demo", "GRBM_STATUS.GUI"), {"GRBM_STATUS.GUI_ACTIVE"})

    def test_cards_and_their_registers_are_offered_without_waking_one(self):
        for words, offers in ((("log", "-d", ""), {"all", "0", "0000:03:00.0"}),
                              (("reg", "read", "GRBM_STATUS.GUI"), {"GRBM_STATUS.GUI_ACTIVE"})):
            machine = self.machine("navi23:idle")
            self.assertEqual(self.offers(*words, env=machine.env), offers)
            audit = machine.audit()
            self.assertGreater(audit["cards"][0]["asleep_ns"], 0)
            self.assertEqual((audit["cards"][0]["wakeups"], audit["reads"]), (0, []))

    def test_a_line_that_makes_no_sense_gets_no_offers_and_does_nothing(self):
        for words in (("nonsense", ""), ("reg", "--gfx=none", "read", ""), ("reg", "read", "--demo=none", ""),
                      ("log", "--metrics", "x," * 5000), ("reg", "read", "--demo", "x" * 5000 + "."),
                      ("log", "--demo", "-o", "made.csv", "--count", "1", "--json=")):
            self.assertEqual(self.offers(*words), set())
        self.assertEqual(list(self.folder.iterdir()), [])


class InShell:
    """Each case is what is typed before Tab, and the words after it. The @ is typed next, to show any space."""

    CASES = (
        ("corr", "correlate @"),
        ("log --promet", "log --prometheus @"),
        ("--demo=thr", "--demo=throttled @"),
        ("log --power pa", "log --power passive @"),
        ("log --power=pa", "log --power=passive @"),
        ("log --demo=multi -d 0000:04", "log --demo=multi -d 0000:04:00.0 @"),
        ("log --metrics clock.gfx_mhz,gpu.bu", "log --metrics clock.gfx_mhz,gpu.busy_pct @"),
        ("reg read --demo grbm_status.gui", "reg read --demo GRBM_STATUS.GUI_ACTIVE @"),
        ("ring u", "ring uq @"),
        ("get '{gpu.bu", "get '{gpu.busy_pct}' @"),
        ("report nig", "report 'night one.csv' @"),
        ("report 'night one.csv' --js", "report 'night one.csv' --json @"),
        ("report x --html=nig", "report x '--html=night one.csv' @"),
        ("info --sysroot n", "info --sysroot nest/@"),
        ("log --rate=10 -- mkfif", "log --rate=10 -- mkfifo @"),
        ("log --count n", "log --count n@"),
    )

    def tmux(self, *args):
        subprocess.run(["tmux", "-S", self.folder / "tmux", "-f", "/dev/null", *args], cwd=self.folder,
                       env=self.env, check=True, capture_output=True, timeout=PATIENCE_S)

    def test_tab_completes(self):
        (self.folder / "night one.csv").touch()
        (self.folder / "nest").mkdir()
        self.env |= {"HOME": str(self.folder), "PATH": f"{BUILD}:{self.env['PATH']}", "LC_ALL": "C.UTF-8",
                     "SHELL": "/bin/sh", "HISTFILE": "/dev/null", "XDG_DATA_HOME": str(self.folder / "data")}
        self.tmux("new-session", "-d", "-x", "200", *self.SHELL)
        self.addCleanup(self.tmux, "kill-server")
        self.tmux("send-keys", f"{self.SETUP}; touch ready", "Enter")
        self.wait_until((self.folder / "ready").exists, "the shell")
        for number, (typed, completed) in enumerate(self.CASES):
            result = self.folder / f"result{number}"
            self.tmux("send-keys", f"wavetop {typed}", "Tab", f"@ >out; mv out {result.name}", "C-a",
                      "printf '%s\\n' ", "Enter")
            self.wait_until(result.exists, typed)
            with self.subTest(typed):
                self.assertEqual(result.read_text().splitlines(), ["wavetop", *shlex.split(completed)])


class BashTest(InShell, ProgramTest):
    SHELL = ("bash", "--norc")
    SETUP = f"set -o emacs; . {shlex.quote(str(SCRIPTS))}/wavetop.bash"


@unittest.skipUnless(BASH_COMPLETION.exists(), "needs bash-completion")
class BashCompletionTest(BashTest):
    SETUP = f". {BASH_COMPLETION}; {BashTest.SETUP}"


@unittest.skipUnless(shutil.which("zsh"), "needs zsh")
class ZshTest(InShell, ProgramTest):
    SHELL = ("zsh", "-f")
    SETUP = (f"mkdir functions; cp {shlex.quote(str(SCRIPTS))}/wavetop.zsh functions/_wavetop; "
             "fpath+=($PWD/functions); bindkey -e; autoload compinit; compinit -u -D")


@unittest.skipUnless(shutil.which("fish"), "needs fish")
class FishTest(InShell, ProgramTest):
    SHELL = ("fish", "--no-config", "--private")
    SETUP = f"source {shlex.quote(str(SCRIPTS))}/wavetop.fish"
