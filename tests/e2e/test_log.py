"""`wavetop log`: its format, its files and its signals."""
import fcntl
import json
import os
import shutil
import signal
import subprocess
import unittest

from support import FIXTURES, PATIENCE_S, ROOT, WAVETOP, ProgramTest, parse_log

QUICK = ("--demo", "-i", "20ms")


class LoggerTest(ProgramTest):
    def start(self, *args, **options):
        options = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE} | options
        process = subprocess.Popen([WAVETOP, "log", *QUICK, *args], cwd=self.folder, env=self.env, text=True, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def rows(self, name):
        path = self.folder / name
        text = path.read_text() if path.exists() else ""
        return parse_log(text[:text.rfind("\n") + 1])

    def wait_for_rows(self, name, count=3):
        self.wait_until(lambda: len(self.rows(name)) >= count, f"{count} rows in {name}")

    def meta(self, name):
        return json.loads((self.folder / f"{name}.meta.json").read_text())


class Log(LoggerTest):
    def test_the_card_is_named_when_it_was_chosen_among_several(self):
        done = self.wavetop("log", "--demo=multi", "-i", "20ms", "--count", "1")
        self.assertIn(f"logging GPU 0 ({parse_log(done.stdout)[0]['gpu']}, AMD Radeon RX 7900 XTX)", done.stderr)
        self.assertIn("-d all", done.stderr)
        for options in (["--demo"], ["--demo=multi", "-d", "0"], ["--demo=multi", "-d", "all"]):
            self.assertNotIn("logging GPU", self.wavetop("log", *options, "-i", "20ms", "--count", "1").stderr)

    def test_json_lines_has_the_keys_of_csv_and_the_processes(self):
        columns = list(parse_log(self.wavetop("log", *QUICK, "--count", 1).stdout)[0])
        self.wavetop("log", "--demo", "-i", "200ms", "--count", 3, "-o", "a.jsonl")
        rows = [json.loads(line) for line in (self.folder / "a.jsonl").read_text().splitlines()]
        self.assertEqual([list(row) for row in rows], [columns[:-1] + ["processes", "event"]] * 3)
        self.assertTrue(any(row["processes"] for row in rows))

    def test_the_metadata_has_the_drivers_settings_and_no_other_variables(self):
        self.wavetop("log", "--demo", "-i", "200ms", "--count", 2, "--rate", 500, "-o", "a.csv",
                     env={"RADV_PERFTEST": "nggc", "AMD_API_KEY": "hush", "OTHER": "hush"})
        meta = self.meta("a.csv")
        self.assertEqual((meta["version"], meta["rate_hz"], meta["interval_s"]), (1, 500, 0.2))
        self.assertEqual(meta["environment"]["RADV_PERFTEST"], "nggc")
        self.assertEqual(meta["cards"][0]["facts"]["performance_level"], "auto")
        self.assertNotIn("hush", json.dumps(meta))

    def test_the_metadata_has_the_level_and_the_cap_whatever_the_columns(self):
        self.wavetop("log", "--demo", "-i", "200ms", "--count", 2, "--metrics", "gpu.*", "-o", "a.csv")
        facts = self.meta("a.csv")["cards"][0]["facts"]
        self.assertEqual((facts["performance_level"], facts["power_cap_w"]), ("auto", "339"))

    def test_only_force_replaces_a_file(self):
        (self.folder / "a.csv").write_text("mine\n")
        self.assertIn("--force", self.wavetop("log", *QUICK, "-o", "a.csv", status=1).stderr)
        self.wavetop("log", *QUICK, "--force", "--metrics", "nothing.*", "-o", "a.csv", status=2)
        self.wavetop("log", *QUICK, "--force", "-o", "a.csv", "--", "no-such-command", status=127)
        self.assertEqual((self.folder / "a.csv").read_text(), "mine\n")
        self.wavetop("log", *QUICK, "--force", "--count", 2, "-o", "a.csv")
        self.assertEqual(len(self.rows("a.csv")), 2)

    def test_bad_usage_is_named_and_creates_nothing(self):
        for args, word in [("--append", "--append"), ("--rotate 1M", "-o FILE"), ("-o a --keep 2", "--rotate"),
                           ("-o a --rotate often", "often"), ("--format xml", "jsonl"), ("a.csv", "-o"),
                           ("--", "command"), ("--daemon -- true", "--daemon")]:
            with self.subTest(args):
                self.assertIn(word, self.wavetop("log", *QUICK, *args.split(), status=2).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_place_that_takes_nothing_is_refused_at_once(self):
        for path in ("/dev/full", "absent/a.csv"):
            self.assertIn(path, self.wavetop("log", *QUICK, "-o", path, status=1).stderr)

    def test_each_stopping_signal_leaves_a_complete_log(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            process = self.start("-o", number.name, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
            self.wait_for_rows(number.name)
            process.send_signal(number)
            self.assertEqual(process.wait(PATIENCE_S), 0)
            self.assertTrue((self.folder / number.name).read_text().endswith("\n"))

    def test_a_marker_survives_kill_9_and_append_goes_on(self):
        process = self.start("-o", "a.csv")
        self.wait_for_rows("a.csv")
        process.send_signal(signal.SIGUSR1)
        self.wait_until(lambda: any("marker: 1" in row["event"] for row in self.rows("a.csv")), "the marker")
        process.kill()
        process.wait()
        before = self.rows("a.csv")
        self.wavetop("log", *QUICK, "--append", "--count", 2, "-o", "a.csv")
        self.assertEqual(self.rows("a.csv")[:-2], before)

    def test_a_log_of_the_first_release_keeps_its_columns_whenever_it_is_appended_to(self):
        for name in ("a.csv", "a.jsonl"):
            old = FIXTURES / "format1" / f"run.{name[2:]}"
            shutil.copy(old, self.folder / name)
            shutil.copy(FIXTURES / "format1/run.csv.meta.json", self.folder / f"{name}.meta.json")
            for _ in range(2):
                said = self.wavetop("log", *QUICK, "--append", "--count", 2, "-o", name).stderr
                self.assertIn("keeps its columns", said)
            self.assertTrue((self.folder / name).read_text().startswith(old.read_text()))
            before, after = (self.wavetop_json("report", path) for path in (old, name))
            self.assertEqual(after["rows"], before["rows"] + 4)

    def test_other_metrics_are_not_appended_to_a_log_of_this_release(self):
        self.wavetop("log", *QUICK, "--count", 1, "--metrics", "gpu.*,temp.*", "-o", "a.csv")
        refused = self.wavetop("log", *QUICK, "--count", 1, "--metrics", "temp.*", "--append", "-o", "a.csv", status=1)
        self.assertIn("cannot append", refused.stderr)

    def test_a_closed_pipe_ends_it_quietly(self):
        process = self.start("-i", "1h", stdout=subprocess.PIPE)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual((process.wait(PATIENCE_S), process.stderr.read()), (0, ""))

    def test_sigterm_is_heard_while_stdout_and_stderr_are_blocked(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1)))
        process = self.start("--prometheus", "sign.prom", stdout=writer, stderr=writer)
        self.wait_until((self.folder / "sign.prom").exists, "a sign of rows")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_S), 1)

    def test_ctrl_c_ends_a_log_that_is_stuck_on_its_file(self):
        process = self.start("--daemon", "-o", "a.csv")
        self.wait_for_rows("a.csv")
        (self.folder / "a.csv").rename(self.folder / "old.csv")
        os.mkfifo(self.folder / "a.csv")
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE_S), -signal.SIGINT)
        self.assertIn("is stalled", process.stderr.read())

    def test_a_simulated_log_names_no_real_kernel(self):
        self.wavetop("log", *QUICK, "--count", 1, "-o", "a.csv")
        self.assertRegex(self.meta("a.csv")["kernel"], "-sim$")

    def test_a_slow_reader_gets_every_row(self):
        process = self.start("-i", "1ms", "--count", "400", "--prometheus", "sign.prom", stdout=subprocess.PIPE,
                             pipesize=4096)
        self.wait_until((self.folder / "sign.prom").exists, "a sign of rows")
        self.assertEqual(len(parse_log(process.communicate(timeout=PATIENCE_S)[0])), 400)

    @unittest.skipUnless(shutil.which("logrotate"), "needs logrotate")
    def test_the_logrotate_example_loses_no_row_of_a_daemon(self):
        process = self.start("--daemon", "-o", "gpu.csv")
        self.wait_until((self.folder / "gpu.csv.processes").exists, "the file of processes")
        example = (ROOT / "dist/systemd/wavetop.logrotate").read_text()
        config = self.folder / "logrotate.conf"
        config.write_text(example.replace("/var/log/wavetop", str(self.folder)).replace(
            "systemctl try-reload-or-restart wavetop.service", f"kill -HUP {process.pid}"))
        config.chmod(0o644)
        subprocess.run(["logrotate", "--force", "--state", self.folder / "state", config], check=True)
        self.wait_for_rows("gpu.csv")
        [old] = self.folder.glob("gpu-*.csv")
        self.assertTrue((self.folder / f"{old.name}.processes").exists())
        last, first = self.rows(old.name)[-1], self.rows("gpu.csv")[0]
        self.assertAlmostEqual(float(last["mono_s"]), float(first["mono_s"]) - float(first["interval_s"]), 5)

    def test_a_decimal_comma_locale_changes_no_number(self):
        locale = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        subprocess.run("localedef -i de_DE -f ISO-8859-1 ./de_DE", shell=True, cwd=self.folder, capture_output=True)
        if subprocess.run(["locale", "decimal_point"], env=self.env | locale, capture_output=True).stdout != b",\n":
            self.skipTest("needs the locales package")
        self.wavetop("log", "--demo", "-i", "0.25", "--count", 2, "-o", "a.csv", env=locale)
        for row in self.rows("a.csv"):
            self.assertNotIn(None, row)
            self.assertRegex(row["interval_s"], r"^\d+\.\d+$")
        self.assertEqual(self.meta("a.csv")["interval_s"], 0.25)


class Command(LoggerTest):
    def test_it_keeps_its_streams_and_its_status(self):
        process = self.start("-o", "a.csv", "--", "sh", "-c", "cat; echo err >&2; sleep 0.3; exit 7",
                             stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        out, err = process.communicate("in\n", timeout=PATIENCE_S)
        self.assertEqual((process.returncode, out, self.meta("a.csv")["exit_status"]), (7, "in\n", 7))
        self.assertRegex(err, r"(?m)^err\n(wavetop: a.csv grows.*\n)?wavetop: SIMULATED")
        joules = sum(float(row["energy.gpu_j"] or 0) for row in self.rows("a.csv"))
        self.assertAlmostEqual(float(err.split("Energy")[1].split()[0]), joules, delta=0.06)

    def test_it_starts_with_the_signals_and_descriptors_that_it_would_have_had(self):
        # Of the ignored signals only 1 to 28 count: the C library takes over two higher ones when a thread starts.
        signals = ["sed", "-nE", r"/^SigBlk/p; s/^SigIgn.*(.{7})$/\1/p", "/proc/self/status"]
        for probe in (signals, ["ls", "/proc/self/fd"]):
            self.assertEqual(self.wavetop("log", *QUICK, "--", *probe).stdout,
                             subprocess.check_output(probe, text=True))

    def test_the_log_lasts_until_the_last_descendant_ends(self):
        self.wavetop("log", *QUICK, "-o", "a.csv", "--", "sh", "-c", "setsid sleep 0.6 >&- 2>&- & exit 3", status=3)
        self.assertGreater(sum(float(row["interval_s"]) for row in self.rows("a.csv")), 0.59)

    def test_children_from_before_an_exec_are_not_waited_for(self):
        reader, writer = os.pipe()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, writer)
        subprocess.run(["sh", "-c", 'exec 3<&0; cat <&3 & exec "$0" log --demo -- true', WAVETOP], stdin=reader,
                       stderr=subprocess.DEVNULL, cwd=self.folder, env=self.env, timeout=PATIENCE_S, check=True)

    def test_a_signal_is_the_commands_to_answer(self):
        script = "trap 'exit 9' TERM; touch ready; while :; do sleep 0.05; done"
        process = self.start("--", "sh", "-c", script)
        self.wait_until((self.folder / "ready").exists, "the command")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_S), 9)

    def test_a_command_that_a_signal_kills_leaves_no_warning_of_descendants(self):
        process = self.start("-o", "a.csv", "--", "sleep", "1000")
        self.wait_for_rows("a.csv")
        process.terminate()
        self.assertNotIn("descendant", process.communicate(timeout=PATIENCE_S)[1])
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)

    def test_a_limit_ends_the_log_but_not_the_command(self):
        self.wavetop("log", *QUICK, "--count", 1, "-o", "a.csv", "--", "sh", "-c", "sleep 0.3; exit 4", status=4)
        self.assertEqual(len(self.rows("a.csv")), 1)

    def test_each_steam_launch_gets_a_log_of_its_own(self):
        for _ in range(2):
            self.wavetop("log", *QUICK, "-o", "new/logs/", "--", "env", "AMD_DEBUG=nodcc", "true", "it's",
                         env={"SteamAppId": "730"})
        first, _ = self.folder.glob("new/logs/steam-730-2*.csv")
        self.assertEqual(self.meta(first)["command"], r"env AMD_DEBUG=nodcc true 'it'\''s'")
        self.assertEqual(self.meta(first)["environment"]["AMD_DEBUG"], "nodcc")


class Examples(ProgramTest):
    def test_the_shipped_pair_is_simulated_and_shows_a_busier_gpu(self):
        logs = [ROOT / "logs/before.csv", ROOT / "logs/after.csv"]
        self.assertTrue(all(row["gpu"].startswith("sim:") for log in logs for row in parse_log(log.read_text())))
        [busy] = [each for each in self.wavetop_json("compare", *logs)["metrics"] if each["key"] == "gpu.busy_pct"]
        self.assertTrue(busy["changed"] and busy["delta"] > 0)

    def test_both_encodings_of_format_1_can_still_be_read(self):
        for name in ("run.csv", "run.jsonl"):
            report = self.wavetop_json("report", FIXTURES / "format1" / name)
            self.assertEqual((report["rows"], report["metrics"]["gpu.busy_pct"]["max"]), (3, 61.25))
