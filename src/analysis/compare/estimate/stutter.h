/* A run's 1% low, p99 frame time and hitches, with what it takes to tell how uncertain they are. */
#pragma once
#include "analysis/compare/estimate/batches.h"
#include "analysis/frames/pacing.h"

/* One figure, as the mean of what each stretch of the run adds to it. The 1% low is held as a frame time. */
struct stutter_figure {
	struct batches batches;
	double least_variance; /* Of the figure, if each frame were independent of the others. */
};

struct stutter {
	struct pacing pacing;
	struct batches frame_ms; /* Each stretch's median. */
	struct stutter_figure low1, p99, hitches;
};

/* Finishes the meter. NULL unless it has the time of each frame; else free() it. */
struct stutter *stutter_measure(struct pacing_meter *meter);
/* NULL for any other metric. */
const struct stutter_figure *stutter_figure_of(const struct stutter *stutter, enum metric_id id);
/* METRIC_COUNT unless the key is that of one of the three. */
enum metric_id stutter_metric_id(const char *key);
