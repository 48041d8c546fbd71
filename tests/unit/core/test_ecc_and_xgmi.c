#include <inttypes.h>

#include "base/random.h"
#include "decode/sensors/ecc.h"
#include "support/watch.h"

#define DEVICE "/sys/bus/pci/devices/0000:03:00.0/"

static double total(const char *key)
{
	double sum = 0;

	for (size_t i = 0; i < watch.count; i++)
		sum += watch.row[i]->value[columns_find(watch.row[i]->columns, key)] *
		       seconds_of(watch.row[i]->interval_ns);
	return sum;
}

TEST(ecc_rates_add_up_to_the_errors_at_any_interval)
{
	static const int64_t intervals_ns[] = { 100 * MILLISECOND, SECOND, 10 * SECOND };

	for (size_t i = 0; i < ARRAY_SIZE(intervals_ns); i++) {
		watch_machine("mi210", "rocm");
		watch.config.interval_ns = intervals_ns[i];
		watch.config.metrics = "ecc.*";
		sim_add_ecc_errors(sim, 0, 1000, 1);
		watch_last_row(20);
		CHECK_INT(watch_events("ecc"), 0);
		sim_add_ecc_errors(sim, 0, 40, 2);

		const struct row *row = watch_last_row(20);

		CHECK_NEAR(total("ecc.corrected_per_s"), 40, 0.5);
		CHECK_NEAR(total("ecc.uncorrected_per_s"), 2, 0.05);
		CHECK_NEAR(row_get(row, METRIC_ECC_CORRECTED_ERRORS), 1040, 0);
		CHECK_NEAR(row_get(row, METRIC_ECC_UNCORRECTED_ERRORS), 3, 0);
		CHECK_NEAR(row_get(row, METRIC_ECC_DEFERRED_ERRORS), 0, 0);
		CHECK_INT(watch_events("ecc: 2 uncorrected in umc"), 1);
		CHECK(sim_file_reads(sim, DEVICE "ras/gfx_err_count") <= 40 / 5 + 1);
		watch_end();
	}
}

TEST(ecc_counts_are_not_read_unless_chosen_or_from_a_sleeping_card)
{
	watch_machine("mi300x", "rocm");
	watch.config.metrics = "power.*,xgmi.*";
	watch_last_row(10);
	CHECK_INT(sim_file_reads(sim, DEVICE "ras/umc_err_count"), 0);
	CHECK_INT(sim_file_reads(sim, DEVICE "xgmi_error"), 0);
	watch_end();

	watch_machine("navi23", "idle");
	machine_set_text(DEVICE "ras/umc_err_count", "ue: 0\nce: 0\n");
	watch_run(10);
	CHECK(isnan(row_get(watch_last_row(20), METRIC_ECC_CORRECTED_ERRORS)));
	CHECK_INT(sim_file_reads(sim, DEVICE "ras/umc_err_count"), 0);
	watch_end();
}

TEST(a_block_that_comes_late_or_steps_back_is_no_burst_of_errors)
{
	watch_machine("navi21", "full");
	machine_set_text(DEVICE "ras/aca_umc", "ue: 0\nce: 7\n");
	machine_set_text(DEVICE "ras/gfx_err_count", "Query currently inaccessible\n");
	machine_set_text(DEVICE "ras/features", "feature mask: 0x1\n");

	const struct row *row = watch_last_row(2);

	CHECK_NEAR(row_get(row, METRIC_ECC_CORRECTED_ERRORS), 7, 0);
	CHECK_CONTAINS(dict_get(&row->absent, "ecc.corrected_per_s"), "two readings");
	CHECK_CONTAINS(dict_get(&row->absent, "ecc.deferred_errors"), "does not report");

	machine_set_text(DEVICE "ras/gfx_err_count", "ue: 5\nce: 500\n");
	row = watch_last_row(6);
	CHECK_NEAR(row_get(row, METRIC_ECC_CORRECTED_ERRORS), 507, 0);
	CHECK_NEAR(row_get(row, METRIC_ECC_CORRECTED), 0, 0);

	machine_set_text(DEVICE "ras/gfx_err_count", "ue: 0\nce: 0\n");
	CHECK_CONTAINS(dict_get(&watch_last_row(5)->absent, "ecc.corrected_per_s"), "went backwards");

	sim_break_file(sim, DEVICE "ras/aca_umc", -EINVAL);
	sim_break_file(sim, DEVICE "ras/gfx_err_count", -EINVAL);
	row = watch_last_row(7);
	CHECK(isnan(row_get(row, METRIC_ECC_CORRECTED)) && isnan(row_get(row, METRIC_ECC_CORRECTED_ERRORS)));
	CHECK_CONTAINS(dict_get(&row->absent, "ecc.corrected_errors"), "no counts");
	watch_end();
}

TEST(ecc_text_gives_the_counts_that_were_printed_and_nothing_else)
{
	static const char *const bad[] = {
		"", "ue: 1\n", "ue: -1\nce: 0\n", "ue: 1x\nce: 0", "ue:\nce:\n", "ue: 18446744073709551615\nce: 0\n"
	};
	struct ecc_counts counts;
	uint64_t state = 12;
	char text[128];

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK_THAT(!ecc_parse(bad[i], &counts), "%s", bad[i]);
	for (int i = 0; i < 1000; i++) {
		uint64_t ue = random_next(&state) >> (20 + i % 44), ce = random_next(&state) >> 32;

		text_format(text, sizeof(text), "ue: %" PRIu64 "\nce: %" PRIu64 "\n%s", ue, ce, i % 2 ? "de: 3\n" : "");
		CHECK(ecc_parse(text, &counts));
		CHECK(counts.count[ECC_UNCORRECTED] == ue && counts.count[ECC_CORRECTED] == ce);
		CHECK_INT(counts.known[ECC_DEFERRED], i % 2);
		text[random_next(&state) % strlen("ue:")] = 'x';
		CHECK(!ecc_parse(text, &counts));
	}
}

/* Each of 7 links reads 2,000,000 KB and writes half as much in a busy second. */
TEST(xgmi_traffic_is_summed_over_the_links_on_both_kernels)
{
	for (int newer = 0; newer < 2; newer++) {
		watch_machine("mi300x", "full");
		sim_set_conditions(sim, newer ? SIM_LINUX_7_3 : 0);
		sim_set_links_down(sim, 0, 1 << 4);

		const struct row *row = watch_last_row(3);

		CHECK_NEAR(row_get(row, METRIC_XGMI_READ), 13671.875, 1);
		CHECK_NEAR(row_get(row, METRIC_XGMI_WRITTEN), 6835.9, 1);
		CHECK_NEAR(row_get(row, METRIC_XGMI_SPEED), 32, 0);
		CHECK_NEAR(row_get(row, METRIC_XGMI_LANES), 16, 0);
		CHECK_TEXT(dict_get(&monitor_card(watch.monitor, 0)->facts, "xgmi"), "7 links to 7 other GPUs");
		if (newer)
			CHECK(row_get(row, METRIC_XGMI_LINKS_UP) == 6 && row_get(row, METRIC_XGMI_LINKS_DOWN) == 1);
		else
			CHECK(isnan(row_get(row, METRIC_XGMI_LINKS_UP)) && dict_get(&row->absent, "xgmi.links_up"));
		watch_end();
	}
}

TEST(a_table_that_stands_still_gives_no_xgmi_rate)
{
	char table[4096];

	watch_machine("mi300x", "full");
	sim_set_conditions(sim, SIM_LINUX_7_3);
	watch_last_row(2);

	ssize_t size = host_read_file(host, DEVICE "gpu_metrics", table, sizeof(table));

	sim_set_file(sim, DEVICE "gpu_metrics", table, (size_t)size);

	const struct row *row = watch_last_row(3);

	CHECK(isnan(row_get(row, METRIC_XGMI_READ)));
	CHECK_CONTAINS(dict_get(&row->absent, "xgmi.read_mib_per_s"), "not updating");
	watch_end();
}
