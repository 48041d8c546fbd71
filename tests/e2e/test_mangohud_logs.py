"""MangoHud's CSV as a log by itself."""
import gzip
import random
from itertools import accumulate

from support import ProgramTest

SYSTEM = ["os,cpu,gpu,ram,kernel,driver,cpuscheduler", "Arch Linux,Ryzen 5,Radeon RX 6600,16000000,6.9.1,Mesa 24.1.0,"]
HEADER = "fps,frametime,cpu_load,gpu_load,cpu_temp,gpu_temp,gpu_core_clock,gpu_vram_used,gpu_power,swap_used,elapsed"
RNG = random.Random(1)
FRAMES_MS = [90.5 if index % 100 == 50 else round(RNG.uniform(9, 11), 3) for index in range(400)]


def rows(frames_ms=FRAMES_MS, unit=1, start_ns=0):
    """The GPU's load is 0 in the first row, and its power has not been read yet."""
    return [f"{1000 / ms:.4f},{ms * unit:.7g},25,{90 * bool(index)},0,61,2400,1.5,{120 * bool(index)},0,"
            f"{start_ns + round(end_ms * 1e6)}"
            for index, (ms, end_ms) in enumerate(zip(frames_ms, accumulate(frames_ms)))]


def with_cell(lines, column, change):
    return [",".join(change(cell) if index == column else cell for index, cell in enumerate(line.split(",")))
            for line in lines]


class MangoHudLogTest(ProgramTest):
    def write(self, lines, name="game.csv", end="\n"):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(end.join(lines) + end)
        return name

    def report(self, lines, *options, **how):
        return self.wavetop_json("report", self.write(lines, **how), *options)

    def test_its_sensors_are_wavetops_metrics_and_those_it_lacks_are_unknown(self):
        metrics = self.report([*SYSTEM, HEADER, *rows()])["metrics"]
        for key, mean in (("power.gpu_w", 120), ("temp.edge_c", 61), ("clock.gfx_mhz", 2400), ("cpu.busy_pct", 25),
                          ("mem.vram_used_mib", 1536), ("frame.rate_fps", 400000 / sum(FRAMES_MS))):
            self.assertAlmostEqual(metrics[key]["mean"], mean, 2, key)
        self.assertEqual((metrics["gpu.busy_pct"]["min"], metrics["power.gpu_w"]["min"]), (0, 120))
        self.assertFalse({"temp.cpu_c", "hud.swap_used"} & metrics.keys())
        self.assertIn("RX 6600", self.wavetop("report", "game.csv").stdout)

    def test_each_version_and_a_spreadsheets_copy_give_the_same_answer(self):
        plain = [*SYSTEM, HEADER, *rows()]
        forms = {
            "no system lines": plain[2:],
            "log_versioning": ["v1", "0.8.1", "-----SYSTEM INFO-----", *SYSTEM, "-----FRAME METRICS-----", *plain[2:]],
            "microseconds": [*SYSTEM, HEADER, *rows(unit=1000)],
            "decimal commas": [line.replace(",", ";").replace(".", ",") for line in plain],
            "thousands grouped": [HEADER.replace("_", " ").title(), "-,ms,%", *(
                ",".join(f'"{int(cell):,}"' if cell.isdigit() else cell for cell in line.split(","))
                for line in rows(unit=1000))],
            "quoted and padded": ['"' + line.replace(",", '","') + '",,' for line in plain],
            "a first fps that is no number": [HEADER, *with_cell(rows(unit=1000)[:1], 0, lambda _: "inf"),
                                              *rows(unit=1000)[1:]],
            "a first row without a frame": [HEADER, "inf,0,0,0,0,0,0,0,0,0,0", *rows()],
            "elapsed cut to six digits": [HEADER, *with_cell(rows(start_ns=2 * 10**13), 10,
                                                             lambda cell: f"{int(cell):.5E}")],
        }
        expected = self.report(plain)
        for name, lines in forms.items():
            with self.subTest(name):
                report = self.report(lines, end="\r\n")
                self.assertEqual(report["frames"], expected["frames"])
                self.assertEqual((report["rows"], report["metrics"]["clock.gfx_mhz"]["mean"]), (400, 2400))
                self.assertAlmostEqual(report["duration_s"], sum(FRAMES_MS) / 1000, 5)
        (self.folder / "game.csv.gz").write_bytes(gzip.compress("\n".join(plain).encode()))
        self.assertEqual(self.wavetop_json("report", "game.csv.gz")["metrics"], expected["metrics"])

    def test_rows_at_a_log_interval_give_the_rate_and_say_what_is_missing(self):
        for interval_ms in (100, 20, 10):
            self.write([HEADER, *(f"62.5,16,25,90,0,61,2400,1.5,120,0,{interval_ms * row * 10**6}"
                                  for row in range(2, 202))])
            self.assertIn("lows and hitches are unknown", self.wavetop("report", "game.csv").stderr)
            report = self.wavetop_json("report", "game.csv")
            self.assertAlmostEqual(report["duration_s"], interval_ms / 5, 6)
            self.assertEqual([report["frames"][key] for key in ("mean_fps", "low1_fps", "hitches")], [62.5, None, None])

    def test_a_torn_last_row_is_left_out(self):
        (self.folder / "game.csv").write_text("\n".join([HEADER, *rows()])[:-3])
        self.assertIn("unfinished", self.wavetop("report", "game.csv").stderr)
        self.assertEqual(self.wavetop_json("report", "game.csv")["rows"], 399)

    def test_what_is_not_one_log_is_refused_with_the_cause(self):
        self.write([HEADER, *rows()], "other.csv")
        for lines, more, cause in (([HEADER, *rows(), *rows()], [], "game.csv:402: elapsed does not increase"),
                                   (["0.1% Min FPS,1% Min FPS,Average FPS", "30,40,60"], [], "without _summary"),
                                   ([*SYSTEM, "60,25,90,1000"], [], "no header has fps"),
                                   ([HEADER, *(line.replace(".", "") for line in rows())], [], "contradict"),
                                   ([*SYSTEM, HEADER], [], "logged no frame"),
                                   ([HEADER, *rows()], ["other.csv"], "not parts of one run")):
            self.assertIn(cause, self.wavetop("report", self.write(lines), *more, status=1).stderr)

    def test_correlate_says_that_it_needs_a_log_of_wavetops(self):
        self.write([HEADER, *rows()])
        self.assertIn("wavetop log --mangohud", self.wavetop("correlate", "game.csv", status=1).stderr)

    def test_a_folder_with_its_summary_is_one_run_and_a_window_counts_only_its_frames(self):
        self.write([HEADER, *rows()], "out/game.csv")
        self.write(["0.1% Min FPS,1% Min FPS,Average FPS", "30,40,60"], "out/game_summary.csv")
        frames = self.wavetop_json("report", "out")["frames"]
        self.assertEqual((frames["count"], frames["hitches"]), (400, 4))
        self.assertAlmostEqual(frames["low1_fps"], 1000 / 90.5, 5)
        frames = self.wavetop_json("report", "out", "--from", f"{sum(FRAMES_MS[:100]):.0f}ms",
                                   "--to", f"{sum(FRAMES_MS[:300]):.0f}ms")["frames"]
        self.assertEqual((frames["count"], frames["hitches"]), (200, 2))
