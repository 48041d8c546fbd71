"""`info`, `log` and the screen."""
from card.chip import GRBM_STATUS
from card.firmware import POWER_CAP_W, SENSORS
from guest import CLIENT, CLIENT_VRAM_MIB, GuestTest

POWER_W = SENSORS["power.gpu_w"][0]


class Info(GuestTest):
    def test_a_user_gets_the_cards_name_and_what_its_firmware_says(self):
        info = self.json("wavetop info --json", "user")
        card, = info["gpus"]
        self.assertFalse(info["simulated"])
        self.assertEqual([card[key] for key in ("gpu", "name", "gfx", "apu")],
                         ["0000:01:00.0", "AMD Radeon RX 6500 XT", "gfx1034", False])
        self.assertEqual([card["facts"][key] for key in ("chip", "vbios", "access")],
                         ["navi24", "WAVETOP-TEST", "ioctl"])
        expected = {key: value for key, (value, _) in SENSORS.items()} | {
            "power.cap_w": POWER_CAP_W, "temp.junction_limit_c": 110, "mem.vram_total_mib": 4080, "gpu.busy_pct": 0}
        self.assertEqual({key: card["metrics"].get(key) for key in expected}, expected)

    def test_a_running_job_shows_in_the_blocks_that_it_uses_and_in_no_other(self):
        expected = {"gpu.busy_pct": 100, "driver.busy_pct": 100, "grbm_status.spi_busy_pct": 100,
                    "grbm_status.ta_busy_pct": 0, "dma.busy_pct": 0}
        for user in "user", "root":
            with self.subTest(user=user):
                card, = self.json(f"{CLIENT} during wavetop info --json", user)["gpus"]
                self.assertEqual({key: card["metrics"].get(key) for key in expected}, expected)

    def test_the_self_check_passes_under_load(self):
        report = self.shell(f"{CLIENT} pulse 120 15 50 & wavetop info --check; wait $!")
        for check in "chip", "ioctl", "debugfs", "rate", "sensors":
            self.assertRegex(report, rf"ok +{check} ")
        self.assertRegex(report, r"ok +processes +1 ")


class Log(GuestTest):
    def test_a_users_log_has_the_clients_share_its_memory_and_the_energy(self):
        self.shell(f"wavetop log -o run.csv -- {CLIENT} pulse 100 15 50", "user")
        rows = self.rows("run.csv")[1:4]
        self.assertEqual([row["state"] for row in rows], ["active"] * 3)
        for row in rows:
            self.assertAlmostEqual(float(row["gpu.busy_pct"]), 30, delta=2)
            self.assertAlmostEqual(float(row["cmd.gfx_pct"]), 30, delta=2)
            self.assertAlmostEqual(float(row["cmd.vram_mib"]), CLIENT_VRAM_MIB, delta=0.5)
            self.assertAlmostEqual(float(row["energy.gpu_j"]), POWER_W, delta=1)
        meta = self.json("cat run.csv.meta.json")
        self.assertEqual((meta["kernel"], meta["exit_status"]), (self.machine.release, 0))

    def test_root_gets_the_rings_jobs_and_each_process(self):
        pid = int(self.shell(f"{CLIENT} pulse 80 30 50 & echo $!; "
                             "wavetop log --count 3 --metrics 'gpu.*,fences.*' -o run.jsonl; wait $!"))
        row = self.json("tail -n 1 run.jsonl")
        self.assertAlmostEqual(row["gpu.busy_pct"], 60, delta=2)
        self.assertAlmostEqual(row["fences.gfx_0.0.0_per_s"], 20, delta=1.5)
        process, = row["processes"]
        self.assertEqual((process["pid"], process["name"]), (pid, CLIENT))
        self.assertAlmostEqual(process["gfx_pct"], 60, delta=2)

    def test_an_idle_card_is_left_alone_and_later_work_is_not_lost(self):
        # The jobs are long, since the card's firmware gives the load of the instant, and not a mean.
        self.shell(f"wavetop log --count 24 -o run.csv & sleep 20; {CLIENT} pulse 4 900 1000; wait $!")
        rows = self.rows("run.csv")
        self.assertEqual({row["state"] for row in rows[5:19]}, {"idle"})
        self.assertEqual(rows[-2]["state"], "active")
        self.assertAlmostEqual(float(rows[-2]["gpu.busy_pct"]), 90, delta=2)
        # A thousand a second: for the 4 s of work, and for a tenth of the rest.
        self.assertLess(self.machine.chip.reads[GRBM_STATUS], 6000)
        report = self.json("wavetop report --json run.csv")
        busy_s = report["metrics"]["gpu.busy_pct"]["mean"] / 100 * 24
        self.assertAlmostEqual(busy_s, 4 * 0.9, delta=0.3)  # docs/power.md: a quarter of a second may be missed.
        self.assertAlmostEqual(report["energy_j"] / 24, POWER_W, delta=1)


class Screen(GuestTest):
    def test_the_overview_shows_the_load_the_sensors_and_the_client(self):
        screen = self.shell(f"""
            {CLIENT} pulse 90 15 50 &
            tmux -u new-session -d -x 100 -y 30 'wavetop; echo $? >status'
            sleep 3.5; tmux capture-pane -p; tmux send-keys q; wait $!""", "user")
        self.assertRegex(screen, r"^wavetop +AMD Radeon RX 6500 XT +gfx1034 .*LIVE")
        self.assertRegex(screen, r"GPU busy\D+(29|30|31)%")
        self.assertRegex(screen, rf"Power\D+{POWER_W} / {POWER_CAP_W} W")
        self.assertRegex(screen, rf"{CLIENT} +(29|30|31)\.\d .* {CLIENT_VRAM_MIB} ")
        self.assertEqual(self.shell("cat status"), "0\n")
