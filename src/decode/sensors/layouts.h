/* The layouts of sysfs gpu_metrics and xcp_metrics, as data: the structs in the kernel's kgd_pp_interface.h. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "metric/metric.h"

#define LAYOUT_HEADER_BYTES 4

/* The kinds of chip, which each have layouts of their own. */
enum layout_family {
	LAYOUT_DISCRETE = 1 << 0,
	LAYOUT_INSTINCT = 1 << 1, /* From MI300 on. */
	LAYOUT_APU = 1 << 2,
	LAYOUT_NEW_APU = 1 << 3, /* From Strix Point on. */
	LAYOUT_ANY = (1 << 4) - 1,
	LAYOUT_PARTITION = 1 << 4, /* xcp_metrics, which has the same header and its own revisions. */
};

/* What a field's number means. Those up to FIELD_APU_VIDEO_LOAD give their metric. An array gives its maximum. */
enum field_meaning {
	FIELD_WHOLE,
	FIELD_TENTHS,
	FIELD_HUNDREDTHS,
	FIELD_THOUSANDTHS,
	FIELD_FIRST_CLOCK, /* Only an array's first element is used, as in hwmon. */
	FIELD_SPARE_CLOCK, /* Used only if the later field is 0. On RDNA 4 it is twice the clock. */
	FIELD_MEAN, /* An array gives its mean. */
	FIELD_BUSIEST, /* The maximum of all fields that give the metric. */
	FIELD_SOCKET_POWER, /* The unit of these three depends on the chip and its firmware. */
	FIELD_APU_LOAD,
	FIELD_APU_VIDEO_LOAD,
	FIELD_CHIP_THROTTLE, /* Bits that differ by chip. */
	FIELD_THROTTLE,
	FIELD_RESIDENCY, /* Counts up while its throttler is active. */
	FIELD_COUNTER, /* An array gives its sum. */
	FIELD_XCC_LOAD,
	FIELD_LINK_STATUS,
	FIELD_UNUSED,
};

enum firmware_counter {
	COUNTER_ENERGY,
	COUNTER_CYCLES, /* Firmware accumulation cycles: the denominator of Instinct residencies. */
	COUNTER_XGMI_READ, /* These two count kilobytes. */
	COUNTER_XGMI_WRITTEN,
	COUNTER_COUNT
};

/* Fields follow the header in order, each aligned to its own width. Where two give one metric, the later one wins. */
struct layout_field {
	const char *name; /* Empty for padding. */
	uint8_t bytes;
	uint16_t count;
	enum field_meaning meaning;
	unsigned target; /* An enum metric_id; an enum throttler for a residency; or an enum firmware_counter. */
};

struct layout {
	uint8_t format, content;
	uint16_t size;
	enum layout_family family;
	/* Ends with a NULL name. Later layouts may add fields past `size`. NULL if the table is tagged: it then
	 * describes its own fields, and has any size. */
	const struct layout_field *fields;
};

extern const struct layout layouts[];
extern const size_t layout_count;

struct layout_cursor {
	struct layout_field field; /* Its name is NULL if a tagged table has a field that is not known. */
	size_t offset;
	unsigned index; /* How many fields have been passed. */

	/* Of tagged tables. The texts are static. */
	unsigned id;
	bool is_signed;
	const char *doubt; /* Why the field's numbers cannot be used, or NULL. */
	const char *fault; /* After the last field: why the rest cannot be read, or NULL. */
};

/* Moves a cursor, zeroed at first, to the table's next field. False after the last. Only a tagged layout looks at the
 * table, and never past `size`. */
bool layout_next_field(const struct layout *layout, const void *blob, size_t size, struct layout_cursor *cursor);
/* "gpu_metrics" or "xcp_metrics". */
const char *layout_file(const struct layout *layout);
