/* Frame pacing statistics. */
#pragma once
#include "log/frames/frames.h"

/* For periods, only the means and quartiles are known; the rest is NAN. */
struct pacing {
	double frames, seconds, mean_fps, mean_ms;
	double p25_ms, p50_ms, p75_ms, p90_ms, p99_ms, p999_ms, max_ms; /* By nearest rank. */
	/* Frames over time, for the slowest 1% and 0.1%. NAN if that is less than one frame. */
	double low_1_fps, low_01_fps;
};

/* Also lists the `worst_count` longest frames, longest first, which must be no more than there are. */
struct pacing pacing_of(const struct frames *frames, size_t *worst, size_t worst_count);
