"""`log --on-hang`, around a job that never ends, and which the driver times out and resets."""
from guest import CLIENT, WAVE_GROUPS, GuestTest, wave_groups

# Linux 6.12 formats its devcoredump from the start for each page that is read, so here its end takes many minutes.
# Dropping it also lets the kernel make the next.
DROP_DUMP = "for dump in /sys/class/devcoredump/*/data; do echo >$dump; done"


class Hangs(GuestTest):
    expected_trouble = ["ring gfx_0.0.0 timeout"]

    def record(self, script):
        """Logs a script that prints its hung clients' pids. Returns those, and what `decode` makes of each capture."""
        pids = self.shell(f"wavetop log --rate 200 -o run.csv --on-hang hangs -- sh -ec 'sleep 1; {script}'").split()
        folders = self.shell("ls -d hangs/*").split()
        return list(map(int, pids)), [self.json(f"wavetop decode --json {folder}") for folder in folders]

    def is_6_12(self):
        return self.machine.release.startswith("6.12.")

    def assert_has_waves_packet_and_process(self, hang, pid):
        self.assertEqual([hang[key] for key in ("outcome", "process", "pid", "process_source")],
                         ["reset", CLIENT, pid, "kernel"])
        (job,) = hang["jobs"]
        self.assertEqual(job["ring"], "gfx_0.0.0")
        self.assertIn("DISPATCH_DIRECT", job["packet"])
        self.assertEqual(wave_groups(hang), WAVE_GROUPS)
        self.assertAlmostEqual(hang["ended_after_s"], 10 if self.is_6_12() else 2, delta=0.3)

    def test_a_hang_is_captured_with_its_waves_packet_and_process_and_the_log_goes_on(self):
        (pid,), (hang,) = self.record(f"{CLIENT} hang; sleep 1; {DROP_DUMP}; {CLIENT} pulse 70 15 50")
        self.assertEqual([hang["devcoredump"][key] for key in ("kernel", "process", "pid", "ring")],
                         [self.machine.release, CLIENT, pid, "gfx_0.0.0"])
        self.assert_has_waves_packet_and_process(hang, pid)

        rows = self.rows("run.csv")
        self.assertEqual(sum("reset:" in row["event"] for row in rows), 1)
        self.assertAlmostEqual(float(rows[-2]["gpu.busy_pct"]), 30, delta=5)

    def test_two_hangs_4_s_apart_give_two_captures_though_the_kernel_keeps_one_devcoredump(self):
        drop = DROP_DUMP if self.is_6_12() else ":"
        pids, hangs = self.record(f"{CLIENT} hang; sleep 1; {drop}; sleep 1; {CLIENT} hang; sleep 1; {DROP_DUMP}")
        self.assertEqual(len(hangs), 2)
        for hang, pid in zip(hangs, pids):
            self.assert_has_waves_packet_and_process(hang, pid)
        self.assertEqual([hang["devcoredump"] is None for hang in hangs], [False, not self.is_6_12()])
        events = [event.strip() for row in self.rows("run.csv") for event in row["event"].split(";")]
        self.assertEqual(sum(event.startswith("hang:") for event in events), 2)

    def test_capture_saves_a_running_job_and_lets_it_end(self):
        hang = self.json(f"wavetop decode --json $({CLIENT} during wavetop capture now)")
        self.assertIn("DISPATCH_DIRECT", hang["jobs"][0]["packet"])
        self.assertEqual(wave_groups(hang), WAVE_GROUPS)
