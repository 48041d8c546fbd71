/* A metric's course through one run, as its means over a few equal stretches. */
#pragma once
#include "analysis/series.h"

#define BATCHES_MAX 30

struct batches {
	size_t count;
	double rows; /* How many readings they hold in all, at no more than three a second. */
	double value[BATCHES_MAX];
};

/* Cuts the time for which the track is known. */
struct batches batches_of_readings(const struct series *series, size_t track, size_t count, double rows);
/* Cuts the whole run, so that a batch is at the same position as that of another run. One without readings is NAN. */
struct batches batches_by_position(const struct series *series, size_t track, size_t count, double rows);
/* The same with equal numbers of frames, which are counted from the track of the frame rate. */
struct batches batches_by_frames(const struct series *series, size_t track, size_t count, double rows,
				 size_t rate_track);
/* Removes each position that either lacks. */
void batches_keep_common(struct batches pair[2]);

double batches_mean(const struct batches *batches);
/* Divided by their count. 0 if they differ only by rounding. */
double batches_variance(const struct batches *batches);
/* The variance of one batch as its neighbours show it, which a trend or a few steps hardly raise. */
double batches_roughness(const struct batches *batches);
