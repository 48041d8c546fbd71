#include "analysis/totals.h"
#include "test.h"

static struct {
	struct columns *columns;
	struct totals *totals;
	struct row *row;
} run;

static void run_begin(void)
{
	static const char *const keys[] = { "gpu.busy_pct",
					    "power.gpu_w",
					    "energy.gpu_j",
					    "breakdown.idle_pct",
					    "grbm_status.cb_clean_pct",
					    "rlc_gpm_stat.gfx_power_status_pct",
					    "rest.idle_pct",
					    "rest.asleep_pct" };

	run.columns = columns_new();
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		columns_add(run.columns, keys[i]);
	run.totals = totals_new(run.columns);
	run.row = row_new(run.columns);
}

/* Rows of a second, as the first release wrote them. */
static void run_add(int rows, enum row_state state, double busy_pct, double power_w)
{
	struct row *row = run.row;

	row->state = state;
	row->interval_ns = SECOND;
	row->value[0] = row->value[5] = busy_pct;
	row->value[1] = row->value[2] = power_w;
	row->value[3] = row->value[4] = 100 - busy_pct;
	for (int i = 0; i < rows; i++) {
		row->mono_ns += SECOND;
		totals_add(run.totals, row);
	}
}

static void run_end(void)
{
	row_free(run.row);
	totals_free(run.totals);
	columns_free(run.columns);
}

TEST(idle_and_asleep_count_as_no_work_but_a_reset_is_unknown)
{
	run_begin();
	run_add(10, STATE_ASLEEP, NAN, NAN);
	run_add(10, STATE_ACTIVE, 60, 100);
	run_add(20, STATE_IDLE, NAN, 10);
	run_add(10, STATE_RESET, NAN, NAN);
	CHECK_NEAR(totals_mean(run.totals, 0), 15, 1e-9);
	CHECK_NEAR(totals_coverage(run.totals, 0), 0.8, 1e-9);
	CHECK_NEAR(totals_mean(run.totals, 3), 85, 1e-9);
	CHECK_NEAR(totals_mean(run.totals, 4), 85, 1e-9);
	CHECK_NEAR(totals_mean(run.totals, 5), 60, 1e-9);
	run_end();
}

TEST(a_load_that_was_never_measured_is_not_0_for_its_rest)
{
	run_begin();
	run_add(50, STATE_ASLEEP, NAN, NAN);
	CHECK_NEAR(totals_mean(run.totals, 0), 0, 0);
	run_add(2, STATE_ACTIVE, NAN, 100);
	run_add(50, STATE_IDLE, NAN, 10);
	CHECK(isnan(totals_mean(run.totals, 0)));
	CHECK(isnan(totals_of_run(run.totals, METRIC_RUN_GPU)));
	run_end();
}

TEST(a_row_that_ends_just_as_work_begins_keeps_its_rest)
{
	static const int lengths_s[] = { 2, 10 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths_s); i++) {
		run_begin();
		run_add(1, STATE_ACTIVE, 100, 100);
		row_clear(run.row);
		run.row->state = STATE_ACTIVE;
		run.row->interval_ns = lengths_s[i] * SECOND;
		row_set(run.row, METRIC_REST_IDLE, 0);
		row_set(run.row, METRIC_REST_ASLEEP, 99);
		totals_add(run.totals, run.row);
		row_clear(run.row);
		run_add(1, STATE_ACTIVE, 100, 100);
		CHECK_NEAR(totals_mean(run.totals, 0), 100 * (2 + 0.01 * lengths_s[i]) / (2 + lengths_s[i]), 1e-6);
		run_end();
	}
}

TEST(time_in_which_wavetop_was_stopped_is_not_rest)
{
	run_begin();
	run_add(1, STATE_ACTIVE, 60, 100);
	events_parse(&run.row->events, "gap: wavetop was held up for 1 s");
	run_add(1, STATE_IDLE, NAN, NAN);
	CHECK_NEAR(totals_mean(run.totals, 0), 60, 0);
	run_end();
}

TEST(energy_bridges_an_unread_idle_card_and_says_what_it_leaves_out)
{
	char left_out[128];
	double coverage;

	run_begin();
	for (int i = 0; i < 10; i++) {
		run_add(1, STATE_IDLE, NAN, 17);
		run_add(6, STATE_IDLE, NAN, NAN);
	}
	CHECK_NEAR(totals_energy(run.totals, &coverage), 70 * 17, 1e-9);
	CHECK_TEXT(totals_energy_left_out(run.totals, left_out, sizeof(left_out)), "");
	run_add(25, STATE_ASLEEP, NAN, NAN);
	run_add(5, STATE_LOST, NAN, NAN);
	CHECK_NEAR(totals_energy(run.totals, &coverage), 70 * 17, 1e-9);
	CHECK_NEAR(coverage, 0.7, 1e-9);
	CHECK_TEXT(totals_energy_left_out(run.totals, left_out, sizeof(left_out)),
		   "25 s asleep and 5 s without a power reading");
	run_end();
}
