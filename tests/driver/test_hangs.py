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

    def test_a_hang_is_captured_with_its_ring_and_process_and_the_log_goes_on(self):
        (pid,), (hang,) = self.record(f"{CLIENT} hang; sleep 1; {DROP_DUMP}; {CLIENT} pulse 70 15 50")
        self.assertEqual([hang[key] for key in ("outcome", "process", "pid")], ["reset", CLIENT, pid])
        self.assertEqual([hang["devcoredump"][key] for key in ("kernel", "process", "pid", "ring")],
                         [self.machine.release, CLIENT, pid, "gfx_0.0.0"])
        # Linux 7.3 resets the ring after 2 s, which is also how long the recorder waits before it reads the waves.
        if self.machine.release.startswith("6.12."):
            self.assertEqual([job["ring"] for job in hang["jobs"]], ["gfx_0.0.0"])
            self.assertEqual(wave_groups(hang), WAVE_GROUPS)

        rows = self.rows("run.csv")
        self.assertEqual(sum("reset:" in row["event"] for row in rows), 1)
        self.assertAlmostEqual(float(rows[-2]["gpu.busy_pct"]), 30, delta=5)

    def test_each_hang_with_a_new_devcoredump_gets_its_own_capture(self):
        pids, hangs = self.record(f"{CLIENT} hang; sleep 1; {DROP_DUMP}; sleep 3; {CLIENT} hang; sleep 1; {DROP_DUMP}")
        self.assertEqual([hang["pid"] for hang in hangs], pids)
