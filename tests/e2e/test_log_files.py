"""What happens to a log's files: compression, parts, --force, and outputs that would replace them."""
import gzip
import json
import os
import re
import signal
import subprocess

import test_log
from support import FIXTURES, PATIENCE_S, parse_log
from test_log import QUICK

ROTATING = ("log", *QUICK, "--count", 10, "--rotate", "60ms", "-o", "n.csv")
COMPANIONS = (".meta.json", ".processes")


class FilesTest(test_log.LoggerTest):
    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def unpacked(self, name):
        return subprocess.run(["zcat", name], cwd=self.folder, capture_output=True, text=True).stdout

    def wait_for_packed_rows(self, name):
        self.wait_until(lambda: self.unpacked(name).count("\n") > 3, f"rows in {name}")


class Compressed(FilesTest):
    def test_a_name_that_promises_another_compression_gets_a_warning(self):
        for name in ("a.csv.zst", "a.csv.xz", "a.csv.bz2", "a.csv.gz"):
            said = self.wavetop("log", *QUICK, "--count", 1, "-o", name).stderr
            self.assertEqual(f"{name} will be plain CSV" in said, name != "a.csv.gz")

    def test_it_is_whole_after_kill_9_and_append_goes_on(self):
        for name, header in (("a.csv.gz", 1), ("a.jsonl.gz", 0)):
            process = self.start("-o", name)
            self.wait_for_packed_rows(name)
            self.assertGreater(self.wavetop_json("report", name)["rows"], 2)
            process.send_signal(signal.SIGSTOP)  # Which, unlike SIGKILL, never cuts a write short.
            os.waitpid(process.pid, os.WUNTRACED)
            process.kill()
            process.wait()
            lines = gzip.decompress((self.folder / name).read_bytes()).splitlines()
            self.assertTrue(lines[0].startswith(b"time," if header else b"{"))
            self.wavetop("log", *QUICK, "--count", 2, "--append", "-o", name)
            self.assertEqual(gzip.decompress((self.folder / name).read_bytes()).splitlines()[:-2], lines)
            self.assertEqual(self.wavetop_json("report", name)["rows"], len(lines) - header + 2)

    def test_a_daemon_reopens_it(self):
        process = self.start("--daemon", "-o", "a.csv.gz")
        self.wait_for_packed_rows("a.csv.gz")
        (self.folder / "a.csv.gz").rename(self.folder / "old.csv.gz")
        process.send_signal(signal.SIGHUP)
        self.wait_for_packed_rows("a.csv.gz")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_S), 0)
        old, new = (parse_log(gzip.decompress((self.folder / name).read_bytes()).decode())
                    for name in ("old.csv.gz", "a.csv.gz"))
        self.assertAlmostEqual(float(new[0]["mono_s"]) - float(new[0]["interval_s"]), float(old[-1]["mono_s"]), 4)

    def test_a_log_that_gzip_compressed_can_be_continued(self):
        self.wavetop("log", *QUICK, "--count", 3, "-o", "a.csv")
        subprocess.run(["gzip", "a.csv"], cwd=self.folder, check=True)
        self.wavetop("log", *QUICK, "--count", 2, "--append", "-o", "a.csv.gz")
        self.assertEqual(len(parse_log(gzip.decompress((self.folder / "a.csv.gz").read_bytes()).decode())), 5)

    def test_a_log_that_gzip_renamed_keeps_its_companions_when_its_name_is_used_again(self):
        for tool, name, renamed in (("gzip", "a.csv", "a.csv.gz"), ("gunzip", "b.csv.gz", "b.csv")):
            self.wavetop("log", *QUICK, "-o", name, "--", "sh", "-c", "sleep 0.2; exit 7", status=7)
            before = [(self.folder / (name + suffix)).read_text() for suffix in COMPANIONS]
            subprocess.run([tool, name], cwd=self.folder, check=True)
            self.assertRegex(self.wavetop("report", renamed).stdout, r"(?s)status 7.*Who ran")
            self.wavetop("log", *QUICK, "--count", 2, "-o", name)
            self.assertEqual([(self.folder / (renamed + suffix)).read_text() for suffix in COMPANIONS], before)

    def test_force_removes_the_companions_of_a_log_that_gzip_renamed(self):
        self.wavetop("log", *QUICK, "--count", 2, "-o", "a.csv")
        subprocess.run(["gzip", "a.csv"], cwd=self.folder, check=True)
        self.wavetop("log", *QUICK, "--count", 2, "--force", "-o", "a.csv.gz")
        self.assertEqual([name for name in self.names() if ".gz" not in name], [])

    def test_the_stored_example_is_read_with_both_of_its_runs(self):
        self.assertEqual(self.wavetop_json("report", FIXTURES / "format1-gzip/run.csv.gz")["rows"], 3 + 2)

    def test_the_growth_that_is_announced_is_that_of_the_file(self):
        said = self.wavetop("log", *QUICK, "--count", 25, "-o", "a.csv").stderr
        rows = self.rows("a.csv")
        row_bytes = sum(map(len, (self.folder / "a.csv").read_bytes().splitlines()[1:]))
        mb_per_hour = row_bytes / 1e6 * 3600 / sum(float(row["interval_s"]) for row in rows)
        found = re.search(r"a.csv grows by about ([\d.]+) MB an hour: add .gz", said)
        self.assertAlmostEqual(float(found[1]) / mb_per_hour, 1, delta=0.5)
        self.assertRegex(self.wavetop("log", *QUICK, "--count", 25, "-o", "a.csv.gz").stderr, r"MB an hour\n")


class Parts(FilesTest):
    def test_compressed_parts_keep_their_numbers_and_count_for_keep(self):
        self.wavetop(*ROTATING)
        subprocess.run("gzip n-part*.csv", shell=True, cwd=self.folder, check=True)
        self.wavetop(*ROTATING, "--append")
        self.assertEqual(self.wavetop_json("report", ".")["rows"], 20)
        self.wavetop(*ROTATING, "--append", "--keep", 1)
        self.assertEqual(len({name.split(".")[0] for name in self.names() if "part" in name}), 1)

    def test_force_leaves_nothing_of_the_earlier_run_and_all_of_the_users(self):
        mine = ["n-part000001.csv", "n-part20261227.csv"]
        (self.folder / mine[0]).write_text("notes\n")
        (self.folder / mine[1]).write_bytes((FIXTURES / "format1/run.csv").read_bytes())
        self.wavetop(*ROTATING, "--keep", 2)
        self.assertEqual([name for name in self.names() if "part2" in name], mine[1:])
        (self.folder / "n.csv.frames").mkdir()
        (self.folder / "n.csv.frames/anchors").touch()
        self.wavetop("log", *QUICK, "--count", 2, "--force", "-o", "n.csv")
        self.assertEqual([name for name in self.names() if name != "n.csv.processes"],
                         [*mine, "n.csv", "n.csv.meta.json"])
        self.assertEqual((self.folder / mine[0]).read_text(), "notes\n")


class Disturbed(FilesTest):
    def test_redirected_output_that_is_emptied_begins_again(self):
        with (self.folder / "a.csv").open("w") as output:
            process = self.start(stdout=output)
        self.wait_for_rows("a.csv")
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.truncate(self.folder / "a.csv", 0)
        process.send_signal(signal.SIGCONT)
        self.wait_for_rows("a.csv")
        process.terminate()
        self.assertIn("truncated", process.communicate(timeout=PATIENCE_S)[1])
        self.assertEqual(self.wavetop_json("report", "a.csv")["rows"], len(self.rows("a.csv")))

    def test_the_summary_names_the_file_that_the_log_went_on_in(self):
        process = self.start("-o", "a.csv")
        self.wait_for_rows("a.csv")
        (self.folder / "mine").write_text("mine\n")
        (self.folder / "mine").rename(self.folder / "a.csv")
        self.wait_for_rows("a_2.csv")
        process.terminate()
        self.assertIn("the log is a_2.csv", process.communicate(timeout=PATIENCE_S)[1])


class Overwriting(FilesTest):
    def test_no_output_replaces_an_input_under_any_name(self):
        for name in ("a.csv", "b.csv"):
            self.wavetop("log", *QUICK, "--count", 3, "-o", name)
        self.wavetop("waves", "--demo", "--save", "w.json")
        (self.folder / "soft").symlink_to("a.csv")
        os.link(self.folder / "a.csv", self.folder / "hard")
        (self.folder / "a.csv.frames").mkdir()
        (self.folder / "a.csv.frames/anchors").touch()
        before = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        for command in ("report a.csv --html a.csv", "report a.csv --trace soft", "report soft --html hard",
                        "report . --html b.csv", "report a.csv --html a.csv.meta.json",
                        "report a.csv --html a.csv.frames/anchors", "compare a.csv b.csv --html ./b.csv",
                        "correlate a.csv -o a.csv", "correlate b.csv --mangohud=a.csv -o a.csv",
                        "waves --from w.json --save w.json"):
            for force in ([], ["--force"]):
                with self.subTest(command, force=force):
                    self.assertIn("is an input", self.wavetop(*command.split(), *force, status=1).stderr)
        for command in ("report a.csv --html b.csv", "report . --html=w.json", "correlate a.csv -ob.csv"):
            self.assertIn("add --force", self.wavetop(*command.split(), status=1).stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}, before)

    def test_two_outputs_that_are_one_file_are_refused_under_any_name(self):
        self.wavetop("log", *QUICK, "--count", 3, "-o", "a.csv")
        (self.folder / "soft").symlink_to("h")
        (self.folder / "here").symlink_to(".")
        for exists in (False, True):
            if exists:
                (self.folder / "h").write_text("mine")
            before = self.names()
            for command in ("report a.csv --html h --trace ./h", "report a.csv --html h --trace soft",
                            "correlate a.csv -o here/h --html h", "log --demo --count 1 -o h --prometheus ./h",
                            "log --demo --count 1 -o x --prometheus x.meta.json",
                            "ab --demo -o . --html here/a-001.csv true true"):
                with self.subTest(command, exists=exists):
                    self.assertIn("are the same file", self.wavetop(*command.split(), "--force", status=2).stderr)
            self.assertEqual(self.names(), before)
        self.assertEqual((self.folder / "h").read_text(), "mine")
        self.wavetop("report", "a.csv", "--html", "/dev/null", "--trace", "/dev/null")

    def test_no_output_replaces_a_log_that_is_being_written(self):
        self.start("-o", "live.csv")
        self.wait_for_rows("live.csv")
        done = self.wavetop("report", FIXTURES / "format1/run.csv", "--html", "live.csv", "--force", status=1)
        self.assertIn("another wavetop", done.stderr)

    def test_only_a_users_file_with_a_companions_name_is_in_the_way(self):
        for suffix in COMPANIONS:
            mine = self.folder / f"a.csv{suffix}"
            mine.write_text("mine")
            self.assertIn(mine.name, self.wavetop("log", *QUICK, "--count", 1, "-o", "a.csv", status=1).stderr)
            self.assertEqual(mine.read_text(), "mine")
            mine.unlink()
        for _ in range(2):
            self.wavetop("log", *QUICK, "--count", 10, "-o", "a.csv")
            self.assertEqual(self.names(), ["a.csv", *("a.csv" + suffix for suffix in COMPANIONS)])
            (self.folder / "a.csv").unlink()

    def test_metadata_is_never_written_through_a_link(self):
        (self.folder / "mine").write_text("mine")
        for option in ("--force", "--append"):
            (self.folder / "a.csv.meta.json").symlink_to("mine")
            self.assertIn("a.csv.meta.json", self.wavetop("log", *QUICK, "-o", "a.csv", status=1).stderr)
            self.wavetop("log", *QUICK, "--count", 1, option, "-o", "a.csv")
            self.assertEqual(json.loads((self.folder / "a.csv.meta.json").read_text())["version"], 1)
            self.assertEqual((self.folder / "mine").read_text(), "mine")
            for path in self.folder.glob("a.csv*"):
                path.unlink()

    def test_a_newline_in_a_name_begins_no_line_of_a_message(self):
        for name in ("a\nwavetop: b", "a\n  b"):
            self.assertEqual(self.wavetop("report", name, status=1).stderr.count("\n"), 1)
        self.assertNotIn("\nb.csv", self.wavetop("log", *QUICK, "--count", 1, "-o", "a\nb.csv").stderr)
