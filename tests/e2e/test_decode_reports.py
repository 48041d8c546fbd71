"""`wavetop decode` on kernel logs and devcoredumps: what it prints."""
from support import FIXTURES, ProgramTest

LOG = (FIXTURES / "kernel-log.txt").read_text()
DUMP = (FIXTURES / "devcoredump-7.3.txt").read_text()


class ReportTest(ProgramTest):
    def decode(self, text, *options, **keys):
        (self.folder / "saved").write_text(text)
        return self.wavetop("decode", "saved", *options, **keys)

    def test_the_cause_comes_first(self):
        self.assertRegex(self.decode(LOG).stdout, "^The GPU had a page fault at 0x800104a00000")
        self.assertRegex(self.decode(DUMP).stdout, r"^A job of game \(pid 70\) .* page fault at 0x12345000")

    def test_a_fault_in_another_vmid_is_ruled_out(self):
        self.assertNotIn("0x12345000", self.decode(DUMP.replace("vmid: 5", "vmid: 6")).stdout)

    def test_a_fault_in_another_hub_is_not_taken_for_the_cause(self):
        self.assertNotIn("probably after", self.decode(DUMP.replace("[gfxhub]", "[mmhub]")).stdout)

    def test_all_ones_in_a_dump_are_not_believed(self):
        text = self.decode(DUMP.replace("0x501030", "0xffffffff").replace("0xa0403028", "0xffffffff")).stdout
        self.assertEqual(" ".join(text.split()).count("all ones"), 2)
        self.assertNotIn("not mapped", text)

    def test_a_shader_whose_top_bits_are_not_in_the_dump_says_so(self):
        self.assertIn("0x800000200000 (its top bits", self.decode(DUMP.replace("0x0000020d", "0x00000240")).stdout)

    def test_a_timeout_with_nothing_pending_names_no_job(self):
        self.assertNotRegex(self.decode(LOG.replace("seq=903", "seq=900")).stdout, "901|0 pending")

    def test_the_warnings_of_later_boots_do_not_hide_an_earlier_hang(self):
        boot = "Linux version 7.3.0\namdgpu 0000:03:00.0: [drm] REG_WAIT timeout 1us * 10 tries\n"
        text = self.decode(LOG + boot * 9 + LOG).stdout
        self.assertNotIn("only a warning", text)
        self.assertRegex(text, r"Line \d +The GPU had a page fault")

    def test_markdown_is_short_and_keeps_names_as_text(self):
        for text in (LOG.replace("My Game", "<b>[x](y)"), DUMP.replace("game", "<b>[x](y)")):
            summary = self.decode(text, "--markdown").stdout
            self.assertRegex(summary, r"^\*\*.*&lt;b&gt;\\\[x\\\]")
            self.assertNotIn("<b>", summary)
        self.assertLess(len(self.decode(LOG * 100, "--markdown").stdout.splitlines()), 60)
        self.assertIn("- Packet: DRAW_INDEX_AUTO", self.wavetop("decode", FIXTURES / "hang1", "--markdown").stdout)
        self.decode(LOG, "--markdown", "--json", status=2)

    def test_a_log_that_cannot_be_explained_says_how_to_get_a_better_one(self):
        self.assertIn("-b -1", self.decode("amdgpu 0000:03:00.0: SMU is resumed successfully!\n", status=1).stderr)
        self.assertIn("--file", self.decode("LPKSHHRH\1\0", status=1).stderr)
        with open(self.folder / "journal", "wb") as file:
            file.truncate(500 << 20)
        self.assertIn("journalctl -k", self.wavetop("decode", "journal", status=1).stderr)
