/* Opens a recorded run for report, compare and replay. */
#pragma once
#include "analysis/clock/given_time.h"
#include "log/read/reader.h"

/* A zeroed one gives the whole run. */
struct run_options {
	struct reader_options reader;
	/* From the start of the first row; below 0, back from the end of the last. A row counts if its middle is
	 * inside. `to_ns` of 0 is the end. */
	int64_t from_ns, to_ns;
	struct given_time from_time, to_time; /* In place of those. */
};

/* As reader_open(), with the columns of any frames that were collected beside the log. `options` may be NULL.
 * Show info->warnings after the last row, and end with source_free(). */
int run_open(const char *const *paths, size_t count, const struct run_options *options, struct row_source **out,
	     struct error *err);
