#include "log/write/prometheus.h"
#include "test.h"

static struct card card = { .gpu = "sim:0000:03:00.0", .name = "A \"card\" \\\n", .gfx = "gfx1030" };
static struct columns *columns;
static struct prometheus *exporter;
static char text[8192]; /* The export after the last row. */

static const char *keys[] = { "gpu.busy_pct", "grbm_status.ta_busy_pct", "clock.gfx_mhz", "energy.gpu_j" };
static const double unknown[] = { NAN, NAN, NAN, NAN };

/* The values are those of `keys`. Returns the export after this row. */
static const char *after_row(int64_t interval_ms, enum row_state state, const double values[4], const char *event)
{
	static int64_t now_ns;

	if (!exporter) {
		columns = columns_new();
		for (size_t i = 0; i < 4; i++)
			columns_add(columns, keys[i]);
		exporter = prometheus_new(columns);
		prometheus_add_card(exporter, &card);
	}

	struct row row = { .columns = columns,
			   .gpu = "sim:0000:03:00.0",
			   .state = state,
			   .value = (double *)values,
			   .interval_ns = interval_ms * MILLISECOND };
	FILE *stream = fmemopen(text, sizeof(text), "w");

	row.mono_ns = now_ns += row.interval_ns;
	events_parse(&row.events, event ?: "");
	prometheus_add_row(exporter, &row);
	events_clear(&row.events);
	prometheus_print(exporter, stream);
	fclose(stream);
	return text;
}

#define GPU "{gpu=\"sim:0000:03:00.0\""

TEST(counters_add_up_in_base_units)
{
	after_row(2000, STATE_ACTIVE, (double[]){ 50, 10, 2400, 300 }, NULL);
	after_row(1000, STATE_RESET, unknown, "marker: reset;reset: why");
	after_row(1000, STATE_ACTIVE, (double[]){ 25, 5, 2475, 100.5 }, NULL);
	CHECK_CONTAINS(text, "\nwavetop_gpu_busy_seconds_total" GPU "} 1.25\n");
	CHECK_CONTAINS(text, "\nwavetop_sampled_seconds_total" GPU "} 3\n");
	CHECK_CONTAINS(text, "\nwavetop_gpu_busy_ratio" GPU "} 0.25\n");
	CHECK_CONTAINS(text, "\nwavetop_energy_gpu_joules_total" GPU "} 400.5\n");
	CHECK_CONTAINS(text, "\nwavetop_clock_gfx_hertz" GPU "} 2475000000\n");
	CHECK_CONTAINS(text, GPU ",register=\"grbm_status\",field=\"ta_busy\"} 0.25\n");
	CHECK_CONTAINS(text, GPU ",kind=\"reset\"} 1\n");
	CHECK_CONTAINS(text, GPU ",name=\"A \\\"card\\\" \\\\?\",gfx=\"gfx1030\",simulated=\"true\"} 1\n");
}

TEST(a_card_that_works_one_minute_in_five_has_a_load_of_a_fifth)
{
	after_row(60000, STATE_ACTIVE, (double[]){ 100, 10, 2400, 1 }, NULL);
	after_row(40000, STATE_IDLE, unknown, NULL);
	after_row(200000, STATE_ASLEEP, unknown, NULL);
	CHECK_CONTAINS(text, "\nwavetop_gpu_busy_seconds_total" GPU "} 60\n");
	CHECK_CONTAINS(text, "\nwavetop_sampled_seconds_total" GPU "} 300\n");
}

TEST(what_is_set_on_an_idle_card_stays_set_through_its_rest)
{
	keys[2] = "grbm_status.cb_clean_pct";
	keys[3] = "breakdown.idle_pct";
	after_row(10000, STATE_ACTIVE, (double[]){ 80, 50, 30, 20 }, NULL);
	after_row(90000, STATE_IDLE, unknown, NULL);
	CHECK_CONTAINS(text, ",field=\"ta_busy\"} 5\n");
	CHECK_CONTAINS(text, ",field=\"cb_clean\"} 93\n");
	CHECK_CONTAINS(text, "\nwavetop_breakdown_idle_seconds_total" GPU "} 92\n");
}

TEST(rest_is_not_counted_where_the_work_is_unknown)
{
	CHECK_CONTAINS(after_row(5000, STATE_IDLE, unknown, NULL), "\nwavetop_sampled_seconds_total" GPU "} 5\n");
	after_row(1000, STATE_ACTIVE, (double[]){ 100, 10, 2400, 1 }, NULL);
	after_row(5000, STATE_ACTIVE, unknown, NULL);
	CHECK_CONTAINS(after_row(5000, STATE_IDLE, unknown, NULL), "\nwavetop_sampled_seconds_total" GPU "} 6\n");
}

TEST(time_is_known_by_any_sampled_metric)
{
	CHECK_CONTAINS(after_row(2000, STATE_ACTIVE, (double[]){ NAN, 10, NAN, NAN }, NULL),
		       "\nwavetop_sampled_seconds_total" GPU "} 2\n");
}

TEST(a_reading_outlasts_short_rows_but_not_its_card)
{
	const double known[] = { 50, 10, 2400, 1 };

	CHECK(!strstr(after_row(10, STATE_ACTIVE, unknown, NULL), "joules"));
	after_row(10, STATE_ACTIVE, known, NULL);
	CHECK_CONTAINS(after_row(10, STATE_ACTIVE, unknown, NULL), "hertz");
	CHECK(!strstr(after_row(5000, STATE_ACTIVE, unknown, NULL), "hertz"));
	after_row(10, STATE_ACTIVE, known, NULL);
	after_row(10, STATE_LOST, unknown, NULL);
	CHECK(!strstr(text, "hertz") && strstr(text, "joules_total" GPU "} 2\n"));
}
