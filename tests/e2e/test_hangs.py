"""`decode` on what a hang leaves behind."""
import gzip
import shutil

from support import FIXTURES, ProgramTest

HANG_1 = FIXTURES / "hang1"


class HangTest(ProgramTest):
    def copy(self):
        return shutil.copytree(HANG_1, self.folder / "hangs/hang-1")

    def test_a_folder_of_format_1_says_what_was_stuck_where_and_whose(self):
        text = self.wavetop("decode", HANG_1).stdout
        for part in ("SIMULATED", "on ring gfx_0.0.0", "DRAW_INDEX_AUTO", "pixel shader at 3@0x80010012c100",
                     "s_waitcnt", "skyforge (pid 41870)", "reset the GPU", "devcoredump.txt is cut off at line"):
            self.assertIn(part, text)
        self.assertLess(len(text.splitlines()), 20)
        self.assertEqual(self.wavetop_json("report", HANG_1 / "samples.csv")["metrics"]["gpu.busy_pct"]["max"], 100)

    def test_a_folder_of_format_2_opens_with_the_cause_and_has_the_kernels_word_for_the_process(self):
        cause, details = self.wavetop("decode", FIXTURES / "hang2").stdout.split("\n\n")
        self.assertIn("SIMULATED: A job of skyforge hung on ring gfx_0.0.0", cause)
        self.assertIn("skyforge (pid 41870), reported by the kernel", details)

    def test_a_fault_is_the_cause_only_in_the_jobs_own_vmid(self):
        log = shutil.copytree(FIXTURES / "hang2", self.folder / "hang") / "kernel.txt"
        timeout = log.read_text()
        for vmid, blamed in ((3, True), (5, False)):
            log.write_text(f"amdgpu 0000:03:00.0: [gfxhub] page fault (src_id:0 ring:24 vmid:{vmid} pasid:32770)\n"
                           "amdgpu 0000:03:00.0:   in page starting at address 0x0000000012345000 from client 10\n"
                           + timeout)
            self.assertEqual("0x12345000" in self.wavetop_json("decode", "hang")["summary"], blamed)

    def test_capture_prints_a_new_folder_and_tells_a_stuck_job_from_a_running_one(self):
        for demo, words in (("hang", "made no progress"), ("compute", "waves were moving")):
            folder = self.wavetop("capture", "now", f"--demo={demo}").stdout.strip()
            hang = self.wavetop_json("decode", folder)
            self.assertIn(words, hang["summary"])
            self.assertEqual([hang["sign"], hang["pid"]], ["request", 41870])
            self.assertTrue(self.wavetop_json("report", f"{folder}/samples.csv")["rows"])
        self.assertEqual(len(list((self.folder / "now").iterdir())), 2)

    def test_capture_saves_every_card_unless_one_is_chosen(self):
        cards = len(self.wavetop_json("info", "--demo=multi")["gpus"])
        self.assertGreater(cards, 1)
        for options, count in (([], cards), (["-d", 1], 1)):
            self.assertEqual(len(set(self.wavetop("capture", "now", "--demo=multi", *options).stdout.split())), count)

    def test_the_parent_folder_gives_each_hang_or_says_that_there_was_none(self):
        (self.folder / "hangs").mkdir()
        self.assertIn("no hang", self.wavetop("decode", "hangs").stdout)
        self.copy()
        self.assertEqual([hang["outcome"] for hang in self.wavetop_json("decode", "hangs")["hangs"]], ["reset"])

    def test_a_torn_record_costs_only_its_own_part(self):
        record = self.copy() / "hang.json"
        record.write_bytes(record.read_bytes()[:100])
        text = self.wavetop("decode", "hangs").stdout
        for part in ("hang.json", "s_waitcnt", "skyforge", "SIMULATED"):
            self.assertIn(part, text)

    def test_a_capture_without_a_reset_is_not_passed_off_as_a_hang(self):
        record = self.copy() / "hang.json"
        self.assertNotIn("no hang", self.wavetop("decode", "hangs").stdout)
        record.write_text(record.read_text().replace('"outcome":"reset"', '"outcome":"undecided"'))
        self.assertIn("may not have been a hang", self.wavetop("decode", "hangs").stdout)

    def test_a_newer_format_is_refused(self):
        record = self.copy() / "hang.json"
        record.write_text(record.read_text().replace('"format":1', '"format":99'))
        self.assertIn("newer", self.wavetop("decode", record.parent, status=1).stderr)

    def test_a_kernel_log_saved_on_windows_reads_the_same_and_names_stay_text(self):
        text = (FIXTURES / "kernel-log.txt").read_text()
        want = self.wavetop("decode", FIXTURES / "kernel-log.txt").stdout
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"):
            saved = text.replace("\n", "\r\n").replace("My Game", "Café €").encode(encoding)
            for data in (saved, gzip.compress(saved)):
                (self.folder / "saved").write_bytes(data)
                self.assertEqual(self.wavetop("decode", "saved").stdout, want.replace("My Game", "Café €"), encoding)
        (self.folder / "saved").write_bytes(data[:-20])
        self.assertIn("cut short", self.wavetop("decode", "saved", status=1).stderr)
        (self.folder / "escape.txt").write_text(text.replace("My Game", "\033]0;x\a"))
        self.assertNotRegex(self.wavetop("decode", "escape.txt").stdout, "[\033\a]")

    def test_a_place_that_cannot_take_captures_is_refused_at_the_start(self):
        (self.folder / "file").touch()
        for command in (["log", "--on-hang"], ["capture"]):
            done = self.wavetop(*command, "file/hangs", "--demo", status=1)
            self.assertIn("file/hangs", done.stderr)
            self.assertEqual(done.stdout, "")
