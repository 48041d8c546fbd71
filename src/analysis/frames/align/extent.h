/* A first pass over a log, collecting what frame alignment needs. */
#pragma once
#include "log/read/source.h"

/* gpu.busy_pct on an even grid from the log's start, in bounded memory. */
struct activity {
	int64_t start_ns, step_ns;
	size_t count, capacity;
	struct activity_cell {
		float busy, known; /* Percent times steps, and steps. */
	} * cell;
};

struct extent {
	/* Set these, and zero the rest. */
	bool wants_activity;
	int64_t asked_unix_ns; /* A date to put on the rows' clock; 0 for none. */

	const char *gpu; /* Of several cards, the busiest. Borrowed from the source. */
	int64_t start_ns, end_ns, rows;
	bool has_dates;
	int64_t asked_mono_ns, date_error_ns;
	struct activity activity;
};

/* Leaves the source at its start. Needs extent_clear() whether it fails or not. */
int extent_measure(struct extent *extent, struct row_source *source, struct error *err);
void extent_clear(struct extent *extent);
