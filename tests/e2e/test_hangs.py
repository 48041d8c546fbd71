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
        done = self.wavetop("log", "--demo", "--on-hang", "file/hangs", status=1)
        self.assertIn("file/hangs", done.stderr)
        self.assertEqual(done.stdout, "")
