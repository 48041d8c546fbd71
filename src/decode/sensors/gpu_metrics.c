#include "decode/sensors/gpu_metrics.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "decode/sensors/range.h"
#include "decode/sensors/tagged.h"
#include "metric/heat.h"

#define COPY_AGAIN "copy it again with `cat /sys/class/drm/cardN/device/gpu_metrics >FILE`"
#define LEFT_OUT "the driver leaves it out of gpu_metrics"

static const enum metric_id throttle_metrics[] = { METRIC_THROTTLE_POWER, METRIC_THROTTLE_CURRENT,
						   METRIC_THROTTLE_THERMAL };

struct decoding {
	const void *blob;
	const struct gpu_metrics_origin *origin;
	struct gpu_metrics *table;
	bool fixed_clocks; /* Without DPM a clock's current field stays 0, and its average has it (arcturus_ppt.c). */
};

static bool chip_is(const struct decoding *decoding, const char *name)
{
	return decoding->origin->chip && !strcmp(decoding->origin->chip->name, name);
}

/* The units below are those of each chip's *_get_smu_metrics_data(). If the chip or firmware is unknown, a number is
 * kept only if it is too large for the larger unit. NAN means ambiguous. */

/* Milliwatts, but watts on Renoir from firmware 55.50.0, and on its successors from 64.0.15 (renoir_ppt.c). */
static double socket_power_w(const struct decoding *decoding, double number)
{
	const struct layout *layout = decoding->table->layout;
	uint32_t firmware = decoding->origin->firmware;
	bool renoir = chip_is(decoding, "renoir");

	if (renoir && firmware)
		return firmware >= (firmware >> 16 >= 0x40 ? 0x40000f : 0x373200) ? number : number / 1000;
	if (renoir || (!decoding->origin->chip && layout->content <= 2))
		return number >= 1000 ? number / 1000 : NAN;
	return number / 1000;
}

/* Hundredths of a percent, but whole ones on later firmware of Van Gogh (vangogh_ppt.c), and of Strix Point's graphics
 * (smu_v14_0_0_ppt.c). For Strix Point's video engine the kernel's header and its driver disagree. With SMU 15 both say
 * percent (smu_v15_0_0_ppt.c). */
static double apu_load_pct(const struct decoding *decoding, bool video, double number)
{
	const struct layout *layout = decoding->table->layout;
	uint32_t firmware = decoding->origin->firmware;
	const struct asic_chip *chip = decoding->origin->chip;

	if (layout->family == LAYOUT_NEW_APU && chip && chip->gc_version > ASIC_VERSION(11, 5, 3))
		return number;
	if (number == 0 || number > 100)
		return number / 100;
	if (layout->family == LAYOUT_NEW_APU && video)
		return NAN;
	if (layout->family == LAYOUT_NEW_APU)
		return firmware && firmware <= 0x5d4600 ? number / 100 : number;
	if (layout->content >= 3 || (layout->content == 2 && (!chip || chip_is(decoding, "vangogh"))))
		return NAN;
	return number / 100;
}

static double in_metric_unit(const struct decoding *decoding, enum field_meaning meaning, double number)
{
	switch (meaning) {
	case FIELD_TENTHS:
		return number / 10;
	case FIELD_HUNDREDTHS:
		return number / 100;
	case FIELD_THOUSANDTHS:
		return number / 1000;
	case FIELD_SOCKET_POWER:
		return socket_power_w(decoding, number);
	case FIELD_APU_LOAD:
	case FIELD_APU_VIDEO_LOAD:
		return apu_load_pct(decoding, meaning == FIELD_APU_VIDEO_LOAD, number);
	default:
		return number;
	}
}

/* Why the figure cannot be used; NULL if it can. */
static const char *why_unusable(const struct decoding *decoding, enum metric_id id, double value)
{
	const struct asic_chip *chip = decoding->origin->chip;

	if (isnan(value))
		return "its unit in gpu_metrics depends on the chip and the firmware";
	if (!sensor_value_is_possible(&metrics[id], value))
		return value == 0 ? "gpu_metrics gives 0, which means no such sensor"
				  : "gpu_metrics gives an impossible value";
	/* aldebaran_ppt.c writes 0 for the fan, and for the power of a second die. */
	if (chip && chip->compute_only && value == 0 && (id == METRIC_FAN_SPEED || id == METRIC_POWER_GPU))
		return "the driver does not measure it on this chip";
	/* Memory and the SoC run whenever the firmware can answer. */
	if (value == 0 && (id == METRIC_CLOCK_MEM || id == METRIC_CLOCK_SOC || id == METRIC_CLOCK_FABRIC ||
			   (decoding->fixed_clocks && metrics[id].unit == UNIT_MHZ)))
		return "gpu_metrics gives 0, which means that the firmware does not report this clock";
	/* cyan_skillfish_ppt.c copies 32 bits of milliwatts into 16. */
	if (chip_is(decoding, "cyan_skillfish") && metrics[id].unit == UNIT_WATT)
		return "on this chip the figure in gpu_metrics wraps at 65 W";
	return NULL;
}

static bool read_number(const struct decoding *decoding, const struct layout_cursor *cursor, size_t index, double *out)
{
	uint64_t number;
	bool filled = gpu_metrics_field(decoding->blob, cursor, index, &number);

	*out = cursor->is_signed ? (double)(int64_t)number : (double)number;
	return filled && !cursor->doubt;
}

/* The driver always copies the DRAM traffic, so there all ones is the firmware's own figure (smu_v14_0_0_ppt.c). */
static const char *why_all_ones(enum metric_id id)
{
	return id == METRIC_DRAM_READ || id == METRIC_DRAM_WRITE ? "its field in gpu_metrics saturates at 65,535 MB/s"
								 : LEFT_OUT;
}

static void take_metric(const struct decoding *decoding, const struct layout_cursor *cursor)
{
	const struct layout_field *field = &cursor->field;
	struct gpu_metrics *table = decoding->table;
	enum metric_id id = field->target;
	const char *why = cursor->doubt ?: table->why_absent[id] ?: why_all_ones(id);
	double best = NAN, sum = 0, taken = 0, number;

	if (field->meaning == FIELD_SPARE_CLOCK && !decoding->fixed_clocks)
		return;
	for (size_t i = 0; i < field->count && (isnan(best) || field->meaning != FIELD_FIRST_CLOCK); i++) {
		if (!read_number(decoding, cursor, i, &number))
			continue;

		double value = in_metric_unit(decoding, field->meaning, number);

		why = why_unusable(decoding, id, value);
		if (why)
			continue;
		best = fmax(best, value);
		sum += value;
		taken++;
	}
	if (taken > 0 && field->meaning == FIELD_MEAN)
		best = sum / taken;
	if (!isnan(best))
		table->value[id] = field->meaning == FIELD_BUSIEST ? fmax(best, table->value[id]) : best;
	table->why_absent[id] = isnan(table->value[id]) ? why : NULL;
}

/* Up to layout 1.8 each partition has an array of its own, which is filled from the start. */
static void take_xcc_loads(const struct decoding *decoding, const struct layout_cursor *cursor)
{
	struct gpu_metrics *table = decoding->table;
	size_t first = table->xcc_count;
	double pct;

	for (size_t i = 0; i < cursor->field.count && first + i < GPU_METRICS_XCC_MAX; i++) {
		bool filled = read_number(decoding, cursor, i, &pct);

		table->xcc_busy_pct[first + i] = filled && pct >= 0 && pct <= 100 ? pct : NAN;
		if (filled)
			table->xcc_count = first + i + 1;
	}
}

/* 0 is inactive and 1 active. A link that is disabled is all ones, and a virtual function gets 2 for each. */
static void take_link_status(const struct decoding *decoding, const struct layout_cursor *cursor)
{
	struct gpu_metrics *table = decoding->table;
	double down = 0, up = 0, status;

	for (size_t i = 0; i < cursor->field.count; i++) {
		bool filled = read_number(decoding, cursor, i, &status);

		down += filled && status == 0;
		up += filled && status == 1;
	}

	const char *why = up + down > 0 ? NULL : cursor->doubt ?: LEFT_OUT;

	table->value[METRIC_XGMI_LINKS_UP] = why ? NAN : up;
	table->value[METRIC_XGMI_LINKS_DOWN] = why ? NAN : down;
	table->why_absent[METRIC_XGMI_LINKS_UP] = table->why_absent[METRIC_XGMI_LINKS_DOWN] = why;
}

/* xcp_metrics has no figure for the whole partition. */
static void set_partition_load(struct gpu_metrics *table)
{
	double sum = table->xcc_count ? 0 : NAN;

	for (size_t i = 0; i < table->xcc_count; i++)
		sum += table->xcc_busy_pct[i] / (double)table->xcc_count;
	table->value[METRIC_DRIVER_BUSY] = isnan(sum) ? NAN : fmin(sum, 100);
	table->why_absent[METRIC_DRIVER_BUSY] = isnan(sum) ? "the table lacks the load of an XCC" : NULL;
}

/* By bit, THROTTLER_STATUS_* in the firmware's interface headers. NO_NAME where the kernel's own set has no match. */
#define NO_NAME THROTTLER_COUNT
static const uint8_t apu_throttlers[] = {
	THROTTLER_SPL,	       THROTTLER_FPPT,	   THROTTLER_SPPT,    THROTTLER_SPPT_APU, THROTTLER_TEMP_CORE,
	THROTTLER_TEMP_GPU,    THROTTLER_TEMP_SOC, THROTTLER_TDC_VDD, THROTTLER_TDC_SOC,  THROTTLER_PROCHOT_CPU,
	THROTTLER_PROCHOT_GFX, THROTTLER_EDC_CPU,  THROTTLER_EDC_GFX,
};
static const uint8_t vega12_throttlers[] = {
	NO_NAME,
	THROTTLER_TEMP_EDGE,
	THROTTLER_TEMP_HOTSPOT,
	THROTTLER_TEMP_MEM,
	THROTTLER_TEMP_VR_GFX,
	THROTTLER_TEMP_VR_MEM0,
	THROTTLER_TEMP_LIQUID0,
	NO_NAME,
	NO_NAME,
	THROTTLER_TDC_GFX,
	THROTTLER_TDC_SOC,
	THROTTLER_PPT0,
	THROTTLER_FIT,
	THROTTLER_PPM,
};
static const uint8_t vega20_throttlers[] = {
	NO_NAME,
	THROTTLER_TEMP_EDGE,
	THROTTLER_TEMP_HOTSPOT,
	THROTTLER_TEMP_MEM,
	THROTTLER_TEMP_VR_GFX,
	THROTTLER_TEMP_VR_SOC,
	THROTTLER_TEMP_VR_MEM0,
	THROTTLER_TEMP_VR_MEM1,
	THROTTLER_TEMP_LIQUID0,
	NO_NAME,
	NO_NAME,
	THROTTLER_TDC_GFX,
	THROTTLER_TDC_SOC,
	THROTTLER_PPT0,
	THROTTLER_FIT,
	THROTTLER_PPM,
};

/* False if a bit is set whose meaning is not known. */
static bool translate_throttlers(uint64_t status, const uint8_t *map, size_t count, uint64_t *reasons)
{
	*reasons = 0;
	for (size_t bit = 0; status >> bit; bit++) {
		if (!(status >> bit & 1))
			continue;
		if (bit >= count || map[bit] == NO_NAME)
			return false;
		*reasons |= THROTTLER_BIT(map[bit]);
	}
	return true;
}

static bool chip_throttlers(const struct decoding *decoding, uint64_t status, uint64_t *reasons)
{
	const struct layout *layout = decoding->table->layout;

	if (chip_is(decoding, "vega12"))
		return translate_throttlers(status, vega12_throttlers, ARRAY_SIZE(vega12_throttlers), reasons);
	if (chip_is(decoding, "vega20"))
		return translate_throttlers(status, vega20_throttlers, ARRAY_SIZE(vega20_throttlers), reasons);
	if (layout->family == LAYOUT_APU && layout->content <= 1 && !chip_is(decoding, "vangogh"))
		return translate_throttlers(status, apu_throttlers, ARRAY_SIZE(apu_throttlers), reasons);
	return translate_throttlers(status, NULL, 0, reasons);
}

/* If `why` is set, the reasons are unknown. */
static void set_throttle(struct gpu_metrics *table, uint64_t reasons, const char *why)
{
	table->throttle_known = !why;
	table->throttle = why ? 0 : reasons;
	for (size_t i = 0; i < ARRAY_SIZE(throttle_metrics); i++) {
		enum metric_id id = throttle_metrics[i];
		bool uncounted = table->counted && throttle_pct(table->counted, id) == 0;

		table->why_absent[id] = uncounted ? "this gpu_metrics has no counter for this kind of throttling" : why;
		table->value[id] = table->why_absent[id] ? NAN : throttle_pct(reasons, id);
	}
}

static void take_throttle(const struct decoding *decoding, const struct layout_cursor *cursor)
{
	struct gpu_metrics *table = decoding->table;
	const struct layout_field *field = &cursor->field;
	uint64_t number, reasons;

	if (cursor->doubt && !table->counted)
		set_throttle(table, 0, cursor->doubt);
	if (cursor->doubt || !gpu_metrics_field(decoding->blob, cursor, 0, &number))
		return;
	if (field->meaning == FIELD_RESIDENCY) {
		table->counted |= THROTTLER_BIT(field->target);
		table->residency[field->target] = (uint32_t)number;
		set_throttle(table, 0, "this gpu_metrics only counts throttling, so it takes two readings");
	} else if (field->meaning == FIELD_THROTTLE) {
		set_throttle(table, number, NULL);
	} else if (chip_throttlers(decoding, number, &reasons)) {
		set_throttle(table, reasons, NULL);
	} else {
		set_throttle(table, 0, "gpu_metrics reports throttling, in bits whose meaning depends on the chip");
	}
}

static void take_counter(const struct decoding *decoding, const struct layout_cursor *cursor)
{
	struct gpu_metrics_count *count = &decoding->table->counter[cursor->field.target];
	uint64_t number;

	for (size_t i = 0; i < cursor->field.count && !cursor->doubt; i++)
		if (gpu_metrics_field(decoding->blob, cursor, i, &number))
			*count = (struct gpu_metrics_count){ true, count->value + number };
}

/* Saved copies are often padded with NULs, or end in a newline that an editor added. */
static bool is_padding(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (bytes[i] && bytes[i] != '\n' && bytes[i] != '\r')
			return false;
	return true;
}

static bool starts_with_a_tag(const uint8_t *blob, size_t size)
{
	struct layout_cursor cursor = { 0 };

	return tagged_next_field(blob, size, &cursor) && cursor.field.count;
}

/* Two files share the revisions 1.0 and 1.1, and the size tells them apart. */
static const struct layout *match_layout(const uint8_t *blob, size_t size, size_t claimed)
{
	const struct layout *first = NULL;

	for (const struct layout *layout = layouts; layout < layouts + layout_count; layout++) {
		if (layout->format != blob[2] || layout->content != blob[3])
			continue;
		if (layout->fields ? layout->size == claimed : starts_with_a_tag(blob, size))
			return layout;
		first = first ?: layout;
	}
	return first;
}

static int find_layout(const uint8_t *blob, size_t *size, const struct layout **found, struct error *err)
{
	if (*size < LAYOUT_HEADER_BYTES)
		return error_set(err, -EBADMSG, "%zu bytes are too few for gpu_metrics: " COPY_AGAIN, *size);

	size_t claimed = blob[0] | (size_t)blob[1] << 8, usable = MIN(claimed, *size);
	const struct layout *layout = match_layout(blob, usable, claimed);

	if (!layout)
		return error_set(err, -ENOTSUP, "gpu_metrics layout %u.%u is unknown: a newer wavetop may read it",
				 blob[2], blob[3]);
	if (layout->fields && claimed != layout->size)
		return error_set(err, -EBADMSG,
				 "the header claims %zu bytes, but gpu_metrics %u.%u has %u: " COPY_AGAIN, claimed,
				 layout->format, layout->content, layout->size);
	/* The fields at the start of a tagged table can be read without the rest. */
	if ((layout->fields && *size < claimed) || !is_padding(blob + usable, *size - usable))
		return error_set(err, -EBADMSG, "it has %zu bytes, but this %s %u.%u has %zu: " COPY_AGAIN, *size,
				 layout_file(layout), layout->format, layout->content, claimed);

	struct layout_cursor cursor = { 0 };

	if (!layout_next_field(layout, blob, usable, &cursor))
		return error_set(err, -EBADMSG, "%s: " COPY_AGAIN, cursor.fault ?: "the table has no fields");
	if (!layout->fields && layout->family == LAYOUT_PARTITION && tagged_is_of_board(blob, usable))
		return error_set(err, -ENOTSUP,
				 "this is a table of board temperatures, which wavetop does not read: "
				 "give it gpu_metrics or xcp_metrics");
	*found = layout;
	*size = usable;
	return 0;
}

static bool has_fixed_clocks(const struct layout *layout, const void *blob, const struct asic_chip *chip)
{
	uint64_t mhz;

	if (layout->family != LAYOUT_DISCRETE || (chip && !chip->compute_only))
		return false;
	for (struct layout_cursor cursor = { 0 }; layout_next_field(layout, NULL, 0, &cursor);)
		if (cursor.field.meaning == FIELD_WHOLE && cursor.field.target == METRIC_CLOCK_MEM)
			return gpu_metrics_field(blob, &cursor, 0, &mhz) && mhz == 0;
	return false;
}

/* Any figure that a table of the family usually has may have been in the part that was not read. */
static void explain_fault(struct gpu_metrics *table)
{
	bool gives[METRIC_COUNT] = { 0 };

	gpu_metrics_offer(table->layout->family, gives);
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (gives[id] && isnan(table->value[id]) && !table->why_absent[id])
			table->why_absent[id] = table->fault;
}

int gpu_metrics_decode(const void *blob, size_t size, const struct gpu_metrics_origin *origin, struct gpu_metrics *out,
		       struct error *err)
{
	const struct layout *layout = NULL;
	struct layout_cursor cursor = { 0 };
	int ret = find_layout(blob, &size, &layout, err);

	if (ret)
		return ret;

	const struct decoding decoding = { blob, origin, out, has_fixed_clocks(layout, blob, origin->chip) };

	*out = (struct gpu_metrics){ .layout = layout, .size = size };
	for (size_t id = 0; id < METRIC_COUNT; id++)
		out->value[id] = NAN;
	while (layout_next_field(layout, blob, size, &cursor)) {
		if (cursor.field.meaning <= FIELD_APU_VIDEO_LOAD)
			take_metric(&decoding, &cursor);
		else if (cursor.field.meaning <= FIELD_RESIDENCY)
			take_throttle(&decoding, &cursor);
		else if (cursor.field.meaning == FIELD_COUNTER)
			take_counter(&decoding, &cursor);
		else if (cursor.field.meaning == FIELD_XCC_LOAD)
			take_xcc_loads(&decoding, &cursor);
		else if (cursor.field.meaning == FIELD_LINK_STATUS)
			take_link_status(&decoding, &cursor);
	}
	out->fault = cursor.fault;
	if (out->fault)
		explain_fault(out);
	if (layout->family == LAYOUT_PARTITION)
		set_partition_load(out);
	else if (!out->throttle_known && !out->why_absent[METRIC_THROTTLE_POWER])
		set_throttle(out, 0, LEFT_OUT);
	return 0;
}

/* Only the low 32 bits of these counters are used: where the table has 64, MI300's firmware still wraps at 32. */
void gpu_metrics_compare_residency(struct gpu_metrics *table, const struct gpu_metrics *earlier)
{
	const struct gpu_metrics_count *now = &table->counter[COUNTER_CYCLES],
				       *then = &earlier->counter[COUNTER_CYCLES];
	bool timed = now->known && then->known;
	uint32_t cycles = timed ? (uint32_t)(now->value - then->value) : INT32_MAX, growth[THROTTLER_COUNT];
	uint64_t reasons = 0;

	if (!table->counted || table->counted != earlier->counted)
		return;
	if (!cycles) {
		set_throttle(table, 0, "the firmware's counters are not updating");
		return;
	}
	for (unsigned bit = 0; bit < THROTTLER_COUNT; bit++) {
		growth[bit] = table->residency[bit] - earlier->residency[bit];
		if (growth[bit] > INT32_MAX || cycles > INT32_MAX) {
			set_throttle(table, 0, "the firmware's counters went backwards");
			return;
		}
		if (growth[bit])
			reasons |= THROTTLER_BIT(bit);
	}
	set_throttle(table, reasons, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(throttle_metrics); i++) {
		enum metric_id id = throttle_metrics[i];
		uint32_t longest = 0;

		/* Limits of one kind may be active together, so their residencies cannot be summed. */
		for (unsigned bit = 0; bit < THROTTLER_COUNT; bit++)
			if (throttle_pct(THROTTLER_BIT(bit), id) > 0)
				longest = MAX(longest, growth[bit]);
		if (timed && !table->why_absent[id])
			table->value[id] = fmin(100, 100.0 * longest / cycles);
	}
}

void gpu_metrics_check_hotspot(struct gpu_metrics *table, const struct asic_chip *chip, double limit_c)
{
	uint64_t others = table->throttle & ~THROTTLER_BIT(THROTTLER_TEMP_HOTSPOT);
	double celsius = table->value[METRIC_TEMP_JUNCTION];
	bool checked = limit_c > 0 && !isnan(celsius);

	if (others == table->throttle ||
	    (checked ? heat_is_near_limit(celsius, limit_c) : !chip || chip->gfx_major < 11))
		return;
	set_throttle(table, others, NULL);
	if (!checked && table->value[METRIC_THROTTLE_THERMAL] == 0) {
		table->value[METRIC_THROTTLE_THERMAL] = NAN;
		table->why_absent[METRIC_THROTTLE_THERMAL] =
			"this chip's firmware always reports hotspot throttling, and its limit is unknown";
	}
}

bool gpu_metrics_field(const void *blob, const struct layout_cursor *cursor, size_t index, uint64_t *number)
{
	size_t width = cursor->field.bytes;
	const uint8_t *bytes = (const uint8_t *)blob + cursor->offset + index * width;
	bool filled = false;

	*number = 0;
	for (size_t i = 0; i < width; i++) {
		*number |= (uint64_t)bytes[i] << 8 * i;
		filled |= bytes[i] != 0xff;
	}
	if (cursor->is_signed && width < sizeof(*number) && bytes[width - 1] >> 7)
		*number |= UINT64_MAX << 8 * width;
	return filled;
}

/* 64 bits of 2^-16 J from MI200 on (smu13_driver_if_aldebaran.h, smu_v13_0_6_ppt.c). MI100 and the Radeon cards count
 * in units that differ by chip and that no header gives, and the driver withholds the counter of some firmware. */
double gpu_metrics_energy_unit_j(const struct asic_chip *chip)
{
	return chip && chip->compute_only && chip->gc_version >= ASIC_VERSION(9, 4, 2) ? 0x1p-16 : 0;
}

enum layout_family gpu_metrics_families(const struct asic_chip *chip)
{
	if (!chip)
		return LAYOUT_ANY;
	if (chip->compute_only)
		return chip->gc_version >= ASIC_VERSION(9, 4, 3) ? LAYOUT_INSTINCT : LAYOUT_DISCRETE;
	if (chip->apu)
		return chip->gc_version >= ASIC_VERSION(11, 5, 0) ? LAYOUT_NEW_APU : LAYOUT_APU;
	return LAYOUT_DISCRETE;
}

void gpu_metrics_offer(enum layout_family families, bool gives[METRIC_COUNT])
{
	for (const struct layout *layout = layouts; layout < layouts + layout_count; layout++) {
		/* A tagged table has the same metrics as the last fixed layout of its family. */
		if (!(layout->family & families) || !layout->fields)
			continue;
		for (struct layout_cursor cursor = { 0 }; layout_next_field(layout, NULL, 0, &cursor);) {
			if (cursor.field.meaning <= FIELD_APU_VIDEO_LOAD)
				gives[cursor.field.target] = true;
			else if (cursor.field.meaning == FIELD_LINK_STATUS)
				gives[METRIC_XGMI_LINKS_UP] = gives[METRIC_XGMI_LINKS_DOWN] = true;
			else if (cursor.field.meaning <= FIELD_RESIDENCY)
				for (size_t i = 0; i < ARRAY_SIZE(throttle_metrics); i++)
					gives[throttle_metrics[i]] = true;
		}
	}
}
