#include "support/watch.h"

static void watch_sleeping_laptop(void)
{
	watch_machine("navi23", "idle");
	watch_run(10);
	CHECK(sim_audit(sim, 0).asleep);
}

TEST(a_sleeping_card_is_named_and_logged_without_waking_it)
{
	watch_sleeping_laptop();
	watch.config.processes = watch.config.details = true;
	watch_start();
	watch_run(60);
	CHECK_CONTAINS(monitor_card(watch.monitor, 0)->name, "Radeon");
	CHECK_INT(watch_rows_in(STATE_ASLEEP), 60);
	CHECK(isnan(watch_mean("temp.edge_c")) && isnan(watch_mean("gpu.busy_pct")));
	monitor_stop(watch.monitor, true);
	CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
	watch_end();
}

TEST(a_card_whose_work_ends_gets_to_sleep_and_stays_asleep)
{
	for (enum power_mode mode = POWER_AUTO; mode <= POWER_PASSIVE; mode += 2) {
		watch_machine("navi23", "steady");
		watch.config.power = mode;
		watch_start();
		watch_run(3);
		CHECK_INT(watch_rows_in(STATE_ACTIVE), 3);
		sim_set_load(sim, 0, "idle");
		watch_run(11);
		watch_run(30);
		CHECK_INT(watch_rows_in(STATE_ASLEEP), 30);
		monitor_stop(watch.monitor, true);
		CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
		watch_end();
	}
}

TEST(an_idle_desktop_card_is_let_into_gfxoff_and_keeps_its_sensors)
{
	watch_card("navi21", "idle");
	watch_run(20);
	CHECK(sim_audit(sim, 0).kept_on_ns < 1500 * MILLISECOND);
	CHECK_INT(watch.row[19]->state, STATE_IDLE);
	CHECK(isnan(row_get(watch.row[19], METRIC_GPU_BUSY)) && row_get(watch.row[19], METRIC_TEMP_EDGE) > 20);
	watch_end();
}

static size_t rows_with_temperature(void)
{
	size_t rows = 0;

	for (size_t i = 0; i < watch.count; i++)
		rows += !isnan(row_get(watch.row[i], METRIC_TEMP_EDGE));
	return rows;
}

TEST(an_idle_card_keeps_its_sensors_for_as_long_as_it_lights_a_display)
{
	watch_machine("navi23", "steady");
	machine_set_text(machine_device_file(0, "drm/card1/card1-DP-1/enabled"), "enabled\n");
	machine_set_text(machine_device_file(0, "drm/card1/card1-DP-1/dpms"), "On\n");
	watch_start();
	sim_set_load(sim, 0, "idle");
	watch_run(20);
	CHECK_INT(watch.row[19]->state, STATE_IDLE);
	CHECK_INT(rows_with_temperature(), 20);
	machine_set_text(machine_device_file(0, "drm/card1/card1-DP-1/dpms"), "Off\n");
	watch_run(15);
	CHECK_INT(watch.row[14]->state, STATE_ASLEEP);
	watch_end();
}

TEST(a_card_gets_to_sleep_when_runtime_suspend_is_allowed_during_the_run)
{
	watch_machine("navi23", "steady");
	machine_set_text(machine_device_file(0, "power/control"), "on\n");
	watch_start();
	sim_set_load(sim, 0, "idle");
	watch_run(10);
	machine_set_text(machine_device_file(0, "power/control"), "auto\n");
	watch_run(15);
	CHECK_INT(watch.row[14]->state, STATE_ASLEEP);
	watch_end();
}

static void check_sleep_follows_a_hold(enum power_mode mode, enum sim_hold hold, double within_s)
{
	watch_machine("navi23", "steady");
	sim_set_holds(sim, 0, hold);
	watch.config.power = mode;
	watch_start();
	watch_run(3);
	sim_set_load(sim, 0, "idle");
	watch_run(15);
	CHECK(!sim_audit(sim, 0).asleep);
	sim_set_holds(sim, 0, 0);
	watch_run(within_s);
	CHECK_THAT(sim_audit(sim, 0).asleep, "mode %d, hold %d: the card is still awake", mode, hold);
	watch_end();
}

TEST(a_card_gets_to_sleep_once_its_rocm_process_has_ended)
{
	check_sleep_follows_a_hold(POWER_AUTO, SIM_HOLD_ROCM, 15);
	check_sleep_follows_a_hold(POWER_PASSIVE, SIM_HOLD_ROCM, 15);
}

TEST(a_card_that_once_stayed_awake_gets_another_chance_to_sleep)
{
	check_sleep_follows_a_hold(POWER_AUTO, SIM_HOLD_UNSEEN, 60);
	check_sleep_follows_a_hold(POWER_PASSIVE, SIM_HOLD_UNSEEN, 60);
}

TEST(passive_mode_never_takes_work_on_a_user_queue_for_rest_to_let_the_card_sleep)
{
	watch_machine("navi23", "idle");
	sim_set_holds(sim, 0, SIM_HOLD_USER_QUEUE);
	watch.config.power = POWER_PASSIVE;
	watch_start();
	watch_run(12);
	sim_set_load(sim, 0, "steady");
	watch_run(10);
	watch_run(150);
	CHECK_INT(watch_rows_in(STATE_ACTIVE), 150);
	watch_end();
}

static void check_work_is_noticed(const char *chip, const char *load, unsigned conditions, double within_s, double pct)
{
	watch_machine(chip, "idle");
	sim_set_root(sim, false);
	sim_set_conditions(sim, conditions);
	watch_start();
	watch_run(15);
	sim_set_load(sim, 0, load);
	watch_run(within_s);
	watch_run(5);
	for (size_t i = 0; i < watch.count; i++)
		CHECK_THAT(watch.row[i]->samples >= 990, "%s, %s: row %zu has %d samples", chip, load, i,
			   (int)watch.row[i]->samples);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), pct, 2);
	watch_end();
}

TEST(polling_resumes_within_an_interval_of_a_readable_processs_work)
{
	check_work_is_noticed("navi21", "steady", 0, 1, 60);
	check_work_is_noticed("navi21", "light", 0, 1, 5);
	check_work_is_noticed("navi23", "steady", 0, 1, 60);
}

TEST(work_that_fdinfo_hides_is_noticed_too)
{
	check_work_is_noticed("navi21", "rocm", 0, 1, 90);
	check_work_is_noticed("navi23", "rocm", 0, 9, 90);
	check_work_is_noticed("hawaii-radeon", "steady", 0, 5, 60);
}

TEST(firmware_stuck_at_100_does_not_keep_an_idle_card_polled)
{
	watch_machine("renoir", "idle");
	sim_set_file(sim, "/sys/bus/pci/devices/0000:03:00.0/gpu_busy_percent", "100\n", 4);
	watch_start();
	watch_run(120);
	CHECK_NEAR(watch_mean("driver.busy_pct"), 100, 0);
	CHECK(sim_audit(sim, 0).kept_on_ns < 8 * SECOND);
	watch_end();
}

TEST(always_polls_a_sleeping_card_and_passive_reads_no_register)
{
	watch_sleeping_laptop();
	watch.config.power = POWER_ALWAYS;
	watch_start();
	watch_run(20);
	CHECK_INT(watch_rows_in(STATE_ACTIVE), watch.count);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), 0, 0);
	watch_end();

	watch_machine("navi21", "steady");
	watch.config.power = POWER_PASSIVE;
	watch_start();
	watch_run(5);
	CHECK_NEAR(watch_mean("driver.busy_pct"), 60, 5);
	CHECK_INT(sim_audit(sim, 0).counts.register_reads, 0);
	watch_end();
}

TEST(a_low_rate_does_not_toggle_gfxoff)
{
	watch_machine("navi21", "idle");
	watch.config.power = POWER_ALWAYS;
	watch.config.rate_hz = 1;
	watch_start();

	int64_t before_ns = sim_audit(sim, 0).gfxoff_ns;

	watch_run(30);
	CHECK_INT(sim_audit(sim, 0).gfxoff_ns, before_ns);
	CHECK_INT(watch.row[10]->samples, 1);
	watch_end();
}

TEST(a_long_row_counts_its_paused_time_as_idle)
{
	watch_machine("navi21", "full");
	watch.config.interval_ns = 60 * SECOND;
	watch_start();
	watch_run(15);
	sim_set_load(sim, 0, "idle");
	watch_run(45);
	CHECK_INT(watch.count, 1);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), 25, 1.5);
	CHECK_NEAR(watch_mean("breakdown.idle_pct"), 75, 1.5);
	watch_end();
}
