/* Aligns frames to a log's clock by the best available evidence, with an error bound. */
#pragma once
#include "analysis/frames/align/extent.h"
#include "log/frames/frames.h"

#define NO_OFFSET INT64_MIN

/* Reads the log once, and leaves it at its start. `offset_ns` is from the log's start to the frames' own, or NO_OFFSET.
 * Frames outside the log are dropped; *dropped_before counts those at the front. Sets the frames' method and error, and
 * fills `extent`, which needs no clearing. */
int align_frames(struct frames *frames, struct row_source *log, int64_t offset_ns, struct extent *extent,
		 size_t *dropped_before, struct error *err);

/* A readable description of a method. */
const char *align_describe(const char *method);
