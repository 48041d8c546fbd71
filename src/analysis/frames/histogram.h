/* Frame times in bins that widen with the time. A bin keeps its sum, so a lone frame or a steady rate stays exact. */
#pragma once
#include <stddef.h>

/* From a microsecond to over an hour. */
#define HISTOGRAM_SHORTEST_MS (1.0 / 1024)
#define HISTOGRAM_OCTAVES 32

struct frame_bin {
	double count, sum_ms;
};

/* Zero it and set `bins_per_octave`. An octave takes memory only once it has a frame. */
struct frame_histogram {
	size_t bins_per_octave;
	struct frame_bin *octave[HISTOGRAM_OCTAVES];
};

void frame_histogram_add(struct frame_histogram *histogram, double ms);
/* Both have the same `bins_per_octave`. */
void frame_histogram_merge(struct frame_histogram *into, const struct frame_histogram *from);
/* The bins that have frames, shortest first. Free the result. */
struct frame_bin *frame_histogram_list(const struct frame_histogram *histogram, size_t *count);
void frame_histogram_clear(struct frame_histogram *histogram);
