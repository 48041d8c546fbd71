"""wavetop report, on logs whose truth is known."""
import gzip
import html.parser
import json
import os
import subprocess

from made_up import as_text, table, write
from support import FIXTURES, WAVETOP, ProgramTest, parse_log

MARKUP = "\"'></script></title><b id=planted>\x1b[2J"


class Tags(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.attributes = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.attributes += attrs


def small_log():
    return table({"gpu.busy_pct": [10.5, 20.25, 99, 40], "clock.gfx_mhz": [2200.5, 1800, 900.125, 2400]},
                 [1, 0.5, 2.5, 1], {1: 'marker: café, "two"'})


class Report(ProgramTest):
    def report(self, rows, *options):
        return self.wavetop_json("report", write(self.folder / "log.csv", rows), *options)

    def test_rows_weigh_by_their_length_and_unknown_is_not_zero(self):
        report = self.report(table({"power.gpu_w": [300, 300, 300, 100, None], "temp.edge_c": [None] * 5},
                                   [1, 1, 1, 7, 10], states=["active"] * 4 + ["asleep"]))
        power = report["metrics"]["power.gpu_w"]
        self.assertEqual([power[key] for key in ("mean", "min", "p50", "p99", "coverage")], [160, 100, 100, 300, 0.5])
        self.assertIsNone(report["metrics"]["temp.edge_c"]["mean"])
        self.assertEqual((report["duration_s"], report["states_s"]["asleep"], report["energy_j"]), (20, 10, 1600))
        self.assertRegex(self.wavetop("report", "log.csv", "--details").stdout, "asleep 50%")

    def test_energy_does_not_depend_on_the_length_of_rows(self):
        energy = self.report(table({"energy.gpu_j": [50, 400]}, [0.5, 4]))["metrics"]["energy.gpu_j"]
        self.assertEqual([energy[key] for key in ("min", "max", "unit", "total")], [100, 100, "J/s", 450])

    def test_frame_time_is_the_mean_over_frames(self):
        report = self.report(table({"frame.rate_fps": [99, 1], "frame.time_ms": [1000 / 99, 1000]}))
        self.assertAlmostEqual(report["metrics"]["frame.time_ms"]["mean"], 20, places=2)

    def test_short_rows_are_judged_a_second_at_a_time_with_the_sensors_among_them(self):
        def sensor(value):
            return [None if index % 10 else value for index in range(400)]

        report = self.report(table({"gpu.busy_pct": [100] * 400, "power.gpu_w": sensor(254), "power.cap_w": sensor(255),
                                    "throttle.power_pct": sensor(100)}, [0.01] * 400))
        self.assertEqual({finding["id"] for finding in report["findings"]}, {"power_limit", "throttled_power"})
        self.assertEqual(report["metrics"]["power.gpu_w"]["coverage"], 1)

    def test_a_limit_named_at_light_load_is_no_warning(self):
        report = self.report(table({"gpu.busy_pct": [20] * 30, "throttle.thermal_pct": [100] * 30}))
        self.assertEqual([finding["level"] for finding in report["findings"]], ["note"])
        self.assertEqual(report["throttling"]["thermal"]["duration_s"], 30)

    def test_a_limit_on_one_busy_partition_is_a_warning(self):
        columns = {"gpu.busy_pct": 12, "partition.in_use": 8, "partition5.busy_pct": 99, "throttle.thermal_pct": 100}
        report = self.report(table({key: [value] * 30 for key, value in columns.items()}))
        self.assertIn(("throttled_thermal", "warning"), [(each["id"], each["level"]) for each in report["findings"]])

    def heat_report(self, hotspot, flagged, event):
        columns = {"gpu.busy_pct": 100, "temp.junction_c": hotspot, "temp.junction_limit_c": 110,
                   "throttle.thermal_pct": flagged}
        report = self.report(table({key: [value] * 20 for key, value in columns.items()}, events={0: event}))
        return ("throttled_thermal" in [finding["id"] for finding in report["findings"]],
                report["metrics"]["throttle.thermal_pct"]["mean"], [event["text"] for event in report["events"]])

    def test_an_old_logs_hotspot_flag_is_no_limit_on_a_cool_card(self):
        self.assertEqual(self.heat_report(63, 100, "throttle: hotspot temperature"), (False, 0, []))
        self.assertEqual(self.heat_report(104, 100, "marker: a, b;throttle: package power, hotspot temperature"),
                         (False, 0, ["marker: a, b", "throttle: package power"]))

    def test_a_heat_limit_that_can_be_true_is_kept(self):
        for hotspot, flagged, event in ((106, 100, "throttle: hotspot temperature"),
                                        (80, 20, "throttle: hotspot temperature"),
                                        (63, 100, "throttle: graphics regulator temperature")):
            self.assertEqual(self.heat_report(hotspot, flagged, event), (True, flagged, [event]))

    def test_a_flood_of_one_event_hides_no_other(self):
        events = {index: "throttle: power" for index in range(900)} | {900: "reset;marker: late"}
        report = self.report(table({"gpu.busy_pct": [1] * 901}, events=events))
        self.assertEqual([event["text"] for event in report["events"][-2:]], ["reset", "marker: late"])
        self.assertEqual(report["event_counts"]["throttle"], 900)

    def test_the_busiest_of_several_cards_comes_first(self):
        quiet, busy = (table({"gpu.busy_pct": [pct] * 3}, gpu=gpu) for pct, gpu in ((1, "a:1"), (80, "b:2")))
        rows = quiet[:1] + [row for pair in zip(quiet[1:], busy[1:]) for row in pair]
        report = self.report(rows)
        self.assertEqual((report["gpu"], report["duration_s"], report["other_gpus"][0]["gpu"]), ("b:2", 3, "a:1"))
        self.assertEqual(self.report(rows, "-d", "0")["metrics"]["gpu.busy_pct"]["mean"], 1)

    def test_both_encodings_of_format_1_still_read_alike(self):
        csv, jsonl = (self.wavetop_json("report", FIXTURES / "format1" / name) for name in ("run.csv", "run.jsonl"))
        rows = parse_log((FIXTURES / "format1/run.csv").read_text())
        self.assertEqual(csv["rows"] + sum(card["rows"] for card in csv["other_gpus"]), len(rows))
        self.assertEqual((csv["metrics"], csv["events"], csv["warnings"]), (jsonl["metrics"], jsonl["events"], []))

    def test_parts_in_any_order_a_folder_and_a_pipe_read_as_the_whole(self):
        rows = small_log()
        want = self.report(rows)
        write(self.folder / "parts/z.csv", rows[:3])
        write(self.folder / "parts/just-begun.csv", rows[:1])
        (self.folder / "parts/a.csv.gz").write_bytes(gzip.compress(as_text(rows[:1] + rows[3:]).encode()))
        self.assertEqual(self.wavetop_json("report", "parts/a.csv.gz", "parts/z.csv"), want)
        self.assertEqual(self.wavetop_json("report", "parts"), want)
        piped = subprocess.check_output([WAVETOP, "report", "-", "--json"], input=as_text(rows).encode())
        self.assertEqual(json.loads(piped), want)
        self.assertIn("overlaps", self.wavetop("report", "log.csv", "parts/z.csv", status=1).stderr)

    def test_a_log_saved_by_a_spreadsheet_gives_the_same_answer(self):
        rows = small_log()
        want = self.report(rows)
        commas = [[cell.replace(".", ",") if cell.replace(".", "").isdigit() else cell for cell in row] for row in rows]
        totals = [["Total", "20012", "5", "", "5000", "", "169.75", "7300", ""]]
        variants = {
            "semicolons": ("sep=;\r\n" + as_text(commas, delimiter=";", lineterminator="\r\n")).encode("cp1252"),
            "quoted decimal commas": as_text(commas).encode("utf-8-sig"),
            "UTF-16": as_text(rows, delimiter="\t").encode("utf-16"),
            "old Mac": as_text(rows, lineterminator="\r").encode(),
            "no last newline": as_text(rows).rstrip("\n").encode(),
            "no empty last cells": as_text([row if row[-1] else row[:-1] for row in rows]).encode(),
            "title and blanks": as_text([["Night"], []] + rows[:2] + [[""] * 9] + rows[2:]).encode(),
            "spoken names": as_text([[key.title().replace("_", " ") for key in rows[0]]] + rows[1:]).encode(),
            "pandas index": as_text([[index or "", *row] for index, row in enumerate(rows)]).encode(),
            "no mono_s": as_text([row[:1] + row[2:] for row in rows]).encode(),
            "header again": as_text(rows[:3] + rows[:1] + rows[3:]).encode(),
            "totals": as_text(rows + totals).encode(),
            "line break": as_text(rows).replace("café, ", "café,\n").encode(),
        }
        for name, data in variants.items():
            with self.subTest(name):
                (self.folder / "saved.csv").write_bytes(data)
                got = self.wavetop_json("report", "saved.csv")
                self.assertEqual(got | {"warnings": []}, want)
                self.assertEqual(bool(got["warnings"]), name == "totals")

    def test_what_cannot_be_read_is_refused_with_its_cause(self):
        for data, cause in ((b"", "empty"), (b"\x7fELF\x02\x01\x01\0", "binary"), (b"\nname,price\na,1\n", "line 2"),
                            (b"x" * 2_000_000, "1 MiB"), (b"PK\x03\x04", "spreadsheet"),
                            (b"mono_s,a.b_w\n", "no rows"), (b"mono_s,a.b_w,A.B_W\n1,2,3\n", "two columns"),
                            (b"mono_s,a.b_w" + b",c" * 5000 + b"\n", "4096"),
                            (b'mono_s,a.b_w\n1,"1,234"\n', '"1,234" in a.b_w is ambiguous'),
                            (b"time,a.b_w\n03/04/2025 10:00,1\n", "03/04/2025"),
                            (b"mono_s,a.b_w\n1,2\nmono_s,c.d_w\n2,3\n", "line 3: a second header")):
            with self.subTest(cause):
                (self.folder / "bad.csv").write_bytes(data)
                self.assertRegex(self.wavetop("report", "bad.csv", status=1).stderr, f"bad.csv: .*{cause}")

    def test_text_stays_text_and_a_page_needs_no_other_file(self):
        log = write(self.folder / "<b id=planted>.csv",
                    table({"gpu.busy_pct": [1, 2], f"hud.{MARKUP}": [3, 4]}, events={0: MARKUP}, gpu="sim:<i>"))
        printed = self.wavetop("report", log, "--html", "page.html").stdout
        page = (self.folder / "page.html").read_text()
        self.assertNotIn("\x1b", printed + page)
        self.assertIn("SIMULATED", page)
        self.assertFalse({"id", "src", "href"} & {name for name, _ in Tags(page).attributes})

    def test_a_page_keeps_one_spike_among_many_rows_and_replaces_nothing(self):
        log = write(self.folder / "log.csv", table({"power.gpu_w": [987 if i == 12345 else 9 for i in range(40000)]}))
        self.wavetop("report", log, "--html", "page.html", "--trace", "trace.json", "--to", "39000")
        self.assertIn(",9,987]", (self.folder / "page.html").read_text())
        self.assertTrue(json.loads((self.folder / "trace.json").read_text())["traceEvents"])
        self.assertIn("--force", self.wavetop("report", log, "--html", "page.html", status=1).stderr)

    def test_a_named_pipe_gets_the_whole_page(self):
        log = write(self.folder / "log.csv", table({"power.gpu_w": [9] * 5000}))
        os.mkfifo(self.folder / "pipe")
        for words in (["report", log], ["compare", log, log]):
            with subprocess.Popen([WAVETOP, *words, "--html", "pipe"], cwd=self.folder, env=self.env,
                                  stdout=subprocess.DEVNULL) as program:
                page = (self.folder / "pipe").read_text()
                if not page:
                    program.kill()
            self.assertIn("</html>", page)
            self.assertEqual(program.returncode, 0)

    def test_an_empty_window_names_the_length_of_the_log(self):
        log = write(self.folder / "log.csv", small_log())
        self.assertIn("is 5 s long", self.wavetop("report", log, "--from", "1m", status=1).stderr)
        self.wavetop("report", log, "--from", "3", "--to", "2", status=2)

    def test_the_lines_of_the_timeline_never_touch(self):
        log = write(self.folder / "log.csv", table({"gpu.busy_pct": [0] * 28 + [100] * 28}))
        self.assertIn("▁" * 28 + "▇" * 28, self.wavetop("report", log, env={"LC_ALL": "C.UTF-8"}).stdout)
