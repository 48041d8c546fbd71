/* Tables are built here from the offsets that a compiler gives for the kernel's structs, not from wavetop's layouts. */
#include "base/random.h"
#include "decode/sensors/gpu_metrics.h"
#include "decode/sensors/range.h"
#include "test.h"

struct blob {
	uint8_t byte[GPU_METRICS_SIZE_MAX];
	size_t size;
	char fields[8192];
};

static struct gpu_metrics table;

/* As the driver starts one: all ones after the header. */
static struct blob blank_of(const char *prefix, unsigned format, unsigned content)
{
	const char *all = test_read("tests/fixtures/gpu_metrics_offsets.txt", NULL);
	char start[16], *fields;
	const char *line = strstr(all, text_format(start, sizeof(start), "\n%s%u.%u ", prefix, format, content));
	struct blob blob;

	CHECK(line);
	blob.size = strtoul(line + strlen(start), &fields, 10);
	text_format(blob.fields, sizeof(blob.fields), "%.*s", (int)strcspn(fields, "\n"), fields);
	memset(blob.byte, 0xff, sizeof(blob.byte));
	memcpy(blob.byte, (uint8_t[]){ blob.size & 0xff, blob.size >> 8, format, content }, 4);
	return blob;
}

static struct blob blank(unsigned format, unsigned content)
{
	return blank_of("", format, content);
}

static struct blob blank_for(const struct layout *layout)
{
	return blank_of(layout->family == LAYOUT_PARTITION ? "xcp" : "", layout->format, layout->content);
}

static void put_at(struct blob *blob, const char *name, size_t index, uint64_t number)
{
	char wanted[64], *plus;
	const char *field = strstr(blob->fields, text_format(wanted, sizeof(wanted), " %s@", name));

	CHECK_THAT(field, "no field %s", name);

	size_t offset = strtoul(field + strlen(wanted), &plus, 10), bytes = strtoul(plus, NULL, 10);

	memcpy(blob->byte + offset + 2 * index, &number, index || bytes > 8 ? 2 : bytes);
}

static void put(struct blob *blob, const char *name, uint64_t number)
{
	put_at(blob, name, 0, number);
}

static struct gpu_metrics decode(const struct blob *blob, const char *chip, uint32_t firmware)
{
	struct gpu_metrics_origin origin = { chip ? asic_chip_by_name(chip) : NULL, firmware };
	struct gpu_metrics decoded;

	CHECK(!chip || origin.chip);
	CHECK_INT(gpu_metrics_decode(blob->byte, blob->size, &origin, &decoded, NULL), 0);
	return decoded;
}

TEST(gpu_metrics_fields_lie_where_the_kernel_puts_them)
{
	CHECK_INT(layout_count, 18);
	for (const struct layout *layout = layouts; layout < layouts + layout_count; layout++) {
		if (!layout->fields)
			continue;

		struct blob blob = blank_for(layout);
		char fields[8192] = "";

		for (struct layout_cursor at = { 0 }; layout_next_field(layout, NULL, 0, &at);)
			text_append(fields, sizeof(fields), " %s@%zu+%d", at.field.name, at.offset,
				    at.field.bytes * at.field.count);
		CHECK_TEXT(fields, blob.fields);
		CHECK_INT(layout->size, blob.size);
	}
}

TEST(gpu_metrics_left_all_ones_gives_no_value)
{
	for (const struct layout *layout = layouts; layout < layouts + layout_count; layout++) {
		if (!layout->fields)
			continue;

		struct blob blob = blank_for(layout);

		table = decode(&blob, NULL, 0);
		for (size_t id = 0; id < METRIC_COUNT; id++)
			CHECK_THAT(isnan(table.value[id]), "%s has a value", metrics[id].key);
		CHECK_CONTAINS(table.why_absent[METRIC_CLOCK_GFX], "leaves it out");
	}
}

TEST(gpu_metrics_of_discrete_cards_are_in_whole_units)
{
	for (unsigned content = 0; content <= 8; content++) {
		struct blob blob = blank(1, content);

		put(&blob, "temperature_hotspot", 81);
		put(&blob, "temperature_mem", 0);
		put(&blob, content < 4 ? "average_socket_power" : "curr_socket_power", 203);
		put(&blob, "current_gfxclk", 2100);
		put(&blob, "pcie_link_speed", 25);
		put(&blob, "average_gfx_activity", 655);
		table = decode(&blob, NULL, 0);
		CHECK_NEAR(table.value[METRIC_TEMP_JUNCTION], 81, 0);
		CHECK_NEAR(table.value[METRIC_POWER_GPU], 203, 0);
		CHECK_NEAR(table.value[METRIC_CLOCK_GFX], 2100, 0);
		CHECK_NEAR(table.value[METRIC_PCIE_SPEED], 2.5, 0);
		CHECK(isnan(table.value[METRIC_TEMP_MEM]) && isnan(table.value[METRIC_DRIVER_BUSY]));
	}
}

TEST(gpu_metrics_with_partitions_give_each_xcc_and_the_busiest_video_engine)
{
	for (unsigned content = 6; content <= 8; content++) {
		struct blob blob = blank(1, content);

		for (size_t half = 0; half < 4; half++) {
			put_at(&blob, "xcp_stats[0].gfx_busy_inst", half, half == 2 ? 5 : 0);
			put_at(&blob, "xcp_stats[1].gfx_busy_inst", half, half % 2 ? 0 : 90 + half);
		}
		put(&blob, "ppt_residency_acc", 7);
		put_at(&blob, "xcp_stats[0].vcn_busy", 1, 40);
		put_at(&blob, "xcp_stats[1].vcn_busy", 1, 3);
		table = decode(&blob, NULL, 0);
		CHECK_INT(table.xcc_count, 4);
		for (size_t i = 0; i < 4; i++)
			CHECK_NEAR(table.xcc_busy_pct[i], ((double[]){ 0, 5, 90, 92 })[i], 0);
		CHECK_NEAR(table.value[METRIC_VIDEO_BUSY], 40, 0);
		CHECK_INT(table.residency[THROTTLER_PPT0], 7);
	}
}

TEST(gpu_metrics_memory_clock_is_never_the_doubled_average)
{
	struct blob blob = blank(1, 3);

	put(&blob, "average_uclk_frequency", 2238);
	CHECK(isnan(decode(&blob, NULL, 0).value[METRIC_CLOCK_MEM]));
	put(&blob, "current_uclk", 1124);
	CHECK_NEAR(decode(&blob, NULL, 0).value[METRIC_CLOCK_MEM], 1124, 0);
}

TEST(gpu_metrics_clocks_that_an_mi100_leaves_at_0_come_from_the_averages)
{
	static const char *const clocks[][2] = { { "current_uclk", "average_uclk_frequency" },
						 { "current_socclk", "average_socclk_frequency" },
						 { "current_vclk0", "average_vclk0_frequency" } };
	struct blob blob = blank(1, 3);

	for (size_t i = 0; i < 3; i++) {
		put(&blob, clocks[i][0], 0);
		put(&blob, clocks[i][1], 1200 - 100 * i);
	}
	for (int named = 0; named < 2; named++) {

		table = decode(&blob, named ? "gfx908" : NULL, 0);
		CHECK_NEAR(table.value[METRIC_CLOCK_MEM], 1200, 0);
		CHECK_NEAR(table.value[METRIC_CLOCK_SOC], 1100, 0);
		CHECK_NEAR(table.value[METRIC_VIDEO_VCLK], 1000, 0);
	}

	struct gpu_metrics radeon = decode(&blob, "gfx1201", 0);

	CHECK_CONTAINS(radeon.why_absent[METRIC_CLOCK_MEM], "does not report");
	CHECK_NEAR(radeon.value[METRIC_VIDEO_VCLK], 0, 0);
}

TEST(gpu_metrics_of_apus_are_in_hundredths_and_thousandths)
{
	const unsigned versions[][2] = { { 2, 0 }, { 2, 1 }, { 2, 2 }, { 2, 3 }, { 2, 4 }, { 3, 0 } };

	for (size_t i = 0; i < 6; i++) {
		struct blob blob = blank(versions[i][0], versions[i][1]);

		put(&blob, "temperature_gfx", 4525);
		put_at(&blob, "temperature_core", 1, 5000);
		put_at(&blob, "temperature_core", 5, 6150);
		put(&blob, "average_socket_power", 15300);
		put(&blob, "average_gfx_activity", 7350);
		table = decode(&blob, NULL, 0);
		CHECK_NEAR(table.value[METRIC_TEMP_EDGE], 45.25, 1e-9);
		CHECK_NEAR(table.value[METRIC_TEMP_CPU], 61.5, 1e-9);
		CHECK_NEAR(table.value[METRIC_POWER_GPU], 15.3, 1e-9);
		CHECK_NEAR(table.value[METRIC_DRIVER_BUSY], 73.5, 1e-9);
	}
}

TEST(gpu_metrics_npu_load_is_the_mean_of_its_columns_and_unknown_if_left_out)
{
	struct blob blob = blank(3, 0);

	CHECK_CONTAINS(decode(&blob, NULL, 0).why_absent[METRIC_NPU_BUSY], "leaves it out");
	for (size_t i = 0; i < 8; i++) {
		put_at(&blob, "average_ipu_activity", i, i < 2 ? 100 : 0);
		put_at(&blob, "average_core_c0_activity", i, 10 * i);
	}
	put(&blob, "current_gfx_maxfreq", 2400);
	table = decode(&blob, NULL, 0);
	CHECK_NEAR(table.value[METRIC_NPU_BUSY], 25, 0);
	CHECK_NEAR(table.value[METRIC_CPU_TOP_CORE], 70, 0);
	CHECK_NEAR(table.value[METRIC_CLOCK_GFX_LIMIT], 2400, 0);
}

TEST(gpu_metrics_socket_power_goes_by_chip_and_firmware_or_is_left_out)
{
	struct blob blob = blank(2, 2);

	put(&blob, "average_socket_power", 15);
	CHECK_NEAR(decode(&blob, "renoir", 0x373200).value[METRIC_POWER_GPU], 15, 0);
	CHECK_NEAR(decode(&blob, "renoir", 0x3731ff).value[METRIC_POWER_GPU], 0.015, 1e-9);
	CHECK_NEAR(decode(&blob, "renoir", 0x40000f).value[METRIC_POWER_GPU], 15, 0);
	CHECK_NEAR(decode(&blob, "renoir", 0x40000e).value[METRIC_POWER_GPU], 0.015, 1e-9);
	CHECK_NEAR(decode(&blob, "vangogh", 0).value[METRIC_POWER_GPU], 0.015, 1e-9);
	CHECK(isnan(decode(&blob, "renoir", 0).value[METRIC_POWER_GPU]));
	CHECK_CONTAINS(decode(&blob, NULL, 0).why_absent[METRIC_POWER_GPU], "unit");
}

TEST(gpu_metrics_load_goes_by_chip_and_firmware_or_is_left_out)
{
	struct blob old = blank(2, 2), new = blank(3, 0);

	put(&old, "average_gfx_activity", 79);
	put(&new, "average_gfx_activity", 79);
	CHECK_NEAR(decode(&old, "renoir", 0).value[METRIC_DRIVER_BUSY], 0.79, 1e-9);
	CHECK(isnan(decode(&old, "vangogh", 0).value[METRIC_DRIVER_BUSY]));
	CHECK_NEAR(decode(&new, NULL, 0x5d4601).value[METRIC_DRIVER_BUSY], 79, 0);
	CHECK_NEAR(decode(&new, NULL, 0x5d4600).value[METRIC_DRIVER_BUSY], 0.79, 1e-9);

	put(&new, "average_vcn_activity", 35);
	CHECK(isnan(decode(&new, "gfx1153", 0).value[METRIC_VIDEO_BUSY]));
	CHECK_NEAR(decode(&new, "gfx1170", 0x10000).value[METRIC_DRIVER_BUSY], 79, 0);
	CHECK_NEAR(decode(&new, "gfx1170", 0x10000).value[METRIC_VIDEO_BUSY], 35, 0);
}

TEST(gpu_metrics_throttle_reasons_are_words_and_kinds)
{
	struct blob navi = blank(1, 3), vega = blank(1, 0), apu = blank(2, 1), instinct = blank(1, 5);
	char words[THROTTLE_TEXT_MAX];

	put(&navi, "throttle_status", 0x1234);
	put(&navi, "indep_throttle_status", 1 | 1ull << 36 | 1ull << 60);
	table = decode(&navi, NULL, 0);
	CHECK_TEXT(throttle_describe(words, table.throttle), "package power, hotspot temperature, reason 60");
	CHECK_NEAR(table.value[METRIC_THROTTLE_POWER], 100, 0);
	CHECK_NEAR(table.value[METRIC_THROTTLE_CURRENT], 0, 0);
	CHECK_NEAR(table.value[METRIC_THROTTLE_THERMAL], 100, 0);

	put(&vega, "throttle_status", 1 << 11);
	CHECK_TEXT(throttle_describe(words, decode(&vega, "vega12", 0).throttle), "package power");
	CHECK_TEXT(throttle_describe(words, decode(&vega, "vega20", 0).throttle), "graphics current");
	CHECK(isnan(decode(&vega, NULL, 0).value[METRIC_THROTTLE_POWER]));

	put(&apu, "throttle_status", 1 << 5);
	CHECK_TEXT(throttle_describe(words, decode(&apu, NULL, 0).throttle), "GPU temperature");
	put(&instinct, "throttle_status", 0);
	CHECK(!decode(&instinct, NULL, 0).throttle_known);
	CHECK(text_ends_with(throttle_describe(words, UINT64_MAX), "reason 63"));
}

TEST(gpu_metrics_keep_another_heat_limit_beside_a_false_hotspot_flag)
{
	struct blob blob = blank(1, 3);
	char words[THROTTLE_TEXT_MAX];

	put(&blob, "temperature_hotspot", 63);
	put(&blob, "indep_throttle_status", 1ull << 36 | 1ull << 38);
	table = decode(&blob, NULL, 0);
	gpu_metrics_check_hotspot(&table, NULL, 110);
	CHECK_TEXT(throttle_describe(words, table.throttle), "graphics regulator temperature");
	CHECK_NEAR(table.value[METRIC_THROTTLE_THERMAL], 100, 0);
}

TEST(gpu_metrics_residency_that_grows_is_throttling)
{
	struct blob blob = blank(3, 0);

	put(&blob, "throttle_residency_spl", 500);
	put(&blob, "throttle_residency_thm_gfx", 70);

	struct gpu_metrics first = decode(&blob, NULL, 0);

	put(&blob, "throttle_residency_spl", 520);

	struct gpu_metrics second = decode(&blob, NULL, 0);

	gpu_metrics_compare_residency(&second, &first);
	CHECK_NEAR(second.value[METRIC_THROTTLE_POWER], 100, 0);
	CHECK_NEAR(second.value[METRIC_THROTTLE_THERMAL], 0, 0);
	gpu_metrics_compare_residency(&first, &second);
	CHECK(isnan(first.value[METRIC_THROTTLE_POWER]));
}

TEST(gpu_metrics_promise_no_current_limit_from_a_second_reading)
{
	struct blob blob = blank(3, 0);

	put(&blob, "throttle_residency_spl", 500);

	struct gpu_metrics first = decode(&blob, NULL, 0), second = first;

	CHECK_CONTAINS(first.why_absent[METRIC_THROTTLE_POWER], "two readings");
	CHECK_CONTAINS(first.why_absent[METRIC_THROTTLE_CURRENT], "no counter for this kind");
	gpu_metrics_compare_residency(&second, &first);
	CHECK_NEAR(second.value[METRIC_THROTTLE_POWER], 0, 0);
	CHECK(isnan(second.value[METRIC_THROTTLE_CURRENT]));
	CHECK_CONTAINS(second.why_absent[METRIC_THROTTLE_CURRENT], "no counter for this kind");
}

TEST(gpu_metrics_say_when_dram_traffic_fills_its_field)
{
	struct blob blob = blank(3, 0);

	put(&blob, "average_dram_reads", 65535);
	put(&blob, "average_dram_writes", 65534);
	table = decode(&blob, NULL, 0);
	CHECK(isnan(table.value[METRIC_DRAM_READ]));
	CHECK_CONTAINS(table.why_absent[METRIC_DRAM_READ], "saturates");
	CHECK_NEAR(table.value[METRIC_DRAM_WRITE], 65534, 0);
}

TEST(gpu_metrics_that_are_damaged_are_refused)
{
	const struct gpu_metrics_origin origin = { 0 };
	struct blob blob = blank(1, 3);

	for (size_t size = 0; size < 130; size++)
		CHECK_INT(gpu_metrics_decode(blob.byte, size, &origin, &table, NULL), size == 120 ? 0 : -EBADMSG);
	memset(blob.byte + 120, 0, 100);
	CHECK_INT(gpu_metrics_decode(blob.byte, 220, &origin, &table, NULL), 0);
	blob.byte[3] = 2;
	CHECK_INT(gpu_metrics_decode(blob.byte, 120, &origin, &table, NULL), -EBADMSG);
	blob.byte[3] = 200;
	CHECK_INT(gpu_metrics_decode(blob.byte, 120, &origin, &table, NULL), -ENOTSUP);
}

TEST(gpu_metrics_of_any_bytes_give_a_possible_value_or_a_reason)
{
	uint64_t seed = 3;

	for (const struct layout *layout = layouts; layout < layouts + layout_count; layout++) {
		if (!layout->fields)
			continue;

		struct blob blob = blank_for(layout);

		for (int round = 0; round < 200; round++) {
			for (size_t i = 4; i < blob.size; i++)
				blob.byte[i] = random_below(&seed, 3) ? 0 : (uint8_t)random_next(&seed);
			table = decode(&blob, NULL, 0);
			for (size_t id = 0; id < METRIC_COUNT; id++)
				CHECK(isnan(table.value[id]) ||
				      (sensor_value_is_possible(&metrics[id], table.value[id]) &&
				       !table.why_absent[id]));
			CHECK(!isnan(table.value[METRIC_CLOCK_GFX]) || table.why_absent[METRIC_CLOCK_GFX]);
		}
	}
}
