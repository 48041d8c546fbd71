"""The command line takes what people type, or says what to type."""
from support import ProgramTest, parse_log

ONE_ROW = ("-i", "20ms", "--count", "1")
# The cards of --demo=multi.
SLOTS = ["sim:0000:03:00.0", "sim:0000:04:00.0", "sim:0000:05:00.0", "sim:0000:06:00.0"]


class OrderTest(ProgramTest):
    def test_options_may_stand_before_the_command(self):
        self.assertIn("GUI_ACTIVE", self.wavetop("--demo=hang", "reg", "read", "GRBM_STATUS").stdout)
        rows = parse_log(self.wavetop("-d", "1", "--demo=multi", *ONE_ROW, "log").stdout)
        self.assertEqual([row["gpu"] for row in rows], SLOTS[1:2])

    def test_a_value_or_a_recorded_command_is_not_taken_for_the_command(self):
        self.wavetop("--demo", "-o", "info", "log", "--", "sh", "-c", "exit 7", "--waves", status=7)
        self.assertTrue((self.folder / "info").exists())
        self.assertIn("waves", self.wavetop_json("--demo=hang", "--waves", "none"))

    def test_a_demo_may_be_named_after_a_space(self):
        for words in (("--demo", "compute", "info"), ("info", "--demo", "compute")):
            self.assertIn("MI210", self.wavetop_json(*words, "-i", "20ms")["gpus"][0]["name"])
        self.assertIn("MI210", self.wavetop("log", "--demo", "compute", "--", "true").stderr)
        self.assertIn("terminal", self.wavetop("--demo", "compute", status=1).stderr)

    def test_an_operand_that_is_needed_is_not_taken_for_a_demo(self):
        self.assertIn("no field", self.wavetop("get", "--demo", "idle", status=2).stderr)

    def test_a_slip_gets_its_cure(self):
        for words, cure in (("--demo lgo", "did you mean `log`"), ("--demo gaming", "--demo=gaming"),
                            ("log --demo --hud fps -- true", "--hud=fps"), ("-i 1s report x", "-i: no such option")):
            with self.subTest(words):
                self.assertIn(cure, self.wavetop(*words.split(), status=2).stderr)


class CardListTest(ProgramTest):
    def test_a_list_or_repeats_choose_each_card_once(self):
        for words in ("-d 0,2", "-d 2 -d 0", "-d 05:00.0,0 --device=2"):
            with self.subTest(words):
                rows = parse_log(self.wavetop("log", "--demo=multi", *ONE_ROW, *words.split()).stdout)
                self.assertEqual([row["gpu"] for row in rows], [SLOTS[0], SLOTS[2]])
        gpus = self.wavetop_json("info", "--demo=multi", "-d1,3")["gpus"]
        self.assertEqual([gpu["gpu"] for gpu in gpus], SLOTS[1::2])

    def test_a_list_chooses_among_the_cards_of_a_log(self):
        self.wavetop("log", "--demo=multi", "-d", "all", *ONE_ROW, "-o", "all.csv")
        report = self.wavetop("report", "all.csv", "-d", "1", "-d", "3").stdout
        self.assertEqual([slot for slot in SLOTS if slot in report], SLOTS[1::2])

    def test_a_bad_list_is_refused(self):
        for words, status, cause in (("log -d 0,9", 1, "9: no such AMD GPU"), ("log -d 0,,1", 2, "a card is missing"),
                                     ("ring -d 0 -d 1", 1, "-d 0,1: `ring` works on one card"),
                                     ("log -d 0" + ",0" * 600, 2, "too long")):
            self.assertIn(cause, self.wavetop("--demo=multi", *words.split(), status=status).stderr)


class FeedbackTest(ProgramTest):
    def test_a_log_to_a_file_says_when_it_starts_and_what_it_saw(self):
        done = self.wavetop("log", "--demo", "-i", "100ms", "--duration", "300ms", "-o", "night.csv")
        self.assertRegex(done.stderr, r"(?s)^wavetop: logging SIMULATED data to night.csv for 300 ms.*"
                                      r"GPU busy .*the log is night.csv\n$")
        self.assertNotIn("Command's", done.stderr)
        self.assertEqual(done.stdout, "")
        self.assertNotIn("logging", self.wavetop("log", "--demo", "-o", "night.csv", status=1).stderr)

    def test_exporting_one_card_of_several_says_so(self):
        said = self.wavetop("log", "--demo=multi", *ONE_ROW, "--prometheus", "gpu.prom").stderr
        self.assertRegex(said, "exporting only GPU 0 .* one of 4")

    def test_an_absolute_limit_is_not_turned_into_a_change(self):
        for rule, wrong in (("frame.rate_fps<60", "<-60"), ("temp.junction_c>100", ">+100")):
            said = self.wavetop("compare", "a", "b", "--fail-if", rule, status=2).stderr
            self.assertIn("absolute limit", said)
            self.assertNotIn(wrong, said)


class SearchTest(ProgramTest):
    def found(self, word):
        return [metric["key"] for metric in self.wavetop_json("metrics", word)["metrics"]]

    def test_metrics_are_found_by_the_words_people_use(self):
        self.assertEqual(self.found("Hotspot")[0], "temp.junction_c")
        self.assertIn("frame.rate_fps", self.found("fps"))
        self.assertLessEqual(set(self.found("temp.*_c")), set(self.found("temperature")))
        self.assertIn("no such metric", self.wavetop("metrics", "banana", status=1).stderr)

    def test_a_group_stands_for_its_metrics(self):
        row, = parse_log(self.wavetop("log", "--demo", *ONE_ROW, "--metrics", "temp").stdout)
        self.assertEqual({key.split(".")[0] for key in row if "." in key}, {"temp"})

    def test_a_wrong_key_leads_to_the_one_with_that_name(self):
        for typed, meant in (("hotspot", "temp.junction_c"), ("temp.hotspot_c", "temp.junction_c"),
                             ("busy", "gpu.busy_pct"), ("temp.junction", "temp.junction_c"),
                             ("vram", "mem.vram_used_mib"), ("power.gpu_watts", "power.gpu_w")):
            with self.subTest(typed):
                self.assertIn(f"did you mean {meant}?", self.wavetop("get", f"{{{typed}}}", status=2).stderr)
        self.assertIn("temp.junction_c?", self.wavetop("log", "--demo", "--metrics", "hotspot", status=2).stderr)
