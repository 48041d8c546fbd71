/* Why one frame was slow, as far as the rows around it can show. */
#pragma once
#include "metric/row.h"

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_GPU_BUSY,
	VERDICT_GPU_IDLE,
	VERDICT_CLOCKS_DROPPED,
	VERDICT_EVICTED,
	VERDICT_COUNT
};

struct verdict_name {
	const char *id; /* Scripts see it. */
	const char *words;
};

extern const struct verdict_name verdict_names[VERDICT_COUNT];

/* Rows this far before and after a frame can bear on it, since sensors are read ten times a second. */
#define VERDICT_REACH_NS INT64_C(250000000)

struct memory_use {
	bool known;
	double vram_mib, gtt_mib;
};

struct slow_frame {
	/* Set these, and zero the rest. */
	size_t index;
	int64_t start_ns, end_ns, error_ns;

	/* What is certain however the frame lies within its error, and however work lies within a row. */
	double busy_ns, idle_ns, samples;
	double evictions, evictions_s;
	struct memory_use before, after;

	struct row *row; /* What the GPU did during it. The owner frees it. */
	enum verdict verdict;
	const char *busiest_class; /* The key of a breakdown.* metric; NULL if there is none. */
	double busy_low_pct, busy_high_pct;
	char evidence[256];
};

/* `counted_from_ns` is the last reading of the driver's counters before this row. */
void slow_frame_see_row(struct slow_frame *slow, const struct row *row, int64_t counted_from_ns);
/* Once `row` is set. `typical` has the same columns. */
void slow_frame_judge(struct slow_frame *slow, const struct row *typical);
