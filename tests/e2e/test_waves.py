"""`waves` and `resume`, live and on files."""
import json
import os
import pty
import subprocess

from support import FIXTURES, PATIENCE_S, WAVETOP, ProgramTest

UMR_TEXT = FIXTURES / "waves/umr-gfx1030.txt"
CAPTURE_1 = FIXTURES / "waves/capture-1.json"


class LiveWavesTest(ProgramTest):
    def test_a_guarded_halt_gives_gprs_and_leaves_nothing_halted(self):
        machine = self.machine("renoir:hang")
        capture = self.wavetop_json("waves", "--halt", env=machine.env)
        self.assertFalse(capture["simulated"])
        self.assertEqual(capture["groups"][0]["waiting_for"], "vector memory")
        self.assertTrue(capture["waves"][0]["halted"] and capture["halt_s"] > 0)
        self.assertEqual(machine.audit()["cards"][0]["halted_waves"], 0)

    def test_umrs_command_line_gives_the_summary_first_then_fields_and_whole_programs(self):
        env = self.machine("renoir:hang").env
        text = self.wavetop("-O", "bits,halt_waves,full_shader", "--waves", "gfx", env=env).stdout
        self.assertRegex(text.splitlines()[0], r"waves are at s_waitcnt vmcnt\(0\), waiting for vector memory")
        for part in ("VGPR_SIZE=", "HALT=1", "s_endpgm", "the whole program is under group 1", "Waves on each CU"):
            self.assertIn(part, text)

    def test_the_summary_is_short_and_names_the_process_the_shader_and_the_code(self):
        text = self.wavetop("waves", "--demo=hang", "--halt", "--summary").stdout
        self.assertLess(len(text.splitlines()), 50)
        for part in ("pid 41870 (VMID 3)", "and run again", "DRAW_INDEX_AUTO", "=> 0x"):
            self.assertIn(part, text)

    def test_a_terminal_gets_the_summary_last(self):
        ours, theirs = pty.openpty()
        command = [WAVETOP, "waves", "--demo=hang"]
        with subprocess.Popen(command, stdout=theirs, env=self.env), open(ours, "rb", 0) as screen:
            os.close(theirs)
            text = b""
            while b"adds each wave" not in text:
                text += screen.read(4096)
        self.assertTrue(any(b"waves are at s_waitcnt" in line for line in text.splitlines()[-12:]))

    def test_a_capture_keeps_its_processes_and_queues(self):
        live = self.wavetop("waves", "uq", "--demo=compute", "--json").stdout
        saved = json.loads(subprocess.run([WAVETOP, "waves", "--from", "-", "--json"], input=live, text=True,
                                          capture_output=True, env=self.env, check=True).stdout)
        self.assertEqual((saved["groups"][0]["process"], saved["queues"][0]["pid"]), ("python3", 41870))
        self.assertEqual(saved["queues"], json.loads(live)["queues"])

    def test_a_reader_that_goes_away_ends_it_quietly(self):
        with subprocess.Popen([WAVETOP, "waves", "--demo=hang", "--halt"], stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True, env=self.env) as program:
            program.stdout.readline()
            self.assertIn("SIMULATED", program.stdout.readline())
            program.stdout.close()
            program.wait(PATIENCE_S)
            self.assertNotIn("cannot write", program.stderr.read())

    def test_without_llvm_code_is_in_words_with_a_hint(self):
        done = self.wavetop("waves", "--demo=hang", env={"WAVETOP_LLVM": "/no/such/library"})
        self.assertIn("WAVETOP_LLVM", done.stderr)
        self.assertRegex(done.stdout, r"vector memory +word 0xbf8903f7")

    def test_refusals_say_what_to_do(self):
        for command in ("waves", "resume"):
            env = self.machine("renoir:hang", root=False).env
            self.assertIn("sudo", self.wavetop(command, env=env, status=1).stderr)
        self.assertIn("no ring nonsense", self.wavetop("waves", "nonsense", "--demo", status=1).stderr)
        for words in (["--access", "mmio"], ["--regs", "scalar,"], ["-O", "bit"], ["--from", "x", "--halt"],
                      ["--gfx", "gfx900"], ["--json", "--tui"]):
            self.wavetop("waves", *words, status=2)

    def test_no_wave_is_halted_for_a_screen_or_a_file_that_cannot_be_had(self):
        for words, cause in ((["--tui"], "not a terminal"), (["--save", "absent/w.json"], "absent/w.json")):
            machine = self.machine("renoir:hang")
            self.assertIn(cause, self.wavetop("waves", "--halt", *words, env=machine.env, status=1).stderr)
            self.assertEqual(machine.audit()["cards"][0]["writes"], 0)

    def test_resume_says_what_it_did(self):
        self.assertIn("resume", self.wavetop("resume", env=self.machine("renoir:hang").env).stderr)

    def test_a_saved_capture_is_what_was_seen_and_replaces_nothing(self):
        live = self.wavetop_json("waves", "--halt", "--save", "saved", env=self.machine("renoir:hang").env)
        self.assertEqual(self.wavetop_json("waves", "--from", "saved"), live)
        self.assertEqual(self.wavetop_json("decode", "saved"), live)
        self.assertIn("--force", self.wavetop("waves", "--demo", "--save", "saved", status=1).stderr)
        self.assertEqual(json.loads((self.folder / "saved").read_text()), live)


class SavedWavesTest(ProgramTest):
    def refusal(self, text):
        (self.folder / "file").write_text(text)
        return self.wavetop("waves", "--from", "file", status=1).stderr

    def test_a_capture_of_version_1_opens(self):
        capture = self.wavetop_json("waves", "--from", CAPTURE_1)
        self.assertEqual([(group["count"], group["pc"]) for group in capture["groups"]],
                         [(2, "0x800100002008"), (1, "0x800100002010")])
        wave = capture["waves"][0]
        self.assertEqual((wave["slot"], wave["vmid"], wave["instruction"], wave["sgprs"][5], wave["vgprs"][1][31]),
                         ("se0.sa1.wgp1.simd2.wave1", 4, "s_waitcnt vmcnt(0)", "0x15", "0x11f"))

    def test_text_marks_the_pc_inactive_lanes_and_what_is_unknown(self):
        text = self.wavetop("decode", UMR_TEXT).stdout
        self.assertRegex(text, r"=> 0x800100002008 +bf8c3f70 +s_waitcnt")
        self.assertRegex(text, r"v1\[8\] +00000108 ")
        self.assertRegex(text, r"v1\[16\] +\(00000110\)")
        self.assertRegex(text, r"s8 +\? +\?")
        self.assertIn("memory violation (DX10_CLAMP", text)

    def test_regs_picks_groups(self):
        for groups, want in (("scalar", "s"), ("vector", "v"), ("system", "tr"), ("general", "sv"),
                             ("scalar,system", "str")):
            text = self.wavetop("waves", "--from", UMR_TEXT, "--regs", groups).stdout
            marks = {"s": "  s0 ", "v": "  v0[0]", "t": "  ttmp0", "r": "SQ_WAVE_MODE"}
            self.assertEqual("".join(key for key, mark in marks.items() if mark in text), want)

    def test_files_as_windows_saves_them_read_alike(self):
        for source in (UMR_TEXT, CAPTURE_1):
            (self.folder / "file").write_bytes(source.read_text().replace("\n", "\r\n").encode("utf-16"))
            self.assertEqual(self.wavetop_json("waves", "--from", "file"), self.wavetop_json("waves", "--from", source))

    def test_a_capture_opens_from_a_bug_report_and_with_numbers_that_a_tool_rewrote(self):
        text = CAPTURE_1.read_text()
        for changed in (f"wavetop: a note\nIt hung {{twice}}:\n```json\n{text}\n```\nThanks.\n",
                        json.dumps(json.loads(text, parse_int=float))):
            (self.folder / "file").write_text(changed)
            self.assertEqual(self.wavetop_json("decode", "file"), self.wavetop_json("decode", CAPTURE_1))

    def test_a_summary_alone_counts_the_groups_past_20_and_promises_no_more(self):
        capture = json.loads(CAPTURE_1.read_text())
        wave = capture["waves"][1]
        waves = [wave | {"slot": f"se0.sa0.wgp{index // 16}.simd0.wave{index % 16}", "pc": hex(4 * index),
                         "registers": wave["registers"] | {"SQ_WAVE_PC_LO": hex(4 * index), "SQ_WAVE_PC_HI": "0x0"}}
                 for index in range(25)]
        (self.folder / "file").write_text(json.dumps(capture | {"waves": waves, "wave_count": 25}))
        text = self.wavetop("waves", "--from", "file", "--save", "copy").stdout
        self.assertIn("5  in 5 more groups", text)
        self.assertNotIn("below", text)

    def test_a_cut_capture_shows_its_whole_waves_and_says_so(self):
        (self.folder / "cut").write_text(CAPTURE_1.read_text()[:-200])
        done = self.wavetop("waves", "--from", "cut")
        self.assertIn("2 of its 3 waves", done.stderr)
        self.assertRegex(done.stdout, "^Capture cut short: only 2 of 3 waves are left. The 2 waves found are at ")

    def test_foreign_files_are_refused_with_the_reason(self):
        capture = json.loads(CAPTURE_1.read_text())
        self.assertIn("version 2", self.refusal(json.dumps(capture | {"version": 2})))
        self.assertIn("gfx9999", self.refusal(json.dumps(capture | {"gfx": "gfx9999"})))
        self.assertIn("not a capture", self.refusal('{"version": 1, "gpus": []}'))
        self.assertIn("one capture", self.refusal(json.dumps(capture) * 2))
        self.assertIn("no waves", self.refusal("time,gpu\n"))
        self.assertIn("empty", self.refusal(""))

    def test_a_captures_text_cannot_drive_the_terminal(self):
        capture = json.loads(CAPTURE_1.read_text())
        hostile = "\x1b]0;x\x07"
        capture |= {"gpu": hostile, "name": hostile, "time": hostile, "notes": [hostile]}
        capture["code"][0]["lines"][1]["instruction"] = hostile
        (self.folder / "file").write_text(json.dumps(capture))
        done = self.wavetop("waves", "--from", "file")
        self.assertIn("?]0;x?", done.stdout)
        self.assertNotIn("\x1b", done.stdout + done.stderr)
