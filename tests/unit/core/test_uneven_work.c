/* Work that comes and goes, at the default --power, against the simulator's own account of it. */
#include "analysis/totals.h"
#include "log/write/prometheus.h"
#include "support/watch.h"

#define STEP_S 0.1

struct trial {
	const char *chip, *load;
	unsigned holds, conditions;
	double rest_s, work_s;
	int64_t interval_ns;
};

struct outcome {
	double true_pct, true_j; /* The energy is that of the time awake. */
	double report_pct, firmware_pct, prometheus_pct, energy_j, energy_coverage, power_w;
	struct sim_audit audit;
};

static double sample_of(const char *text, const char *name)
{
	char start[METRIC_KEY_MAX];
	const char *line = strstr(text, text_format(start, sizeof(start), "\n%s{", name));

	CHECK_THAT(line, "no %s", name);
	return strtod(strchr(line, '}') + 1, NULL);
}

static double exported_busy_pct(const struct prometheus *exporter)
{
	char *text;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	prometheus_print(exporter, stream);
	fclose(stream);

	double pct = 100 * sample_of(text, "wavetop_gpu_busy_seconds_total") /
		     sample_of(text, "wavetop_sampled_seconds_total");

	free(text);
	return pct;
}

/* Two minutes of rest and work in turn. */
static struct outcome run_trial(struct trial trial)
{
	struct outcome outcome = { 0 };

	watch_machine(trial.chip, "idle");
	sim_set_root(sim, false);
	sim_set_conditions(sim, trial.conditions);
	sim_set_holds(sim, 0, trial.holds);
	watch.config.rate_hz = 200;
	watch.config.interval_ns = trial.interval_ns ?: SECOND;
	watch_start();

	const struct columns *columns = monitor_columns(watch.monitor);
	struct totals *totals = totals_new(columns);
	struct prometheus *exporter = prometheus_new(columns);
	long rest_steps = lround(trial.rest_s / STEP_S), period_steps = rest_steps + lround(trial.work_s / STEP_S);

	prometheus_add_card(exporter, monitor_card(watch.monitor, 0));
	for (long step = 0; step < lround(120 / STEP_S); step++) {
		if (step % period_steps == rest_steps)
			sim_set_load(sim, 0, trial.load);
		else if (step % period_steps == 0)
			sim_set_load(sim, 0, "idle");
		if (!sim_audit(sim, 0).asleep)
			outcome.true_j += sim_sensors(sim, 0).power_w * STEP_S;
		watch_run(STEP_S);
		for (size_t i = 0; i < watch.count; i++) {
			totals_add(totals, watch.row[i]);
			prometheus_add_row(exporter, watch.row[i]);
		}
	}
	outcome.audit = sim_audit(sim, 0);
	outcome.true_pct = 100 * (double)outcome.audit.busy_ns[SIM_GUI] / (double)outcome.audit.elapsed_ns;
	outcome.report_pct = totals_mean(totals, columns->column_of[METRIC_GPU_BUSY]);
	outcome.firmware_pct = totals_mean(totals, columns->column_of[METRIC_DRIVER_BUSY]);
	outcome.power_w = totals_mean(totals, columns->column_of[METRIC_POWER_GPU]);
	outcome.prometheus_pct = exported_busy_pct(exporter);
	outcome.energy_j = totals_energy(totals, &outcome.energy_coverage);
	prometheus_free(exporter);
	totals_free(totals);
	watch_end();
	return outcome;
}

static void check_truth(struct trial trial, double energy_share)
{
	struct outcome got = run_trial(trial);

	CHECK_THAT(fabs(got.report_pct - got.true_pct) < 2 && fabs(got.energy_j / got.true_j - 1) < energy_share,
		   "%s, %s, holds %u, %.1f s of work after %.1f: %.1f%% for %.1f%%, %.0f J for %.0f J", trial.chip,
		   trial.load, trial.holds, trial.work_s, trial.rest_s, got.report_pct, got.true_pct, got.energy_j,
		   got.true_j);
	CHECK_INT(got.audit.counts.wakeups, 0);
}

TEST(jobs_and_bursts_give_the_true_mean_and_energy_on_any_card)
{
	static const struct trial cards[] = {
		{ .chip = "navi31", .load = "full" },
		{ .chip = "navi31", .load = "rocm", .holds = SIM_HOLD_ROCM },
		{ .chip = "navi23", .load = "full" },
		{ .chip = "navi23", .load = "full", .conditions = SIM_LINUX_7_3 },
		{ .chip = "navi23", .load = "full", .holds = SIM_HOLD_DISPLAY },
		{ .chip = "navi23", .load = "rocm", .holds = SIM_HOLD_ROCM, .conditions = SIM_LINUX_7_3 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cards); i++) {
		struct trial jobs = cards[i], bursts = cards[i], rare = cards[i];

		jobs.rest_s = 7.3, jobs.work_s = 3;
		bursts.rest_s = 4.8, bursts.work_s = 0.5;
		rare.rest_s = 33.4, rare.work_s = 5;
		check_truth(jobs, 0.1);
		check_truth(bursts, 0.25);
		check_truth(rare, 0.1);
	}
}

TEST(work_on_a_user_queue_is_found_once_the_card_is_seen_to_stay_awake)
{
	check_truth((struct trial){ "navi23", "full", SIM_HOLD_USER_QUEUE, SIM_LINUX_7_3, 7.3, 3, SECOND }, 0.1);
}

TEST(report_and_prometheus_give_one_mean_at_any_interval)
{
	static const int64_t intervals_ns[] = { 4 * MILLISECOND, 100 * MILLISECOND, SECOND, 10 * SECOND, 60 * SECOND };
	static const char *const chips[] = { "navi21", "navi23" };

	for (size_t chip = 0; chip < ARRAY_SIZE(chips); chip++) {
		for (size_t i = 0; i < ARRAY_SIZE(intervals_ns); i++) {
			struct outcome got =
				run_trial((struct trial){ chips[chip], "steady", 0, 0, 27.6, 10, intervals_ns[i] });
			double awake_s = seconds_of(got.audit.elapsed_ns - got.audit.asleep_ns);

			CHECK_NEAR(got.report_pct, got.true_pct, 0.6);
			CHECK_NEAR(got.prometheus_pct, got.report_pct, 0.01);
			CHECK_NEAR(got.firmware_pct, got.true_pct, 1.5);
			CHECK_NEAR(got.energy_j / got.true_j, 1, 0.08);
			CHECK_NEAR(got.power_w / (got.true_j / awake_s), 1, 0.08);
			CHECK_NEAR(got.energy_coverage, awake_s / 120, 0.03);
		}
	}
}

TEST(an_idle_night_keeps_its_energy_whatever_holds_the_card_awake)
{
	for (unsigned hold = SIM_HOLD_DISPLAY; hold <= SIM_HOLD_UNSEEN; hold <<= 1) {
		struct outcome got = run_trial((struct trial){ "navi23", "idle", hold, 0, 200, 1, SECOND });

		CHECK_NEAR(got.energy_j / got.true_j, 1, 0.01);
		CHECK_NEAR(got.energy_coverage, 1, 0.01);
		CHECK_NEAR(got.report_pct, 0, 0);
		CHECK(got.audit.kept_on_ns < got.audit.elapsed_ns / 50);
	}
}

TEST(a_card_sleeps_once_its_recurring_work_has_ended)
{
	watch_card("navi23", "idle");
	for (int job = 0; job < 5; job++) {
		sim_set_load(sim, 0, "full");
		watch_run(1);
		sim_set_load(sim, 0, "idle");
		watch_run(4);
	}
	CHECK_INT(watch_rows_in(STATE_ACTIVE), 4);
	watch_run(15);
	CHECK(sim_audit(sim, 0).asleep);
	watch_end();
}

TEST(a_card_sleeps_once_what_held_it_lets_go)
{
	for (unsigned hold = SIM_HOLD_DISPLAY; hold <= SIM_HOLD_UNSEEN; hold <<= 1) {
		watch_machine("navi23", "idle");
		sim_set_holds(sim, 0, hold);
		watch_start();
		watch_run(600);
		sim_set_holds(sim, 0, 0);
		watch_run(hold & (SIM_HOLD_DISPLAY | SIM_HOLD_ROCM) ? 12 : 145);
		CHECK_THAT(sim_audit(sim, 0).asleep, "hold %u", hold);
		CHECK_INT(sim_audit(sim, 0).counts.wakeups, 0);
		watch_end();
	}
}

TEST(two_monitors_do_not_keep_a_card_awake_in_turns)
{
	struct monitor *second;

	watch_machine("navi23", "idle");
	sim_set_holds(sim, 0, SIM_HOLD_UNSEEN);
	watch_start();
	watch_run(43.4);
	CHECK_INT(monitor_new(&gpus, &watch.config, &second, &watch.err), 0);
	CHECK_INT(monitor_start(second, &watch.err), 0);
	sim_set_holds(sim, 0, 0);
	watch_run(280);
	CHECK(sim_audit(sim, 0).asleep);
	monitor_free(second);
	watch_end();
}
