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

    def test_a_hang_at_the_end_of_a_month_reads_as_on_any_other_night(self):
        messages = ("ring gfx_0.0.0 timeout, signaled seq=7, emitted seq=9", "GPU reset begin!",
                    "GPU reset(1) succeeded!")

        def explain(form, eve, morning, order):
            times = (form.format(eve, "23:59:58"), form.format(eve, "23:59:59"), form.format(morning, "00:00:01"))
            lines = [f"{time} amdgpu 0000:03:00.0: amdgpu: {text}\n" for time, text in zip(times, messages)]
            return self.decode("".join(lines[::order])).stdout.replace(eve, "EVE").replace(morning, "MORNING")

        for form, usual, nights in (
                ("{} {} pc kernel:", ("Mar 14", "Mar 15"), (("Feb 28", "Mar 01"), ("Dez 31", "Jan 01"))),
                ("{}T{}+02:00 pc kernel:", ("2026-04-14", "2026-04-15"), (("2026-04-30", "2026-05-01"),)),
                ("[{} {} 2026]", ("Tue Apr 14", "Wed Apr 15"), (("Thu Apr 30", "Fri May  1"),))):
            for night in nights:
                for order in (1, -1):
                    with self.subTest(night, order=order):
                        self.assertEqual(explain(form, *night, order), explain(form, *usual, order))
        self.assertNotEqual(explain("{} {} pc kernel:", "Jan 31", "Feb 02", 1),
                            explain("{} {} pc kernel:", "Jan 14", "Jan 15", 1))

    def test_a_program_that_quotes_the_kernel_is_no_event_but_mesas_own_words_are(self):
        def explain(line):
            return self.decode(f"{LOG}{line}\n").stdout

        for line in ("Aug 08 03:49:55 pc sudo[812]: me : COMMAND=/usr/bin/grep GPU reset begin! kern.log",
                     "Aug  8 03:49:55 pc me: waiting for GPU reset begin!",
                     "2026-08-08T03:49:55+02:00 pc bot[7]: saw amdgpu 0000:03:00.0: amdgpu: device lost from bus!",
                     "[ 9999.000000] pc sh[7]: GPU reset begin!", '$ dmesg | grep "GPU reset begin!"'):
            self.assertEqual(explain(line), explain(""), line)
        for line in ("Aug 08 03:49:55 pc steam[9]: radv: GPUVM fault detected at address 0x7000.",
                     "Aug 08 03:49:55 pc game[9]: amdgpu: The CS has been cancelled because the context is lost.",
                     "Aug 08 03:49:55 amdgpu 0000:03:00.0: GPU reset begin!", "GPU reset begin!"):
            self.assertNotEqual(explain(line), explain(""), line)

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
