"""Local times in a report, and in --from and --to."""
import random
from datetime import datetime, timedelta, timezone

from support import ProgramTest

# Central Europe, written out so that no zone file is needed. In 2026 it changes on 29 March and 25 October.
ENV = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}


class Times(ProgramTest):
    def write(self, start_utc, minutes, asleep_after=None):
        """A row a minute, whose power is its number from 0. The machine may sleep for an hour."""
        start, lines = datetime.fromisoformat(start_utc + "+00:00"), ["time,mono_s,interval_s,power.gpu_w,event"]
        for row in range(minutes):
            slept = asleep_after is not None and row > asleep_after
            event = "suspend: it slept;marker" if slept and row == asleep_after + 1 else ""
            end = start + timedelta(minutes=row + 1 + 60 * slept)
            lines.append(f"{end.isoformat()},{60 * row + 60},60,{row},{event}")
        (self.folder / "log.csv").write_text("\n".join(lines) + "\n")

    def report(self, *options, status=0):
        return self.wavetop("report", "log.csv", *options, env=ENV, status=status)

    def rows(self, *options):
        power = self.wavetop_json("report", "log.csv", *options, env=ENV)["metrics"]["power.gpu_w"]
        return power["min"], power["max"] + 1

    def test_a_time_of_day_is_found_across_midnight(self):
        self.write("2026-01-10T21:00", 480)
        self.assertIn("2026-01-10 22:00:00 to 2026-01-11 06:00:00 CET", self.report().stdout)
        for options, rows in ((["--from", "05:52:00"], (472, 480)), (["--from", "23:30", "--to", "0:15"], (90, 135)),
                              (["--from", "21:00", "--to", "07:00"], (0, 480)), (["--to", "23:00"], (0, 60)),
                              (["--from", "13:00", "--to", "23:00"], (0, 60)), (["--from", "2026-01-11"], (120, 480)),
                              (["--from", "23:00", "--to", "16:00"], (60, 480)),
                              (["--from", "01:00", "--to", "-1h"], (180, 420)), (["--from", "04:00Z"], (420, 480))):
            with self.subTest(options):
                self.assertEqual(self.rows(*options), rows)

    def test_any_moment_with_any_offset_names_its_row(self):
        self.write("2026-10-24T20:00", 600)
        rng = random.Random(1)
        for _ in range(15):
            row, zone = rng.randrange(600), timezone(timedelta(minutes=15 * rng.randint(-48, 56)))
            since = timedelta(minutes=row, seconds=rng.uniform(-29, 29))
            moment = datetime(2026, 10, 24, 20, tzinfo=timezone.utc) + since
            self.assertEqual(self.rows("--from", moment.astimezone(zone).isoformat(rng.choice("T ")))[0], row)

    def test_a_window_outside_the_log_is_refused_with_its_times(self):
        self.write("2026-01-10T21:00", 480)
        for options in (["--from", "07:00"], ["--from", "03:00", "--to", "02:00"],
                        ["--from", "07:00", "--to", "08:00"]):
            self.assertIn("22:00:00 to 2026-01-11 06:00:00 CET", self.report(*options, status=1).stderr)

    def test_an_hour_that_comes_twice_is_told_apart_by_its_zone(self):
        self.write("2026-10-24T22:00", 300)
        self.assertEqual((self.rows("--from", "02:30")[0], self.rows("--from", "02:30 CET")[0]), (150, 210))
        done = self.report("--from", "02:30")
        self.assertIn("give '2026-10-25 02:30:00 CET'", done.stderr)
        self.assertIn("02:30:00 CEST to 04:00:00 CET", done.stdout)
        self.assertIn("set TZ", self.report("--from", "02:30 PST", status=1).stderr)

    def test_an_hour_that_is_skipped_is_refused(self):
        self.write("2026-03-28T23:00", 300)
        self.assertEqual(self.rows("--from", "01:30", "--to", "03:30"), (90, 150))
        for time in ("02:30", "2026-03-29 02:30"):
            self.assertIn("skipped", self.report("--from", time, status=1).stderr)

    def test_times_follow_the_dates_over_a_suspend(self):
        self.write("2026-01-10T21:00", 30, asleep_after=9)
        self.assertEqual(self.rows("--from", "23:15"), (15, 30))
        self.assertRegex(self.report().stdout,
                         r"(?s)gap in the log: 1 h 00 min from 22:10:00 \(it slept.*Markers: 23:11:00")

    def test_a_log_without_dates_and_a_malformed_time_are_refused(self):
        (self.folder / "log.csv").write_text("mono_s,power.gpu_w\n1,5\n2,5\n")
        self.assertIn("no dates", self.report("--from", "05:00", status=1).stderr)
        for time in ("25:00", "2026-02-30", "05:52pm", "5:", "9999-01-01", "noon"):
            self.assertIn("such as 05:52:30", self.report("--from", time, status=2).stderr)
