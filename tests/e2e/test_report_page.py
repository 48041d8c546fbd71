"""The first page of a report: what went wrong, the cards, and who ran."""
import fcntl
import json
import re

from made_up import START_UNIX_S, table, write
from support import ProgramTest

SLOTS = ["0000:03:00.0", "0000:04:00.0", "0000:05:00.0", "0000:06:00.0"]


def interleave(*tables):
    return tables[0][:1] + [row for rows in zip(*(each[1:] for each in tables)) for row in rows]


def steady(rows, **options):
    return table({"gpu.busy_pct": [50] * rows, "power.gpu_w": [100] * rows}, **options)


class Page(ProgramTest):
    def page(self, rows, *options, meta=None, **env):
        write(self.folder / "log.csv", rows)
        if meta:
            (self.folder / "log.csv.meta.json").write_text(json.dumps({"version": 1} | meta))
        return self.wavetop("report", "log.csv", *options, env={"TZ": "UTC", "COLUMNS": "100"} | env).stdout

    def prose(self, *args, **options):
        return " ".join(self.page(*args, **options).split())

    def night(self):
        """Eight hours of four cards, at 100, 200, 300 and 400 W. The second hangs at 03:00."""
        hang = {179: "hang: gfx finished no job in 2.0 s, saved in hangs/first", 180: "reset: a ring",
                181: "capture: the kernel reset the GPU, saved in hangs/first"}
        return interleave(*(
            table({"gpu.busy_pct": [60 + 12 * card] * 480, "power.gpu_w": [100 * (card + 1)] * 480,
                   "temp.junction_c": [80] * 480, "throttle.power_pct": [100] * 480},
                  [60] * 480, hang if card == 1 else None, gpu=slot) for card, slot in enumerate(SLOTS)))

    def test_a_night_of_four_cards_fits_a_page_with_the_trouble_first(self):
        page = self.page(self.night(), COLUMNS="80")
        self.assertLessEqual(len(page.splitlines()), 30)
        self.assertRegex(" ".join(page.split()), r"What went wrong: 1 hang, 1 GPU reset, throttled.* Hang at 03:00:00 "
                         r"on GPU 04:00.0: .* the kernel reset the GPU. Saved in hangs/first.* Cards .* Total 8.00 kWh")
        self.assertEqual(re.findall(r"^  (\S+) .* (\S+) kWh", page, re.M)[:4],
                         list(zip(SLOTS, ["0.80", "1.60", "2.40", "3.20"])))
        self.assertNotIn("next time", page)

    def test_json_has_the_same_facts(self):
        report = json.loads(self.page(self.night(), "--json"))
        self.assertEqual((report["total_energy_j"], report["gpu"]), (8 * 3.6e6, SLOTS[3]))
        self.assertEqual([(each["kind"], each["gpu"], each["at_s"], each["folder"]) for each in report["problems"]],
                         [("hang", SLOTS[1], 10800, "hangs/first"), ("reset", SLOTS[1], 10860, None)])
        self.assertEqual((report["processes"], report["frames"]), (None, None))

    def test_no_line_is_wider_than_the_terminal(self):
        meta = {"cards": [{"gpu": slot, "name": "AMD Radeon RX 7900 XTX"} for slot in SLOTS]}
        for width in (60, 72, 80, 132):
            for options in ([], ["--all"]):
                page = self.page(self.night(), *options, meta=meta, COLUMNS=str(width), LC_ALL="C.UTF-8")
                self.assertLessEqual(max(map(len, page.splitlines())), width)
                self.assertRegex(page, r"06:00.0 .* 3.20 kWh\n")

    def test_a_total_that_lacks_a_working_card_says_so(self):
        rows = interleave(steady(9), table({"gpu.busy_pct": [50] * 9, "power.gpu_w": [None] * 9}, gpu=SLOTS[1]))
        self.assertIn("At least 900 J", self.prose(rows))

    def test_a_job_that_ended_after_all_was_no_hang(self):
        events = {1: "hang: slow, saved in a", 2: "no hang: the job ended normally", 4: "hang: stuck, saved in b"}
        report = json.loads(self.page(steady(6, events=events), "--json"))
        self.assertEqual(report["problem_counts"]["hang"], 1)
        self.assertEqual([each["folder"] for each in report["problems"]], ["b"])

    def test_a_reset_counts_once_with_its_event_or_without(self):
        states = ["active", "reset", "reset"] * 3
        page = self.prose(steady(9, states=states, events={1: "reset", 5: "reset"}))
        self.assertIn("3 GPU resets, at 00:00:02, 00:00:05, 00:00:08. See dmesg; `wavetop log --on-hang", page)

    def test_a_crashed_command_is_named_but_not_one_that_the_user_stopped(self):
        for status, words in ((139, "killed by SIGSEGV"), (2, "failed with status 2"), (130, "Nothing went wrong")):
            self.assertIn(words, self.prose(steady(3), meta={"command": "game", "exit_status": status}))

    def test_a_command_that_ran_out_of_time_failed_whatever_its_status(self):
        self.assertIn("stopped at its time limit", self.prose(steady(3), meta={"exit_status": 0, "timed_out": True}))

    def test_a_log_breaks_off_only_if_its_logger_is_gone_and_never_closed_it(self):
        self.wavetop("log", "--demo", "-i", "10ms", "--count", "9", "--rotate", "30ms", "-o", "run.csv")
        part = "run-part000001.csv"
        self.assertEqual([self.wavetop_json("report", log)["breaks_off"] for log in ("run.csv", part)], [False, False])
        # What the metadata was while the run went on.
        (self.folder / "run.csv.meta.json").write_bytes((self.folder / f"{part}.meta.json").read_bytes())
        self.assertIn("the log breaks off", self.wavetop("report", ".", "--strict", status=3).stdout)
        with open(self.folder / "run.csv") as written:
            fcntl.flock(written, fcntl.LOCK_EX)
            self.wavetop("report", ".", "--strict")

    def test_a_log_without_the_load_is_not_told_to_sample_faster(self):
        self.assertNotIn("--rate", self.page(table({"temp.edge_c": [60] * 9})))

    def test_a_gap_is_named_and_resampled_rows_get_a_warning_whose_cure_works(self):
        rows = steady(100)
        self.assertIn("1 gap in the log: 30 s from 00:00:10", self.prose(rows[:11] + rows[41:]))
        self.assertEqual(json.loads(self.page(rows[:11] + rows[41:], "--json"))["warnings"], [])
        thinned = rows[:1] + rows[10::10]
        self.assertRegex(json.loads(self.page(thinned, "--json"))["warnings"][0], "resampling.* 1 min 21 s")
        self.assertIsNone(json.loads(self.page(thinned, "--json", "--fail-if", "run.energy_j>5000"))["rules"][0]["met"])
        cured = json.loads(self.page([row[:2] + row[3:] for row in thinned], "--json"))
        self.assertEqual((cured["duration_s"], cured["energy_j"]), (100, 10000))

    def test_the_wait_for_a_first_reading_is_no_gap(self):
        for power, remarked in (([None] + [100] * 9, False), ([100] * 5 + [None] * 2 + [100] * 3, True)):
            page = self.page(table({"power.gpu_w": power}))
            self.assertEqual(("Known for" in page, "leaves out" in page), (remarked, remarked))

    def test_a_finding_gives_the_mean_over_its_time(self):
        self.assertIn("(100% of the run): 95% busy", self.prose(table({"gpu.busy_pct": [91] * 20 + [99] * 20})))

    def test_a_limit_is_set_against_time_with_no_limit_and_told_once(self):
        def thirds(*values):
            return [value for value in values for _ in range(10)]

        columns = {"gpu.busy_pct": thirds(99, 99, 99), "clock.gfx_mhz": thirds(2500, 2200, 2700),
                   "throttle.power_pct": thirds(100, 0, 0), "throttle.thermal_pct": thirds(0, 100, 0),
                   "power.gpu_w": thirds(300, 250, 250), "power.cap_w": thirds(300, 300, 300)}
        page = self.prose(table(columns))
        self.assertIn("2500 MHz, against 2700 MHz with no limit. A higher cap", page)
        self.assertNotIn("At the power limit", page)
        self.assertNotIn("against", self.prose(table(columns)[:21]))

    def test_who_ran_is_listed_by_gpu_time_and_the_rest_are_summed(self):
        processes = [{"pid": 100 + n, "name": f"job{n}", "gfx_pct": n, "compute_pct": 0, "vram_mib": 1024 * n,
                      "container": "docker:abc" if n == 9 else None} for n in range(1, 10)]
        (self.folder / "log.jsonl").write_text("".join(json.dumps(
            {"mono_s": second, "interval_s": 1, "gpu": SLOTS[0], "gpu.busy_pct": 45, "power.gpu_w": 45,
             "processes": processes}) + "\n" for second in range(1, 101)))
        self.assertRegex(" ".join(self.wavetop("report", "log.jsonl").stdout.split()),
                         r"Est. energy .* 109 job9 9 s 0.25 Wh 9.0 GiB docker:abc 108 job8 .* 3 more 6 s")
        first = self.wavetop_json("report", "log.jsonl")["processes"][0]
        self.assertEqual([first[key] for key in ("pid", "container", "peak_vram_mib")], [109, "docker:abc", 9216])
        self.assertAlmostEqual(first["energy_j"], 900, places=3)

    def crowd(self, *options, **env):
        """Nine processes in containers, on the second of two cards."""
        processes = [{"pid": 3100000 + n, "name": "pt_main_thread", "gfx_pct": n, "vram_mib": 1024,
                      "container": "docker:3f2a9c1b7d4e"} for n in range(1, 10)]
        (self.folder / "log.jsonl").write_text("".join(json.dumps(
            {"mono_s": second, "interval_s": 1, "gpu": slot, "gpu.busy_pct": 45, "power.gpu_w": 45,
             "processes": processes * card}) + "\n" for second in range(1, 9) for card, slot in enumerate(SLOTS[:2])))
        return self.wavetop("report", "log.jsonl", *options, env=env).stdout

    def test_a_process_keeps_its_card_and_its_container_in_80_columns(self):
        page = self.crowd(COLUMNS="80")
        self.assertRegex(page, r"3100009  pt_main_thread .* 04:00.0\n +docker:3f2a9c1b7d4e\n")
        self.assertLessEqual(max(map(len, page.splitlines())), 80)

    def test_a_page_folds_a_long_list_of_processes(self):
        shown, folded = self.crowd("--html", "-").split("<summary>More processes</summary>")
        self.assertEqual((shown.count("pt_main_thread"), folded.count("pt_main_thread")), (6, 9))

    def test_no_table_has_an_empty_column(self):
        self.assertIn("\n| GPU | Busy | Power | Peak temp | Peak VRAM | Energy |\n|---|--:|--:|--:|--:|--:|\n",
                      self.page(steady(3), "--markdown"))
        self.assertNotIn("<th></th>", self.page(steady(3), "--html", "-"))

    def test_a_card_that_finishes_no_job_is_not_called_well(self):
        rows = table({"gpu.busy_pct": [100] * 20, "fences.gfx_per_s": [60] * 5 + [0] * 15})
        self.assertIn("No fault was logged, but GPU 03:00.0 was busy for 15 s without finishing", self.prose(rows))
        self.assertIn("Nothing went wrong", self.prose(rows, meta={"hangs": []}))

    def test_markdown_folds_the_details_and_keeps_outside_text_as_text(self):
        shown, folded = self.page(steady(5, events={1: "reset", 2: "marker: <b> *x* `a`b`"}),
                                  "--markdown").split("<details>")
        self.assertIn("`wavetop log --on-hang DIR`", shown)
        self.assertIn(r"&lt;b&gt; \*x\* \`a\`b\`", shown)
        self.assertIn("| gpu.busy_pct |", folded)

    def test_a_page_has_all_cards_in_one_chart_on_the_local_clock(self):
        page = self.page(self.night(), "--html", "-", TZ="CET-1")
        power = re.search(r"<figcaption>Power, W</figcaption>(.*?)</figure>", page, re.S)[1]
        self.assertEqual(re.findall(r'data-label="(.*?)"', power), [f"GPU {slot[5:]}" for slot in SLOTS])
        self.assertEqual(json.loads(re.search(r'class="clock">(.*?)<', page)[1]), [[60, START_UNIX_S + 3600]])
        self.assertNotIn("`", re.sub(r"<script>.*", "", page, flags=re.S))

    def test_the_time_split_is_stacked_and_short_rows_are_smoothed(self):
        columns = {key: [0, 50] * 50 for key in ("gpu.busy_pct", "breakdown.shader_pct", "breakdown.texture_pct")}
        for interval, classes in ((1, ["chart", "chart stacked"]),
                                  (0.004, ["chart smoothed", "chart stacked smoothed"])):
            page = self.page(table(columns, [interval] * 100), "--html", "-")
            self.assertEqual(re.findall(r'<figure class="(.*?)"', page), classes)

    def test_a_huge_trace_loses_its_register_bits_and_says_so(self):
        bits = ",".join(f"cp_stat.block{index}_busy_pct" for index in range(250))
        cells = [",".join([str(value)] * 251) for value in (1, 2)]
        (self.folder / "log.csv").write_text(f"mono_s,gpu.busy_pct,{bits}\n"
                                             + "".join(f"{row},{cells[row % 2]}\n" for row in range(10000)))
        self.assertIn("--all keeps them", self.wavetop("report", "log.csv", "--trace", "t.json").stderr)
        self.assertLess((self.folder / "t.json").stat().st_size, 2e6)
