"""`wavetop decode`: finding the format, and saved gpu_metrics."""
import struct

from support import FIXTURES, ProgramTest


def discrete_table():
    """struct gpu_metrics_v1_3, with a power limit and a hotspot limit set."""
    table = bytearray(b"\xff" * 120)
    struct.pack_into("<HBB3H", table, 0, 120, 1, 3, 56, 71, 0)
    struct.pack_into("<H", table, 22, 203)
    struct.pack_into("<Q", table, 112, 1 | 1 << 36)
    return bytes(table)


class DecodeTest(ProgramTest):
    def save(self, name, data):
        (self.folder / name).write_bytes(data)
        return name

    def test_gpu_metrics_is_known_under_any_name_and_with_padding(self):
        found = self.wavetop_json("decode", self.save("saved.bin", discrete_table().ljust(4096, b"\0")))
        self.assertEqual((found["kind"], found["layout"]), ("gpu_metrics", "1.3"))
        self.assertEqual(found["metrics"], {"temp.edge_c": 56, "temp.junction_c": 71, "power.gpu_w": 203,
                                            "throttle.power_pct": 100, "throttle.current_pct": 0,
                                            "throttle.thermal_pct": 100})
        self.assertIn("temp.mem_c", found["absent"])
        self.assertEqual(found["fields"]["indep_throttle_status"], "0x1000000001")

    def test_a_pasted_hex_dump_gives_what_its_file_gives(self):
        for name, kind in (("v1_9-smu13.bin", "gpu_metrics"), ("xcp-v1_1.bin", "xcp_metrics")):
            table = (FIXTURES / "gpu_metrics" / name).read_bytes()
            lines = [f"{at:08x}  {table[at:at + 16].hex(' ')}  |...|" for at in range(0, len(table), 16)]
            paste = "\r\n".join(["$ hexdump -C gpu_metrics", *lines, f"{len(table):08x}"]).encode("utf-16")
            found = self.wavetop_json("decode", self.save("paste.txt", paste))
            self.assertEqual(found, self.wavetop_json("decode", self.save(name, table)))
            self.assertEqual((found["kind"], found["metrics"]["clock.mem_mhz"]), (kind, 1300))

    def test_a_table_that_is_cut_short_shows_its_start_and_says_so(self):
        name = self.save("cut.bin", (FIXTURES / "gpu_metrics/v1_9-smu13.bin").read_bytes()[:100])
        found = self.wavetop_json("decode", name)
        self.assertEqual(found["metrics"]["power.gpu_w"], 655)
        self.assertEqual(found["absent"]["clock.gfx_mhz"], found["fault"])
        self.assertIn("Partly decoded", self.wavetop("decode", name).stdout)

    def test_text_names_the_limits(self):
        text = self.wavetop("decode", self.save("saved.bin", discrete_table())).stdout
        self.assertIn("package power, hotspot temperature", text)
        self.assertRegex(text, r"power\.gpu_w +203 W")

    def test_the_chip_settles_a_unit_in_doubt(self):
        table = bytearray(struct.pack("<HBB", 128, 2, 2).ljust(128, b"\xff"))
        struct.pack_into("<H", table, 40, 900)
        name = self.save("apu.bin", table)
        self.assertIn("power.gpu_w", self.wavetop_json("decode", name)["absent"])
        self.assertEqual(self.wavetop_json("decode", name, "--gfx", "gfx1033")["metrics"]["power.gpu_w"], 0.9)
        self.assertIn("--gfx", self.wavetop("decode", name, "--gfx", "gfx1", status=2).stderr)

    def test_what_cannot_be_read_is_refused_by_name_and_cause(self):
        with open(self.folder / "huge", "wb") as file:
            file.truncate(1 << 30)
        (self.folder / "folder/other").mkdir(parents=True)
        for name, cause in ((self.save("short", discrete_table()[:60]), "60 bytes"), (self.save("empty", b""), "empty"),
                            (self.save("newer", b"\x78\0\1\x63" + bytes(116)), "1.99 is unknown"),
                            (self.save("words", b"hello\n"), "none of"), ("folder", "none of"), ("huge", "128 MiB"),
                            ("missing", "No such file")):
            done = self.wavetop("decode", name, status=1)
            self.assertRegex(done.stderr, f"{name}: .*{cause}")
            self.assertEqual(done.stdout, "")
