/* The tables in tests/fixtures/gpu_metrics are what gcc makes of Linux 7.3's own field lists
 * (SMU_13_0_6_METRICS_FIELDS and its like), with invented values. */
#include "base/random.h"
#include "decode/sensors/gpu_metrics.h"
#include "decode/sensors/range.h"
#include "test.h"

/* Some of the kernel's AMDGPU_METRICS_* values. */
enum { ID_HOTSPOT, ID_MEM_TEMP, ID_POWER = 3, ID_ENERGY = 7, ID_CYCLES = 9, ID_PPT = 11, ID_LINK_SPEED = 17 };
enum { TYPE_U8, TYPE_S8, TYPE_U16, TYPE_S16, TYPE_U32, TYPE_U64 = 6 };
enum { IN_NONE, IN_CELSIUS = 2, IN_WATTS, IN_GTS = 6 };

static const struct gpu_metrics_origin origin;
static uint8_t built[256];
static size_t built_size;
static struct gpu_metrics table;

static void begin(void)
{
	memcpy(built, (uint8_t[]){ 8, 0, 1, 9, 0, 0, 0, 0 }, 8);
	built_size = 8;
}

/* One value of that many bytes, whatever the tag says. */
static void add(unsigned id, unsigned type, unsigned unit, unsigned count, size_t bytes, int64_t value)
{
	uint64_t tag = unit << 24 | type << 20 | id << 10 | count;

	memcpy(built + built_size, &tag, 8);
	memcpy(built + built_size + 8, &value, bytes);
	built_size += 8 + bytes;
	built[0] = (uint8_t)built_size;
	built[4]++;
}

static struct gpu_metrics decode(const void *blob, size_t size)
{
	struct gpu_metrics decoded;

	CHECK_INT(gpu_metrics_decode(blob, size, &origin, &decoded, NULL), 0);
	return decoded;
}

static const char *fixture(const char *name, size_t *size)
{
	char path[96];

	return test_read(text_format(path, sizeof(path), "tests/fixtures/gpu_metrics/%s.bin", name), size);
}

TEST(tagged_metrics_are_read_in_each_chips_own_order)
{
	const char *const names[] = { "v1_9-smu13", "v1_9-smu15" };
	const double wanted[METRIC_COUNT] = {
		[METRIC_TEMP_JUNCTION] = 74, [METRIC_TEMP_MEM] = 58,	   [METRIC_TEMP_VR_SOC] = 51,
		[METRIC_POWER_GPU] = 655,    [METRIC_DRIVER_BUSY] = 45,	   [METRIC_MEM_BUSY] = 33,
		[METRIC_PCIE_LANES] = 16,    [METRIC_PCIE_SPEED] = 32,	   [METRIC_CLOCK_GFX] = 2050,
		[METRIC_CLOCK_SOC] = 1140,   [METRIC_CLOCK_MEM] = 1300,	   [METRIC_VIDEO_VCLK] = 29,
		[METRIC_VIDEO_DCLK] = 22,    [METRIC_VIDEO_JPEG_BUSY] = 9, [METRIC_VIDEO_BUSY] = 27,
	};
	bool offered[METRIC_COUNT] = { 0 };
	size_t size;

	gpu_metrics_offer(LAYOUT_INSTINCT, offered);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *blob = fixture(names[i], &size);

		table = decode(blob, size);
		CHECK(!table.fault);
		for (size_t id = 0; id < METRIC_COUNT; id++)
			CHECK_THAT(wanted[id] ? table.value[id] == wanted[id] && offered[id] : isnan(table.value[id]),
				   "%s is %g", metrics[id].key, table.value[id]);
		CHECK_INT(table.counter[COUNTER_ENERGY].value, 5000000000);
		CHECK_INT(table.residency[THROTTLER_PPT0], 700);
		CHECK_INT(table.xcc_count, 8);
		CHECK_NEAR(table.xcc_busy_pct[6], 70, 0);
	}
}

TEST(tagged_metrics_of_a_partition_are_told_from_those_with_the_same_revision)
{
	size_t size;
	const char *blob = fixture("xcp-v1_1", &size);

	table = decode(blob, size);
	CHECK_TEXT(layout_file(table.layout), "xcp_metrics");
	CHECK_INT(table.xcc_count, 2);
	CHECK_NEAR(table.value[METRIC_DRIVER_BUSY], 75, 0);
	CHECK_NEAR(table.value[METRIC_CLOCK_GFX], 1980, 0);

	blob = fixture("board-v1_1", &size);
	CHECK_INT(gpu_metrics_decode(blob, size, &origin, &table, &err), -ENOTSUP);
	CHECK_CONTAINS(err.text, "board temperatures");
}

TEST(tagged_metrics_go_by_the_type_and_unit_in_the_tag)
{
	begin();
	add(ID_HOTSPOT, TYPE_S8, IN_CELSIUS, 1, 1, -20);
	add(ID_POWER, TYPE_U32, IN_WATTS, 1, 4, 1400);
	add(ID_LINK_SPEED, TYPE_U8, IN_GTS, 1, 1, 64);
	table = decode(built, built_size);
	CHECK_NEAR(table.value[METRIC_TEMP_JUNCTION], -20, 0);
	CHECK_NEAR(table.value[METRIC_POWER_GPU], 1400, 0);
	CHECK_NEAR(table.value[METRIC_PCIE_SPEED], 64, 0);
}

TEST(tagged_metrics_after_an_unknown_id_or_unit_are_still_read)
{
	begin();
	add(999, TYPE_U32, 77, 2, 8, 5);
	add(ID_POWER, TYPE_U16, 11, 1, 2, 600);
	add(ID_ENERGY, TYPE_U64, 11, 1, 8, 600);
	add(ID_PPT, TYPE_U64, 11, 1, 8, 600);
	add(ID_MEM_TEMP, TYPE_U16, IN_CELSIUS, 0, 0, 0);
	add(ID_HOTSPOT, TYPE_U16, IN_CELSIUS, 1, 2, 70);
	table = decode(built, built_size);
	CHECK_NEAR(table.value[METRIC_TEMP_JUNCTION], 70, 0);
	CHECK(!table.fault && isnan(table.value[METRIC_POWER_GPU]) && !table.counter[COUNTER_ENERGY].known);
	CHECK_CONTAINS(table.why_absent[METRIC_POWER_GPU], "unit");
	CHECK_CONTAINS(table.why_absent[METRIC_THROTTLE_POWER], "unit");
}

TEST(tagged_metrics_before_a_fault_are_kept_and_the_rest_has_the_reason)
{
	const struct {
		unsigned type, count;
		uint8_t fields;
		const char *why;
	} faults[] = { { 9, 1, 2, "type" },
		       { TYPE_U16, 2, 2, "past the end" },
		       { TYPE_U16, 1, 200, "ends before" },
		       { TYPE_U16, 1, 1, "longer than" } };

	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		begin();
		add(ID_HOTSPOT, TYPE_U16, IN_CELSIUS, 1, 2, 70);
		add(ID_MEM_TEMP, faults[i].type, IN_CELSIUS, faults[i].count, 2, 50);
		built[4] = faults[i].fields;
		table = decode(built, built_size);
		CHECK_NEAR(table.value[METRIC_TEMP_JUNCTION], 70, 0);
		CHECK_INT(isnan(table.value[METRIC_TEMP_MEM]) != 0, faults[i].fields != 200);
		CHECK_CONTAINS(table.fault, faults[i].why);
		CHECK_CONTAINS(table.why_absent[METRIC_POWER_GPU], faults[i].why);
		CHECK_CONTAINS(table.why_absent[METRIC_THROTTLE_POWER], faults[i].why);
	}
}

TEST(tagged_metrics_cut_anywhere_give_true_values_or_none)
{
	size_t size;
	const char *blob = fixture("v1_9-smu13", &size);
	struct gpu_metrics whole = decode(blob, size), part;

	for (size_t cut = 1; cut < size; cut++) {
		void *copy = memcpy(memory_new(cut, 1), blob, cut);
		int ret = gpu_metrics_decode(copy, cut, &origin, &part, NULL);

		CHECK_INT(ret, cut < 8 + 8 + 2 ? -EBADMSG : 0);
		CHECK(ret || part.fault);
		for (size_t id = 0; !ret && id < METRIC_COUNT; id++)
			CHECK(part.value[id] == whole.value[id] ||
			      (isnan(part.value[id]) && (isnan(whole.value[id]) || part.why_absent[id])));
		free(copy);
	}
}

TEST(tagged_metrics_with_any_damage_give_possible_values_from_within_the_table)
{
	uint64_t seed = 19;
	size_t size;
	const char *blob = fixture("v1_9-smu15", &size);
	uint8_t *copy = memory_new(size, 1);

	for (int round = 0; round < 3000; round++) {
		memcpy(copy, blob, size);
		for (int i = 0; i < 6; i++)
			copy[4 + random_below(&seed, (uint32_t)size - 4)] = (uint8_t)random_next(&seed);
		if (gpu_metrics_decode(copy, size, &origin, &table, NULL))
			continue;
		for (size_t id = 0; id < METRIC_COUNT; id++)
			CHECK(isnan(table.value[id]) || sensor_value_is_possible(&metrics[id], table.value[id]));
		for (struct layout_cursor at = { 0 }; layout_next_field(table.layout, copy, table.size, &at);)
			CHECK(at.offset + (size_t)at.field.bytes * at.field.count <= size);
	}
	free(copy);
}

static struct gpu_metrics counters_at(int64_t cycles, int64_t power_limited)
{
	begin();
	add(ID_CYCLES, TYPE_U64, IN_NONE, 1, 8, cycles);
	add(ID_PPT, TYPE_U64, IN_NONE, 1, 8, power_limited);
	return decode(built, built_size);
}

TEST(tagged_metrics_residency_is_a_share_of_the_cycles_also_through_a_wrap)
{
	struct gpu_metrics first = counters_at(UINT32_MAX - 99, UINT32_MAX - 9), second = counters_at(900, 240);

	gpu_metrics_compare_residency(&second, &first);
	CHECK_NEAR(second.value[METRIC_THROTTLE_POWER], 25, 0);
	CHECK(second.throttle == THROTTLER_BIT(THROTTLER_PPT0));
	CHECK_CONTAINS(second.why_absent[METRIC_THROTTLE_CURRENT], "no counter for this kind");
}

TEST(tagged_metrics_residency_is_unknown_if_the_cycles_stand_still_or_step_back)
{
	struct gpu_metrics first = counters_at(5000, 0), same = counters_at(5000, 0), anew = counters_at(40, 0);

	gpu_metrics_compare_residency(&same, &first);
	gpu_metrics_compare_residency(&anew, &first);
	CHECK(isnan(same.value[METRIC_THROTTLE_POWER]) && isnan(anew.value[METRIC_THROTTLE_POWER]));
	CHECK_CONTAINS(same.why_absent[METRIC_THROTTLE_POWER], "not updating");
	CHECK_CONTAINS(anew.why_absent[METRIC_THROTTLE_POWER], "went backwards");
}
