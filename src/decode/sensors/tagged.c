#include "decode/sensors/tagged.h"

#include <endian.h>
#include <string.h>

#include "base/memory.h"
#include "decode/sensors/throttle.h"

#define FIRST_TAG_OFFSET (LAYOUT_HEADER_BYTES + sizeof(uint32_t))
#define TYPE_COUNT 8 /* u8, s8, u16, s16, u32, s32, u64, s64 */
#define ID_LABEL_VERSION 52

/* enum amdgpu_metrics_attr_unit */
enum tag_unit { TAG_NONE, TAG_MHZ, TAG_CELSIUS, TAG_WATTS, TAG_GTS = 6, TAG_TENTH_GTS, TAG_KB = 9, TAG_PERCENT };

/* clang-format off */
#define GIVES(name, unit, meaning, id) { name, TAG_##unit, FIELD_##meaning, METRIC_##id }
#define RESIDENCY(name, throttler) { name, TAG_NONE, FIELD_RESIDENCY, THROTTLER_##throttler }
#define COUNTER(name, unit, which) { name, TAG_##unit, FIELD_COUNTER, COUNTER_##which }
#define OTHER(name) { name, TAG_NONE, FIELD_UNUSED, 0 }

/* By enum amdgpu_metrics_attr_id. */
static const struct attribute {
	const char *name;
	enum tag_unit unit;
	enum field_meaning meaning;
	unsigned target;
} attributes[] = {
	GIVES("temperature_hotspot", CELSIUS, WHOLE, TEMP_JUNCTION),
	GIVES("temperature_mem", CELSIUS, WHOLE, TEMP_MEM),
	GIVES("temperature_vrsoc", CELSIUS, WHOLE, TEMP_VR_SOC),
	GIVES("curr_socket_power", WATTS, WHOLE, POWER_GPU),
	GIVES("average_gfx_activity", PERCENT, WHOLE, DRIVER_BUSY),
	GIVES("average_umc_activity", PERCENT, WHOLE, MEM_BUSY),
	OTHER("mem_max_bandwidth"),
	COUNTER("energy_accumulator", NONE, ENERGY),
	OTHER("system_clock_counter"),
	COUNTER("accumulation_counter", NONE, CYCLES),
	RESIDENCY("prochot_residency_acc", PROCHOT_GFX),
	RESIDENCY("ppt_residency_acc", PPT0),
	RESIDENCY("socket_thm_residency_acc", TEMP_GPU),
	RESIDENCY("vr_thm_residency_acc", TEMP_VR_SOC),
	RESIDENCY("hbm_thm_residency_acc", TEMP_MEM),
	OTHER("gfxclk_lock_status"),
	GIVES("pcie_link_width", NONE, WHOLE, PCIE_LANES),
	GIVES("pcie_link_speed", TENTH_GTS, TENTHS, PCIE_SPEED),
	GIVES("xgmi_link_width", NONE, WHOLE, XGMI_LANES),
	GIVES("xgmi_link_speed", GTS, WHOLE, XGMI_SPEED),
	OTHER("gfx_activity_acc"),
	OTHER("mem_activity_acc"),
	OTHER("pcie_bandwidth_acc"),
	OTHER("pcie_bandwidth_inst"),
	OTHER("pcie_l0_to_recov_count_acc"),
	OTHER("pcie_replay_count_acc"),
	OTHER("pcie_replay_rover_count_acc"),
	OTHER("pcie_nak_sent_count_acc"),
	OTHER("pcie_nak_rcvd_count_acc"),
	COUNTER("xgmi_read_data_acc", KB, XGMI_READ),
	COUNTER("xgmi_write_data_acc", KB, XGMI_WRITTEN),
	{ "xgmi_link_status", TAG_NONE, FIELD_LINK_STATUS, 0 },
	OTHER("firmware_timestamp"),
	GIVES("current_gfxclk", MHZ, FIRST_CLOCK, CLOCK_GFX),
	GIVES("current_socclk", MHZ, FIRST_CLOCK, CLOCK_SOC),
	GIVES("current_vclk0", MHZ, FIRST_CLOCK, VIDEO_VCLK),
	GIVES("current_dclk0", MHZ, FIRST_CLOCK, VIDEO_DCLK),
	GIVES("current_uclk", MHZ, FIRST_CLOCK, CLOCK_MEM),
	OTHER("num_partition"),
	OTHER("pcie_lc_perf_other_end_recovery"),
	{ "gfx_busy_inst", TAG_PERCENT, FIELD_XCC_LOAD, 0 },
	GIVES("jpeg_busy", PERCENT, BUSIEST, VIDEO_JPEG_BUSY),
	GIVES("vcn_busy", PERCENT, BUSIEST, VIDEO_BUSY),
	OTHER("gfx_busy_acc"),
	OTHER("gfx_below_host_limit_ppt_acc"),
	OTHER("gfx_below_host_limit_thm_acc"),
	OTHER("gfx_low_utilization_acc"),
	OTHER("gfx_below_host_limit_total_acc"),
	OTHER("temperature_hbm"),
	OTHER("temperature_mid"),
	OTHER("temperature_aid"),
	OTHER("temperature_xcd"),
};
/* clang-format on */

static void name_field(struct layout_cursor *cursor, unsigned unit)
{
	if (cursor->id >= ARRAY_SIZE(attributes))
		return;

	const struct attribute *attribute = &attributes[cursor->id];

	cursor->field.name = attribute->name;
	cursor->field.meaning = attribute->meaning;
	cursor->field.target = attribute->target;
	if (attribute->unit == TAG_TENTH_GTS && unit == TAG_GTS)
		cursor->field.meaning = FIELD_WHOLE;
	else if (unit != attribute->unit && attribute->meaning != FIELD_UNUSED)
		cursor->doubt = "the table gives it in a unit that this wavetop does not know for it";
}

static bool stop(struct layout_cursor *cursor, const char *fault)
{
	cursor->fault = fault;
	return false;
}

bool tagged_next_field(const void *blob, size_t size, struct layout_cursor *cursor)
{
	const uint8_t *bytes = blob;
	size_t at =
		cursor->index ? cursor->offset + (size_t)cursor->field.bytes * cursor->field.count : FIRST_TAG_OFFSET;
	uint32_t count;
	uint64_t tag;

	if (size < FIRST_TAG_OFFSET)
		return stop(cursor, "the table ends before its first field");
	memcpy(&count, bytes + LAYOUT_HEADER_BYTES, sizeof(count));
	if (cursor->index == le32toh(count))
		return stop(cursor, at < size ? "the table is longer than the fields that it counts" : NULL);
	if (size - at < sizeof(tag))
		return stop(cursor, "the table ends before the last field that it counts");
	memcpy(&tag, bytes + at, sizeof(tag));
	tag = le64toh(tag);
	at += sizeof(tag);

	/* AMDGPU_METRICS_ENC_ATTR(). Without a field's width, the next tag cannot be found. */
	unsigned values = tag & 0x3ff, id = tag >> 10 & 0x3ff, type = tag >> 20 & 0xf, unit = tag >> 24 & 0xff;

	if (type >= TYPE_COUNT || tag >> 32)
		return stop(cursor, "the table has a field of a type that this wavetop does not know");

	uint8_t width = (uint8_t)(1 << type / 2);

	if (size - at < (size_t)width * values)
		return stop(cursor, "a field runs past the end of the table");
	*cursor = (struct layout_cursor){ .field = { NULL, width, (uint16_t)values, FIELD_UNUSED, 0 },
					  .offset = at,
					  .index = cursor->index + 1,
					  .id = id,
					  .is_signed = type % 2 };
	name_field(cursor, unit);
	return true;
}

bool tagged_is_of_board(const void *blob, size_t size)
{
	for (struct layout_cursor cursor = { 0 }; tagged_next_field(blob, size, &cursor);)
		if (cursor.id == ID_LABEL_VERSION)
			return true;
	return false;
}
