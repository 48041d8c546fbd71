#include "metric/bits.h"
#include "metric/columns.h"
#include "test.h"

TEST(every_key_is_unique_ends_in_its_unit_and_has_help)
{
	struct columns *columns = columns_new();

	for (int id = 0; id < METRIC_COUNT; id++) {
		const struct metric *metric = &metrics[id];

		CHECK_THAT(columns_add(columns, metric->key) == id, "%s is there twice", metric->key);
		CHECK_THAT(text_ends_with(metric->key, units[metric->unit].suffix), "%s", metric->key);
		CHECK_THAT(strlen(metric->help) > 20 && *metric->source && *metric->label, "%s", metric->key);
	}
	columns_free(columns);
}

TEST(bits_that_mean_idle_when_set_are_marked)
{
	struct bit_description bit;

	CHECK(bit_describe("sdma1_status_reg.idle_pct", &bit) && (bit.flags & METRIC_SET_WHEN_IDLE));
	CHECK(bit_describe("grbm_status.cb_clean_pct", &bit) && (bit.flags & METRIC_SET_WHEN_IDLE));
	CHECK(bit_describe("grbm_status.cb_busy_pct", &bit) && !(bit.flags & METRIC_SET_WHEN_IDLE));
	CHECK(!bit_describe("grbm_statu.cb_busy_pct", &bit) && !bit_describe("grbm_status._pc", &bit));
}

TEST(request_flags_and_fifo_depths_are_not_sampled)
{
	CHECK(bit_is_sampled(&status_registers[0], "TA_BUSY", 1 << 14));
	CHECK(!bit_is_sampled(&status_registers[0], "ME0PIPE0_CMDFIFO_AVAIL", 0xf));
	CHECK(!bit_is_sampled(&status_registers[0], "GDS_DMA_RQ_PENDING", 1 << 9));
}

/* Wilson's intervals for 50 and 0 of 100 are 40.38 to 59.62 and 0 to 3.70. */
TEST(the_sampling_error_is_half_of_wilsons_interval)
{
	CHECK_NEAR(metric_sampling_error(50, 100), 9.62, 0.01);
	CHECK_NEAR(metric_sampling_error(0, 100), 1.85, 0.01);
	CHECK(isnan(metric_sampling_error(50, 0)));
}
