import json
import re

from support import BUILD, ROOT, ProgramTest, parse_log

STOCK, UNDERVOLTED = ROOT / "logs/stock.csv", ROOT / "logs/undervolted.csv"


def words(text):
    return [line.split() for line in text.splitlines() if line.strip()]


class UndervoltPair(ProgramTest):
    def test_compare_prints_the_lines_that_the_guide_shows(self):
        [shown] = re.findall(r"```text\n(.*?)```", (ROOT / "docs/undervolt.md").read_text(), re.S)
        printed = words(self.wavetop("compare", STOCK, UNDERVOLTED).stdout)
        self.assertIn("less power", shown)
        self.assertEqual([line for line in words(shown) if line not in printed], [])

    def test_both_logs_are_labelled_simulated(self):
        for log in (STOCK, UNDERVOLTED):
            self.assertEqual({row["gpu"][:4] for row in parse_log(log.read_text())}, {"sim:"})

    def test_correlate_finds_the_gpu_idle_in_the_scenarios_two_hitches(self):
        for log in (STOCK, UNDERVOLTED):
            slowest = self.wavetop_json("correlate", log)["slow_frames"][:2]
            self.assertEqual([(round(frame["frametime_ms"]), frame["verdict"]) for frame in slowest],
                             [(200, "gpu_idle")] * 2)

    def test_a_new_recording_has_the_scenarios_offset_voltage_and_frames(self):
        self.wavetop("log", "--demo=undervolted", "--hud", "-i", "50ms", "-o", "new.csv", "--",
                     BUILD / "demo-game", "undervolted", "1")
        [card] = json.loads((self.folder / "new.csv.meta.json").read_text())["cards"]
        self.assertEqual(card["facts"]["tuning.voltage_offset"], "-65 mV")
        metrics = self.wavetop_json("report", "new.csv")["metrics"]
        self.assertLessEqual(metrics["voltage.gfx_mv"]["max"], 1050 - 65)
        self.assertAlmostEqual(metrics["frame.rate_fps"]["mean"], 117.3, delta=0.5)
