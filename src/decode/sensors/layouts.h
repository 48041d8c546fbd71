/* The layouts of sysfs gpu_metrics, as data: struct gpu_metrics_v* in the kernel's kgd_pp_interface.h. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "metric/metric.h"

/* The kinds of chip, which each have layouts of their own. */
enum layout_family {
	LAYOUT_DISCRETE = 1 << 0,
	LAYOUT_INSTINCT = 1 << 1, /* From MI300 on. */
	LAYOUT_APU = 1 << 2,
	LAYOUT_NEW_APU = 1 << 3, /* From Strix Point on. */
	LAYOUT_ANY = (1 << 4) - 1
};

/* What a field's number means. Those up to FIELD_APU_VIDEO_LOAD give their metric. */
enum field_meaning {
	FIELD_WHOLE,
	FIELD_TENTHS,
	FIELD_HUNDREDTHS,
	FIELD_THOUSANDTHS,
	FIELD_FIRST_CLOCK, /* Of an array, only the first counts, as in hwmon. Otherwise the highest does. */
	FIELD_SOCKET_POWER, /* The unit of these three depends on the chip and its firmware. */
	FIELD_APU_LOAD,
	FIELD_APU_VIDEO_LOAD,
	FIELD_CHIP_THROTTLE, /* Bits that differ by chip. */
	FIELD_THROTTLE,
	FIELD_RESIDENCY, /* Counts up while its throttler acts. */
	FIELD_COUNTER, /* Of an array, the sum counts. */
	FIELD_UNUSED,
};

enum firmware_counter { COUNTER_ENERGY, COUNTER_COUNT };

/* Fields follow the header in order, each aligned to its own width. Where two give one metric, the later one wins. */
struct layout_field {
	const char *name;
	uint8_t bytes, count;
	enum field_meaning meaning;
	unsigned target; /* An enum metric_id; an enum throttler for a residency; or an enum firmware_counter. */
};

struct layout {
	uint8_t format, content;
	uint16_t size;
	enum layout_family family;
	const struct layout_field *fields; /* Ends with a NULL name. Later layouts may add fields past `size`. */
};

extern const struct layout layouts[];
extern const size_t layout_count;

struct layout_cursor {
	const struct layout_field *field;
	size_t offset;
};

/* Moves a cursor, zeroed at first, to the layout's next field. False after the last. */
bool layout_next_field(const struct layout *layout, struct layout_cursor *cursor);
