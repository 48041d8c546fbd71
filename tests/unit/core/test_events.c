#include "support/watch.h"

TEST(a_reset_is_a_state_and_an_event_and_sampling_comes_back)
{
	watch_card("navi21", "steady");
	watch_run(2);
	sim_reset(sim, 0, 4 * SECOND);
	watch_run(6);
	CHECK(watch_rows_in(STATE_RESET) >= 2 && watch_events("reset") >= 1);
	CHECK(watch.row[2]->samples == 0 && isnan(row_get(watch.row[2], METRIC_GPU_BUSY)));
	watch_run(3);
	CHECK_INT(watch_rows_in(STATE_ACTIVE), 3);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), 60, 2);
	watch_end();
}

static void check_one_reset_is_told(const char *chip, const char *globs, int64_t interval_ns, int64_t length_ns)
{
	watch_machine(chip, "steady");
	watch.config.interval_ns = interval_ns;
	watch.config.metrics = globs;
	watch_start();
	watch_run(2);
	machine_reset(length_ns);
	watch_run(20);
	CHECK_INT(watch_events("reset: "), 1);
	CHECK_INT(watch_events("video memory"), length_ns && !strstr(chip, "radeon"));
	if (interval_ns == SECOND && !globs)
		CHECK_NEAR(watch_mean("driver.resets_per_s") * (double)watch.count, 1, 0.1);
	watch_end();
}

TEST(a_reset_of_any_kind_and_length_is_one_event)
{
	static const int64_t lengths_ns[] = { 0, 100 * MILLISECOND, 6 * SECOND };

	for (size_t i = 0; i < ARRAY_SIZE(lengths_ns); i++) {
		check_one_reset_is_told("navi21", NULL, SECOND, lengths_ns[i]);
		check_one_reset_is_told("navi21", NULL, 10 * SECOND, lengths_ns[i]);
		check_one_reset_is_told("navi21", "gpu.busy_pct", 100 * MILLISECOND, lengths_ns[i]);
	}
	check_one_reset_is_told("hawaii-radeon", NULL, SECOND, SECOND);
}

static void check_two_resets_are_told(int64_t length_ns, double apart_s)
{
	watch_card("navi21", "steady");
	watch_run(2);
	for (int i = 0; i < 2; i++) {
		machine_reset(length_ns);
		machine_wait(llround(apart_s * 1e9));
	}
	watch_run(5);
	CHECK_INT(watch_events("reset: "), 2);
	CHECK_NEAR(watch_mean("driver.resets_per_s") * (double)watch.count, 2, 0.2);
	watch_end();
}

TEST(resets_in_quick_succession_are_as_many_events_as_the_rate_counts)
{
	check_two_resets_are_told(0, 2);
	check_two_resets_are_told(100 * MILLISECOND, 2);
	check_two_resets_are_told(SECOND, 2);
	check_two_resets_are_told(3 * SECOND, 8);
}

TEST(an_unplugged_card_is_lost_and_is_found_when_it_returns)
{
	watch_card("navi21", "steady");
	watch_run(2);
	sim_set_plugged(sim, 0, false);
	watch_run(5);
	CHECK_INT(watch_events("lost"), 1);
	CHECK(watch.row[4]->state == STATE_LOST && isnan(row_get(watch.row[4], METRIC_ENERGY_GPU)));
	sim_set_plugged(sim, 0, true);
	watch_run(3);
	CHECK_INT(watch_events("found"), 1);
	watch_run(3);
	CHECK_NEAR(watch_mean("gpu.busy_pct"), 60, 2);
	CHECK(watch_mean("temp.edge_c") > 20);
	watch_end();
}

TEST(system_suspend_and_a_clock_step_are_told_apart)
{
	watch_card("navi21", "steady");
	timebase_virtual_suspend(virtual, 3600 * SECOND);
	watch_run(2);
	CHECK_INT(watch_events("suspend: the system slept for 1 h 00 min"), 1);
	CHECK_INT(watch_events("clock step"), 0);
	CHECK_INT(watch.row[1]->time_ns,
		  VIRTUAL_START_UNIX_NS + watch.row[1]->mono_ns - VIRTUAL_START_NS + 3600 * SECOND);
	timebase_virtual_step(virtual, -30 * SECOND);
	watch_run(2);
	CHECK_INT(watch_events("clock step: the date was set back by 30 s"), 1);
	CHECK_INT(watch_events("suspend"), 0);
	watch_end();
}

TEST(rows_that_nobody_takes_are_dropped_and_counted_but_keep_their_events)
{
	watch_machine("navi21", "steady");
	watch.config.interval_ns = MILLISECOND;
	watch.config.metrics = "gpu.busy_pct";
	watch_start();
	monitor_add_marker(watch.monitor, "needle");
	machine_wait(9 * SECOND);
	watch_run(1);
	CHECK(watch.count < 5000);
	CHECK_INT(watch_events("rows were dropped"), 1);
	CHECK_INT(watch_events("marker: needle"), 1);
	watch_end();
}

TEST(an_overflow_drops_whole_intervals_even_while_one_is_half_taken)
{
	watch_machine("navi21", "steady");
	sim_add_card(sim, "vega10", "steady");
	watch.config.interval_ns = MILLISECOND;
	watch.config.metrics = "gpu.busy_pct";
	watch_start();
	row_free(monitor_take(watch.monitor));
	watch_run(5);
	CHECK_INT(watch_events("rows were dropped"), 2);
	CHECK_INT(watch.count % 2, 1);
	for (size_t i = 1; i < watch.count; i += 2)
		CHECK(!strcmp(watch.row[i]->gpu, gpus.gpu->id) && watch.row[i]->mono_ns == watch.row[i + 1]->mono_ns);
	watch_end();
}

TEST(a_flood_of_markers_is_kept_or_counted_and_hides_no_other_event)
{
	watch_card("navi21", "steady");
	for (int i = 0; i < 300; i++)
		monitor_add_marker(watch.monitor, "flood");
	timebase_virtual_step(virtual, -30 * SECOND);
	watch_run(3);
	CHECK_INT(watch_events("marker: flood"), 256);
	CHECK_INT(watch_events("gap: 44 events were dropped"), 1);
	CHECK_INT(watch_events("clock step"), 1);
	watch_end();
}

static struct timebase plain_time;
static task_step *collector_step;

static int64_t late_step(void *context)
{
	return collector_step(context) + 10 * SECOND;
}

static struct task *start_collector_late(struct timebase *time, const char *name, task_step *step, void *context)
{
	if (!strcmp(name, "rows")) {
		collector_step = step;
		step = late_step;
	}
	return plain_time.task_start(time, name, step, context);
}

TEST(a_starved_collector_tells_of_the_samples_and_readings_that_found_no_room)
{
	watch_machine("navi21", "steady");
	plain_time = *virtual;
	virtual->task_start = start_collector_late;
	watch.config.interval_ns = 100 * MILLISECOND;
	watch_start();
	watch_run(11);
	CHECK_INT(watch_events("samples were skipped"), 1);
	CHECK_INT(watch_events("sensor readings were dropped"), 1);
	watch_end();
}

TEST(a_run_that_takes_no_time_still_has_a_row)
{
	watch_machine("navi21", "steady");
	CHECK_INT(watch_try_start(), 0);
	monitor_stop(watch.monitor, true);
	watch_run(0);
	CHECK_INT(watch.count, 1);
	CHECK(isnan(row_get(watch.row[0], METRIC_GPU_BUSY)));
	watch_end();
}

TEST(stopping_turns_the_unfinished_interval_into_a_short_row)
{
	watch_card("navi21", "steady");
	watch_run(1.47);
	monitor_stop(watch.monitor, true);
	watch_run(0);
	CHECK_INT(watch.count, 1);
	CHECK_NEAR(seconds_of(watch.row[0]->interval_ns), 0.5, 0.01);
	CHECK_NEAR((double)watch.row[0]->samples, 500, 10);
	watch_end();
}
