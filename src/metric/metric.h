/* The metric table. One row gives a metric to the screen, the logs, JSON, comparisons and the manual.
 * Keys are a file format: add new ones, never rename. */
#pragma once
#include <stdbool.h>

#define METRIC_KEY_MAX 128

enum metric_unit {
	UNIT_NONE,
	UNIT_PERCENT,
	UNIT_MHZ,
	UNIT_WATT,
	UNIT_JOULE,
	UNIT_CELSIUS,
	UNIT_RPM,
	UNIT_MIB,
	UNIT_GTS,
	UNIT_MILLIVOLT,
	UNIT_AMPERE,
	UNIT_PER_SECOND,
	UNIT_MIB_PER_SECOND,
	UNIT_SECOND,
	UNIT_MILLISECOND,
	UNIT_FPS,
	UNIT_PER_JOULE,
	UNIT_MB_PER_SECOND,
	UNIT_HZ,
	UNIT_PER_MINUTE,
	UNIT_COUNT
};

struct unit {
	const char *suffix; /* Ends the key: "_mhz". */
	const char *symbol; /* UTF-8: "°C". */
	int decimals; /* Enough for a log. */
};

extern const struct unit units[UNIT_COUNT];

/* How values combine into a longer interval. */
enum metric_fold { FOLD_MEAN, FOLD_MAX, FOLD_SUM, FOLD_LAST };

enum metric_flag {
	METRIC_NEEDS_ROOT = 1 << 0,
	METRIC_SAMPLED = 1 << 1, /* A share of the register samples, so it has a sampling error. */
	METRIC_SET_WHEN_IDLE = 1 << 2, /* A bit such as IDLE or CB_CLEAN: its block is busy for the rest of the time. */
	METRIC_LOWER_IS_BETTER = 1 << 3,
	METRIC_HIGHER_IS_BETTER = 1 << 4,
	METRIC_ON_REQUEST = 1 << 5, /* Costly: read only when --metrics names it exactly. */
	METRIC_IS_COUNT = 1 << 6, /* A count, which may be 0 or very large. */
};

struct metric {
	const char *key;
	const char *label; /* Short enough for a panel. */
	enum metric_unit unit;
	enum metric_fold fold;
	unsigned flags;
	const char *source; /* The file, ioctl or register. */
	const char *help;
};

enum metric_id {
#define METRIC(id, ...) METRIC_##id,
#include "metric/table/all.def"
#undef METRIC
	METRIC_COUNT
};

extern const struct metric metrics[METRIC_COUNT];

/* Describes any key: from the table, as a register bit, or at least by the unit that ends it. Free the result. */
struct metric *metric_describe(const char *key);

/* Whether the key begins like those that a machine or an application names, such as "fences." or "hud.". */
bool metric_has_family(const char *key);

/* Unlike a sensor's, its empty cell is news: the work has no rhythm. */
bool metric_is_cadence(const struct metric *metric);

/* Half the width of the 95% interval of a sampled share, in points. An upper bound, for stratified samples. */
double metric_sampling_error(double pct, double samples);
