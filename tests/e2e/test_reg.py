"""`wavetop reg` with no GPU. Masks and offsets are from the kernel's headers."""
from support import ProgramTest


class RegTest(ProgramTest):
    def test_decode_gives_each_field_of_the_named_generation(self):
        vega = self.wavetop_json("reg", "decode", "GRBM_STATUS", "0x80200008", "--gfx", "gfx900")
        navi = self.wavetop_json("reg", "decode", "mmGRBM_STATUS", 0x80200008, "--gfx", "Navi21")
        self.assertEqual((vega["name"], vega["value"], vega["offset"]), ("GRBM_STATUS", "0x80200008", "0x2004"))
        self.assertEqual({name: value for name, value in vega["fields"].items() if value},
                         {"GUI_ACTIVE": 1, "WD_BUSY": 1, "ME0PIPE0_CMDFIFO_AVAIL": 8})
        self.assertEqual(navi["fields"]["GE_BUSY"], 1)

    def test_a_full_width_field_is_not_negative_and_stray_bits_are_shown(self):
        fields = self.wavetop_json("reg", "decode", "SCRATCH_REG0", "0xffffffff", "--gfx", "gfx1100")["fields"]
        self.assertEqual(fields, {"SCRATCH_REG0": 0xffffffff})
        text = self.wavetop("reg", "decode", "0x2004", "16", "--gfx", "gfx900").stdout
        self.assertIn("outside any field: 0x00000010", text)

    def test_each_generation_has_its_video_engines_status(self):
        for chip, offset in (("vega10", 0x7e00 + 0x5af), ("navi10", 0x7e00 + 0x26f), ("navi21", 0x7e00 + 0x80),
                             ("navi48", None)):
            decoded = self.wavetop_json("reg", "decode", "UVD_STATUS", "2", "--gfx", chip)
            self.assertEqual((decoded["offset"], decoded["fields"]["VCPU_REPORT"]), (offset and hex(offset), 1))

    def test_umrs_paths_and_a_dumps_words_are_understood(self):
        for path, word, name, value in (("vega10.gfx90.mmGRBM_STATUS", "a0003028", "GRBM_STATUS", "0xa0003028"),
                                        ("*.*.regGRBM_STATUS.GUI_ACTIVE", "1", "GRBM_STATUS", None),
                                        ("vega10.mmhub10.mmVM_L2_CNTL", "00000010", "MMHUB_VM_L2_CNTL", "0x10"),
                                        ("CP_STAT", "10000000", "CP_STAT", hex(10_000_000))):
            decoded = self.wavetop_json("reg", "decode", path, word, "--gfx", "gfx900")
            self.assertEqual((decoded["name"], value and decoded["value"]), (name, value))

    def test_an_unknown_name_gets_the_nearest(self):
        for name, nearest in (("GRBM_STATSU", "are GRBM_STATUS,"), ("GRBM_STATUS.GUI", "GUI_ACTIVE"),
                              ("pgm_rsrc1", "PGM_RSRC1")):
            self.assertIn(nearest, self.wavetop("reg", "decode", name, "0", "--gfx", "gfx900", status=2).stderr)

    def test_list_matches_names_and_search_matches_fields_too(self):
        def names(verb, pattern):
            return [row["name"] for row in self.wavetop_json("reg", verb, pattern, "--gfx", "gfx803")["registers"]]

        self.assertEqual(names("list", "grbm_status_se?"), [f"GRBM_STATUS_SE{engine}" for engine in range(4)])
        self.assertEqual(names("list", "0x2004"), ["GRBM_STATUS"])
        self.assertEqual(names("search", "gui_active"), ["GRBM_DEBUG", "GRBM_STATUS"])
        self.wavetop("reg", "list", "gui_active", "--gfx", "gfx803", status=1)

    def test_bad_usage_is_refused_with_the_cure(self):
        for words, cure in ((["decode", "CP_STAT", "ff", "--gfx", "gfx900"], "after 0x"),
                            (["decode", "CP_STAT", "0010", "--gfx", "gfx900"], "put 0x before it"),
                            (["decode", "navi21.gfx1030.mmCP_STAT", "0", "--gfx", "gfx900"], "not navi21"),
                            (["decode", "vega10.athub10.mmCP_STAT", "0", "--gfx", "gfx900"], "graphics block's"),
                            (["decode", ".ME_BUSY", "0", "--gfx", "gfx900"], "NAME.FIELD"),
                            (["decode", "CP_STAT", "0x100000000", "--gfx", "gfx900"], "at most 0xffffffff"),
                            (["decode", "CP_STAT", "--gfx", "gfx900"], "NAME VALUE"),
                            (["list", "--gfx", "gfx1300"], "gfx1201"),
                            (["list", "--count", "1", "--gfx", "gfx900"], "for watch"),
                            (["read", "CP_STAT", "--gfx", "gfx600", "--demo"], "not gfx600"),
                            (["peek"], "search")):
            done = self.wavetop("reg", *words, status=2)
            self.assertIn(cure, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_hostile_name_stays_text(self):
        done = self.wavetop("reg", "decode", "\x1b[2J" + "x" * 5000, "0", "--gfx", "gfx900", status=2)
        self.assertNotIn("\x1b", done.stderr)
