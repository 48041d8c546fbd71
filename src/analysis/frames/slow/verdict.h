/* Why one frame was slow, as far as the rows around it can show. */
#pragma once
#include "analysis/frames/slow/load.h"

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

/* What lies behind a verdict, or why there is none. */
enum slow_cause {
	SLOW_CAUSE_NONE,
	SLOW_CPU_THREAD,
	SLOW_CPU_FULL,
	SLOW_BLOCKED,
	SLOW_OTHER_PROCESS,
	SLOW_MIXED,
	SLOW_FEW_SAMPLES,
	SLOW_LONG_ROWS,
	SLOW_MISALIGNED,
	SLOW_CAUSE_COUNT
};

/* The words, where there are any, replace the verdict's. */
extern const struct verdict_name slow_cause_names[SLOW_CAUSE_COUNT];

/* Rows this close to a frame are relevant to it, since sensors are read ten times a second. */
#define VERDICT_REACH_NS INT64_C(250000000)

enum { CLOCK_CORE, CLOCK_MEMORY, CLOCK_COUNT };

/* NAN is unknown. */
struct memory_reading {
	int64_t mono_ns;
	double vram_mib, gtt_mib;
};

/* What happened to memory, summed over the spans between readings. */
struct memory_traffic {
	bool seen, vram_full;
	double counted_s, evictions, moved_mib; /* By the driver's counters. */
	struct memory_shift {
		double vram_mib, gtt_mib;
	} net, peak; /* The peak is where GTT had grown most. */
};

/* The longest unbroken stretch of rows that are all idle, or all busy, and that begins and ends near a frame. */
struct unbroken {
	bool was_broken;
	double open_ns, open_samples, longest_ns, longest_samples;
};

struct slow_frame {
	/* Set these, and zero the rest. */
	size_t index;
	int64_t start_ns, end_ns, error_ns;
	int64_t alone_from_ns, alone_until_ns; /* No other slow frame lies between these. */
	int64_t rival_ns; /* How far off the nearest frame is that took half as long, or more. */

	/* Lower bounds, whatever the alignment error and wherever the work falls within a row. */
	double busy_ns, idle_ns, samples, resting_ns;
	struct memory_traffic own, shared; /* A span is shared if it reaches another slow frame. */
	double mhz_before[CLOCK_COUNT], mhz_after[CLOCK_COUNT]; /* 0 is unknown. */
	struct unbroken idle, busy;
	struct loads loads; /* The owner adds those of this frame, and of the frames within LOAD_REACH_NS after it. */
	int64_t loads_until_ns;

	struct row *row; /* What the GPU did during it. The owner frees it. */
	enum verdict verdict;
	enum slow_cause cause;
	const char *busiest_class; /* The key of a breakdown.* metric; NULL if there is none. */
	double busy_low_pct, busy_high_pct;
	char evidence[384];
};

/* Leaves `reading` as it is if the row has nothing on memory. */
void memory_reading_update(struct memory_reading *reading, const struct row *row);
/* `previous` is the last reading before this row. */
void slow_frame_see_row(struct slow_frame *slow, const struct row *row, const struct memory_reading *previous);
/* Once `row` is set. `typical` has the same columns; `usual` has the loads of all frames. */
void slow_frame_judge(struct slow_frame *slow, const struct row *typical, const struct loads *usual);
const char *slow_frame_words(const struct slow_frame *slow);
