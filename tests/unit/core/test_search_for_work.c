/* What the search for work costs beside a resting card, and how soon it finds some. */
#include "core/hang/suspects.h"
#include "core/monitor/policy.h"
#include "support/watch.h"

#define SLEEPERS 300
#define HOLDERS_FDINFO "/proc/4999999/fdinfo/0"

static void start_among_sleepers(void)
{
	for (int i = 0; i < SLEEPERS; i++)
		ADD_PROCESS(.pid = PID + i, .name = "old", .plain_files = 20);
	ADD_PROCESS(.pid = PID - 1, .name = "holder", .gpu_files = 1);
	watch_start();
	watch_run(20);
}

static void watch_among_sleepers(const char *chip, const char *load)
{
	watch_machine(chip, load);
	start_among_sleepers();
}

/* The firmware's figure does not show copies, so only this process's fdinfo can. */
static void start_copying_in_an_old_process(void)
{
	ADD_PROCESS(.pid = PID + SLEEPERS / 2, .name = "old", .plain_files = 20, .gpu_files = 1, .work_share = 1);
	sim_set_load(sim, 0, "copy");
}

static int seconds_until_polled(void)
{
	int seconds = 0;

	do
		watch_run(1);
	while (++seconds < 60 && !watch.row[0]->samples);
	return seconds;
}

static uint64_t calls_per_second(void)
{
	uint64_t before = sim_call_count(sim);

	watch_run(100);
	return (sim_call_count(sim) - before) / 100;
}

TEST(no_process_is_looked_at_while_the_card_sleeps_and_its_first_work_is_seen_at_once)
{
	watch_among_sleepers("navi23", "idle");

	uint64_t scans = sim_file_reads(sim, HOLDERS_FDINFO);

	CHECK(scans > 0);
	CHECK(calls_per_second() < SLEEPERS / 10);
	CHECK_INT(sim_file_reads(sim, HOLDERS_FDINFO), scans);
	start_copying_in_an_old_process();
	CHECK_INT(seconds_until_polled(), 1);
	watch_end();
}

TEST(the_hang_recorder_looks_at_no_process_either_until_the_card_wakes)
{
	watch_machine("navi23", "idle");

	struct suspects *suspects = suspects_new(host);

	watch.config.listener = (struct process_listener){ suspects_see, suspects, SECOND };
	start_among_sleepers();

	uint64_t scans = sim_file_reads(sim, HOLDERS_FDINFO);

	watch_run(100);
	CHECK_INT(sim_file_reads(sim, HOLDERS_FDINFO), scans);
	CHECK(!suspects_work(suspects, 0).busy);
	sim_set_load(sim, 0, "steady");
	watch_run(1);
	CHECK(suspects_work(suspects, 0).busy);
	watch_end();
	suspects_free(suspects);
}

static void check_scans_in_ten_seconds(int64_t interval_ns, bool processes, int expected)
{
	watch_machine("navi21", "steady");

	struct suspects *suspects = suspects_new(host);

	watch.config.listener = (struct process_listener){ suspects_see, suspects, SECOND };
	watch.config.interval_ns = interval_ns;
	watch.config.processes = processes;
	start_among_sleepers();

	uint64_t before = sim_file_reads(sim, HOLDERS_FDINFO);

	watch_run(10);
	CHECK_INT(sim_file_reads(sim, HOLDERS_FDINFO) - before, expected);
	CHECK(suspects_work(suspects, 0).busy);
	watch_end();
	suspects_free(suspects);
}

TEST(the_hang_recorder_shares_the_rows_scan_and_alone_scans_at_its_own_period)
{
	check_scans_in_ten_seconds(SECOND, true, 10);
	check_scans_in_ten_seconds(100 * MILLISECOND, false, 10);
	check_scans_in_ten_seconds(60 * SECOND, false, 10);
}

TEST(a_long_sleep_does_not_water_down_the_work_that_ends_it)
{
	watch_among_sleepers("navi23", "idle");
	watch_run(1000);
	sim_set_load(sim, 0, "light");
	CHECK_INT(seconds_until_polled(), 1);
	watch_end();
}

TEST(an_old_process_that_starts_copying_is_seen_at_once_while_the_firmware_watches_an_idle_card)
{
	watch_among_sleepers("navi21", "idle");
	start_copying_in_an_old_process();
	CHECK_INT(seconds_until_polled(), 1);
	watch_end();
}

TEST(every_process_is_asked_each_second_while_an_idle_card_is_left_alone)
{
	watch_among_sleepers("navi23", "steady");
	sim_set_load(sim, 0, "idle");
	watch_run(4);
	CHECK_INT(watch.row[3]->state, STATE_IDLE);
	start_copying_in_an_old_process();
	CHECK_INT(seconds_until_polled(), 1);
	watch_end();
}

TEST(idleness_takes_a_whole_second)
{
	struct policy policy = { .has_registers = true, .samples_show_work = true };

	policy_begin(&policy, GPU_AWAKE, 0);
	policy_see_samples(&policy, (struct sampler_counts){ .taken = 750 }, 750 * MILLISECOND);
	CHECK_INT(policy.state, STATE_ACTIVE);
	policy_see_samples(&policy, (struct sampler_counts){ .taken = 1000 }, SECOND);
	CHECK_INT(policy.state, STATE_IDLE);
}

static size_t active_rows_after_a_minute_of_work(bool beside_a_sleeper)
{
	watch_machine("navi23", "idle");
	if (beside_a_sleeper)
		sim_add_card(sim, "navi23", "idle");
	ADD_PROCESS(.pid = PID, .name = "game", .gpu_files = 1, .work_share = 1);
	watch_start();
	watch_run(20);
	sim_set_load(sim, 0, "steady");
	watch_run(60);
	sim_set_load(sim, 0, "idle");
	watch_run(10);

	size_t rows = watch_rows_in(STATE_ACTIVE);

	watch_end();
	return rows;
}

TEST(work_that_has_ended_is_not_taken_for_new_because_another_card_sleeps)
{
	CHECK_INT(active_rows_after_a_minute_of_work(true), active_rows_after_a_minute_of_work(false));
}

/* The card sleeps at the start, so the refusal comes only with the first work. */
TEST(a_card_whose_registers_are_refused_late_is_watched_while_it_works_and_then_sleeps)
{
	watch_machine("navi23", "idle");
	sim_set_root(sim, false);
	sim_set_conditions(sim, SIM_NO_PERMISSION);
	watch_run(20);
	watch_start();
	sim_set_load(sim, 0, "steady");
	watch_run(10);
	watch_run(20);
	CHECK_INT(watch_rows_in(STATE_ACTIVE), 20);
	sim_set_load(sim, 0, "idle");
	watch_run(15);
	CHECK(sim_audit(sim, 0).asleep);

	sim_set_conditions(sim, 0);
	sim_set_load(sim, 0, "steady");
	CHECK(seconds_until_polled() <= 10);
	watch_end();
}

TEST(samples_that_fail_are_not_taken_for_a_card_at_rest)
{
	struct policy policy = { .has_registers = true, .samples_show_work = true, .autosuspend_ns = 5 * SECOND };
	const struct sampler_counts failing = { .taken = 900, .working = 900, .failing = true };

	policy_begin(&policy, GPU_AWAKE, 0);
	policy_see_samples(&policy, failing, SECOND);
	CHECK_INT(policy.state, STATE_ACTIVE);
	policy_see_samples(&policy, failing, 2 * SECOND);
	policy_see_samples(&policy, failing, 3 * SECOND);
	CHECK_INT(policy.state, STATE_IDLE);
}

static struct policy idle_policy(void)
{
	struct policy policy = { .has_registers = true, .samples_show_work = true, .autosuspend_ns = -1 };

	policy_begin(&policy, GPU_AWAKE, 0);
	policy_see_samples(&policy, (struct sampler_counts){ .taken = 1000 }, SECOND);
	CHECK_INT(policy.state, STATE_IDLE);
	return policy;
}

TEST(samples_that_fail_do_not_refute_the_firmware)
{
	struct policy policy = idle_policy();
	const struct sampler_counts failing = { .taken = 1000, .failing = true };

	policy_see_firmware(&policy, 60, 2 * SECOND);
	policy_see_samples(&policy, failing, 3 * SECOND);
	policy_see_samples(&policy, failing, 5 * SECOND);
	policy_see_firmware(&policy, 60, 5 * SECOND);
	CHECK_INT(policy.state, STATE_ACTIVE);
}

TEST(a_card_without_a_firmware_figure_is_looked_at_again_after_its_samples_failed)
{
	struct policy policy = idle_policy();

	policy_see_samples(&policy, (struct sampler_counts){ .taken = 1000, .failing = true }, 2 * SECOND);
	policy_see_firmware(&policy, NAN, 5 * SECOND);
	CHECK(policy_polls(&policy));
}
