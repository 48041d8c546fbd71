"""The built program on a terminal: tmux for what is on the screen, a bare pseudo-terminal for the bytes and modes."""
import fcntl
import os
import re
import resource
import select
import shlex
import signal
import struct
import subprocess
import termios
from pathlib import Path

from support import PATIENCE_S, WAVETOP, ProgramTest, parse_log

# From xterm's control sequences.
ENTER_SCREEN, LEAVE_SCREEN, HIDE_CURSOR, SHOW_CURSOR = b"\033[?1049h", b"\033[?1049l", b"\033[?25l", b"\033[?25h"
MOUSE_ON, MOUSE_OFF = b"\033[?1000h", b"\033[?1000l"
COLOUR = re.compile(rb"\033\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]")
BACKGROUND = re.compile(rb"\033\[(?:4[0-8]|10[0-7])[;m]")
LOG = "mono_s,interval_s,gpu,state,gpu.busy_pct,power.gpu_w,event\n" + "".join(
    f"{second},1,0000:03:00.0,active,{second % 7},{{power}},{'marker: here' * (second == 500)}\n"
    for second in range(1, 601))


class BytesTest(ProgramTest):
    def start(self, *args, env=None, session=True):
        self.master, self.slave = os.openpty()
        self.addCleanup(os.close, self.slave)
        self.terminal = open(self.master, "r+b", buffering=0)
        self.addCleanup(self.terminal.close)
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        self.modes, self.output = termios.tcgetattr(self.slave), b""

        def detach():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTSTP):
                signal.signal(number, signal.SIG_DFL)
            if session:
                os.setsid()
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            else:  # A group whose parent is in its session can be stopped, as a shell's job can.
                os.setpgrp()

        self.env.pop("NO_COLOR", None)
        self.program = subprocess.Popen([WAVETOP, *args], stdin=self.slave, stdout=self.slave, stderr=self.slave,
                                        cwd=self.folder, preexec_fn=detach,
                                        env=self.env | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | (env or {}))
        self.addCleanup(self.program.wait)
        self.addCleanup(self.program.kill)

    def drain(self):
        while select.select([self.master], [], [], 0)[0]:
            self.output += os.read(self.master, 65536)
        return self.output

    def see(self, text):
        self.wait_until(lambda: text in self.drain(), text)

    def end(self):
        self.wait_until(lambda: self.drain() is None or self.program.poll() is not None, "the end")
        self.drain()
        return self.program.returncode

    def assert_restored(self):
        self.assertEqual(termios.tcgetattr(self.slave), self.modes)
        self.assertGreater(self.drain().rfind(LEAVE_SCREEN), self.output.rfind(ENTER_SCREEN))
        self.assertGreater(self.output.rfind(SHOW_CURSOR), self.output.rfind(HIDE_CURSOR))
        self.assertGreater(self.output.rfind(MOUSE_OFF), self.output.rfind(MOUSE_ON))

    def test_the_terminal_is_restored_after_a_key_that_ends_the_program(self):
        for key in (b"q", b"\033[21~", b"\033[<0;78;24M\033[<0;78;24m", b"\003", b"\034"):
            with self.subTest(key=key):
                self.start("--demo")
                self.see(b"MHz")
                self.assertNotEqual(termios.tcgetattr(self.slave), self.modes)
                self.terminal.write(key)
                self.assertEqual(self.end(), -signal.SIGQUIT if key == b"\034" else 0)
                self.assert_restored()

    def test_the_terminal_is_restored_after_a_signal_or_a_crash(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGUSR2):
            with self.subTest(signal=number):
                self.start("--demo")
                self.see(b"MHz")
                self.program.send_signal(number)
                self.assertEqual(self.end() == 0, number in (signal.SIGTERM, signal.SIGHUP))
                self.assert_restored()

    def test_ctrl_z_gives_the_terminal_back_until_the_program_continues(self):
        self.start("--demo", session=False)
        for _ in range(2):
            self.see(b"SIMULATED")
            self.program.send_signal(signal.SIGTSTP)
            stat = Path(f"/proc/{self.program.pid}/stat")
            self.wait_until(lambda: self.drain() and stat.read_text().split()[2] == "T", "the stop")
            self.assert_restored()
            self.output = b""
            self.program.send_signal(signal.SIGCONT)
            self.see(ENTER_SCREEN)
            self.see(MOUSE_ON)
        self.terminal.write(b"q")
        self.assertEqual(self.end(), 0)
        self.assert_restored()

    def test_a_hang_up_ends_the_program_and_completes_its_recording(self):
        self.start("--demo", "-i", "100ms")
        self.see(b"MHz")
        self.terminal.write(b"r")
        self.see(b"Recording to")
        self.terminal.close()
        self.assertEqual(self.program.wait(PATIENCE_S), 0)
        log, = self.folder.glob("*.csv")
        self.assertTrue(log.read_text().endswith("\n"))
        self.assertTrue(parse_log(log.read_text())[-1]["gpu"].startswith("sim:"))

    def test_a_recording_has_the_bits_that_the_overview_does_not_sample(self):
        self.start("--demo=capped", "-i", "100ms")
        self.see(b"MHz")
        self.terminal.write(b"r")
        self.see(b"Recording to")
        log, = self.folder.glob("*.csv")
        self.wait_until(lambda: self.drain() and log.read_text().count("\n") > 10, "ten rows")
        self.terminal.write(b"q")
        self.assertEqual(self.end(), 0)
        self.assertEqual(parse_log(log.read_text())[0]["grbm_status_se0.ta_busy_pct"], "")
        sampled = [row for row in parse_log(log.read_text())[2:] if row["gpu.busy_pct"]]
        self.assertEqual({bool(row["grbm_status_se0.ta_busy_pct"]) for row in sampled}, {True})

    def test_a_recording_that_cannot_start_is_said_and_the_screen_goes_on(self):
        self.folder = self.folder / "gone"
        self.folder.mkdir()
        self.start("--demo")
        self.see(b"MHz")
        self.folder.rmdir()
        self.terminal.write(b"r")
        self.see(b"wavetop-")
        self.terminal.write(b"q")
        self.assertEqual(self.end(), 0)
        self.assertNotIn(b"Recording to", self.output)

    def test_colour_follows_no_color_and_the_background_is_never_painted(self):
        for env, coloured in (({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "xterm"}, True)):
            with self.subTest(env=env):
                self.start("--demo", env=env)
                self.see(b"MHz")
                self.assertEqual(bool(COLOUR.search(self.output)), coloured)
                self.assertIsNone(BACKGROUND.search(self.output))

    def test_the_c_locale_and_a_vt100_get_only_ascii(self):
        for env in ({"LC_ALL": "C"}, {"TERM": "vt100"}):
            with self.subTest(env=env):
                self.start("--demo", env=env)
                self.see(b"MHz")
                self.see(b"###")
                self.assertTrue(self.output.isascii())

    def test_a_key_that_terminfo_lacks_is_understood_or_ignored_but_never_typed(self):
        self.start("--demo", env={"TERM": "vt100"})
        self.see(b"MHz")
        self.terminal.write(b"\033[4~\033[15~\033[1;5q\0333\033[4~\033[1~\033[B")
        self.see(b"energy.gpu_j")
        self.assertIsNone(self.program.poll())

    def test_a_click_opens_a_tab_in_either_form_of_report_and_other_reports_do_nothing(self):
        ignored = b"\033[<2;78;24M\033[<2;78;24m\033[<0;999;999m\033[<0;0;0m\033[<m\033[M\"qq\033[M#qq"
        for term, click in (("xterm-256color", b"\033[<0;13;2M\033[<0;13;2m"), ("screen", b"\033[M -\"\033[M#-\"")):
            with self.subTest(term=term):
                self.start("--demo", env={"TERM": term})
                self.see(b"MHz")
                self.terminal.write(ignored + click)
                self.see(b"[Blocks]")
                self.assertIsNone(self.program.poll())

    def test_a_terminal_without_a_mouse_is_not_asked_for_one(self):
        self.start("--demo", env={"TERM": "vt100"})
        self.see(b"MHz")
        self.assertNotIn(MOUSE_ON, self.output)

    def test_only_the_cells_that_changed_are_sent(self):
        self.start("--demo", "-i", "1h")
        self.see(b"MHz")
        self.terminal.write(b"!m")
        self.see(b"marker")
        self.output = b""
        self.terminal.write(b" ")
        self.see(b"PAUSED")
        self.assertNotIn(b"Radeon", self.drain())
        self.assertNotIn(b"MHz", self.output)

    def test_a_terminal_that_is_unknown_or_too_simple_is_refused_by_name(self):
        for name in ("no-such-terminal", "dumb", ""):
            with self.subTest(name=name):
                self.start("--demo", env={"TERM": name})
                self.assertEqual(self.end(), 1)
                self.assertRegex(self.output.decode(), f"^wavetop: TERM.*{name}.*\r\n$")

    def test_without_a_terminal_the_message_names_what_to_use_instead(self):
        (self.folder / "a.csv").write_text(LOG.format(power=1))
        for args in (["--demo"], ["replay", "a.csv"]):
            done = self.wavetop(*args, status=1)
            self.assertRegex(done.stderr, "not a terminal.*wavetop log")
            self.assertEqual(done.stdout, "")

    def test_or_demo_opens_the_real_card_and_the_demo_only_if_there_is_none(self):
        for cards in (["navi21:full"], []):
            with self.subTest(cards=cards):
                self.start("top", "--or-demo", env=self.machine(*cards).env)
                self.see(b"MHz")
                self.assertEqual(b"SIMULATED" in self.output, not cards)
                self.assertEqual(b"no AMD GPU" in self.output.partition(ENTER_SCREEN)[2], not cards)

    def test_without_a_gpu_the_message_names_the_demo(self):
        self.start(env=self.machine().env)
        self.assertEqual(self.end(), 1)
        self.assertRegex(self.output.decode(), "^wavetop: .*--demo")

    def test_replay_refuses_a_pipe_and_a_missing_log_by_name(self):
        os.mkfifo(self.folder / "pipe")
        self.assertIn("save the log to a file", self.wavetop("replay", "pipe", status=1).stderr)
        self.assertIn("none.csv", self.wavetop("replay", "none.csv", status=1).stderr)


class ScreenTest(ProgramTest):
    def tmux(self, *words):
        return subprocess.run(["tmux", "-u", "-S", self.folder / "tmux", "-f", "/dev/null", *map(str, words)],
                              env=self.env | {"LC_ALL": "C.UTF-8"}, capture_output=True, text=True, check=True).stdout

    def start(self, *args, times=1):
        # wavetop saves its files on the server's SIGHUP, so the directory must outlast every holder of this pipe.
        os.mkfifo(self.folder / "running")
        running = os.open(self.folder / "running", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, running)
        script = "exec 9>running; " + f"{shlex.join([WAVETOP, *args])}; " * times + "echo ended=$?; read line"
        self.tmux("new-session", "-d", "-c", self.folder, "-x", 80, "-y", 24, "sh", "-c", script)
        self.addCleanup(select.select, [running], [], [], PATIENCE_S)
        self.addCleanup(self.tmux, "kill-server")

    def see(self, *words, after=()):
        if after:
            self.tmux("send-keys", *after)
        return self.wait_until(
            lambda: all(map((screen := self.tmux("capture-pane", "-p")).__contains__, words)) and screen, words)

    def test_keys_reach_every_screen_and_the_help(self):
        self.start("--top", "--demo")
        self.see("SIMULATED", "LIVE", "MHz", "skyforge")
        self.see("GRBM", after=["2"])
        self.see("DPM levels", after=["3"])
        self.see("/usr/bin/gnome-shell", after=["4", "/", "gnomx", "BSpace", "e", "Enter", "Enter"])
        self.see("On every screen", after=["F1"])
        self.see("ended=0", after=["q"])

    def test_the_profile_screen_leads_from_a_shader_to_its_instructions_and_saves(self):
        self.start("--demo=compute")
        self.see("MHz")
        self.see("Instructions, hottest first", "#1+0x20", "vector memory", after=["9"])
        self.see("Shaders, hottest first", "compute shader at 8@", after=["v"])
        self.see("in order", after=["Enter"])
        self.see("Shaders, hottest first", after=["Escape"])
        self.see("Saved in", after=["S", "Enter"])
        self.assertIn("SIMULATED;VMID 8;", (self.folder / "profile.folded").read_text())
        self.see("Sampling waves", after=["t", "10m", "Enter"])
        self.see("ended=0", after=["q"])

    def test_several_cards_open_on_all_of_them(self):
        self.start("--demo=multi")
        self.see("[GPUs]", "VERDICT", "PID  GPU  COMMAND", "°C")

    def test_the_layout_follows_a_resize(self):
        self.start("--demo")
        self.see("MHz")
        for width, height in ((200, 60), (2, 2), (40, 12), (80, 24)):
            self.tmux("resize-window", "-x", width, "-y", height)
            self.wait_until(lambda: width < 40 or re.fullmatch(
                f"(?s).*\n[^\n]{{{width - 6}}}q Quit\n", self.tmux("capture-pane", "-p")), f"{width} columns")

    def test_the_waves_screen_leads_from_groups_to_gprs_and_halts_only_when_confirmed(self):
        self.start("--demo=hang")
        self.see("MHz")
        self.see("SIMULATED", "waiting for vector memory", "=> 0x", after=["w"])
        self.see("[y/N]", after=["H"])
        self.assertNotIn("halted", self.see("SLOT", "running", after=["n", "Enter"]))
        self.see("halted for", "Groups", after=["H", "y"])
        self.assertRegex(self.see(" s0 ", after=["Enter", "Enter", "v", "End"]), r" s0 +[0-9a-f]{8} ")
        self.see("No wave matches", after=["Escape", "/", "vmid=15", "Enter"])
        self.tmux("resize-window", "-x", 40, "-y", 12)
        self.see("WAVES  WAITING FOR", "vector memory  s_waitcnt", after=["Escape"])

    def test_the_screen_records_a_hang_and_captures_on_a_key(self):
        self.start("--demo=hang", "--on-hang", "hangs")
        self.see("! hang")
        self.see("Saved in hangs/capture-", after=["C"])
        self.see("saved a hang in hangs/hang-", "saved a capture in hangs/capture-", after=["q"])
        # The demo hangs again and again.
        self.assertEqual({hang["sign"] for hang in self.wavetop_json("decode", "hangs")["hangs"]},
                         {"request", "fences"})

    def test_the_registers_screen_searches_reads_and_decodes(self):
        self.start("--demo=hang")
        self.see("MHz")
        self.see("CP_CPC_STATUS", after=["8"])
        self.see("1 of 1 ", "CMDFIFO_AVAIL", after=["/", "grbm_statu[s]", "Enter"])
        self.assertRegex(self.see("  live", "31 GUI_ACTIVE", after=["Enter", "End"]), r"GUI_ACTIVE +1\n")
        self.tmux("resize-window", "-x", 40, "-y", 12)
        self.assertRegex(self.see("0x00000008  as typed", after=["v", "8", "Enter"]), r"3:0 ME0PIPE0\S+ +8\n")

    def test_layout_choices_last_until_the_next_run(self):
        self.start("--demo", times=2)
        self.see("MHz")
        self.see("Power, W", "PAUSED", after=["3", "g", "1", "Space"])
        self.see("Power, W", "LIVE", after=["q"])

    def test_a_broken_settings_file_is_named_and_survived(self):
        (self.folder / "config/wavetop").mkdir(parents=True)
        (self.folder / "config/wavetop/screen.json").write_bytes(b"\033[2J\xff{")
        self.start("--demo")
        self.see("MHz", "screen.json")

    def test_replay_jumps_to_a_slow_frame(self):
        (self.folder / "mango.csv").write_text("fps,frametime,gpu_load,elapsed\n" + "".join(
            f"{1000 / ms},{ms},90,{(10 * frame + 120 * (frame >= 9000)) * 10**6}\n"
            for frame in range(1, 10000) for ms in [130 if frame == 9000 else 10]))
        self.start("replay", "mango.csv")
        self.see("REPLAY")
        self.see("PAUSED", "01:30", "Slow frame: 130 ms", after=["n"])

    def test_replay_jumps_to_an_event_and_compares_two_logs(self):
        for name, power in (("a.csv", 100), ("b.csv", 120)):
            (self.folder / name).write_text(LOG.format(power=power))
        self.start("replay", "a.csv", "--vs", "b.csv")
        self.see("REPLAY", "power.gpu_w", "+20.0 W")
        self.assertNotIn("SIMULATED", self.see("08:20 / 10:00", "marker: here", after=["1", "n"]))
        self.see("ended=0", after=["q"])
