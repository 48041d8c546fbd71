/* The part of a run between --from and --to. A row counts if its middle is inside. */
#pragma once
#include "analysis/clock/given_time.h"
#include "log/read/source.h"

/* A zeroed one is the run's own start or end. */
struct window_end {
	int64_t offset_ns; /* From the start of the first row; below 0, back from the end of the last. */
	struct given_time time; /* Or else. Without a date, the first time that the log passes it. */
};

/* Wraps *source if either end is given, even when it fails. */
int window_cut(struct row_source **source, const struct window_end *from, const struct window_end *to,
	       struct error *err);
