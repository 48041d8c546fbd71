/* Time-weighted totals of one card's rows. A FOLD_SUM metric, whose value depends on the length of its row, counts
 * here and in every analysis as an amount each second. */
#pragma once
#include "metric/row.h"

/* Sensors are read at most ten times a second, and a reading stands for the shorter rows that follow it. */
#define READING_HOLDS_S 0.25

struct total {
	double sum, weight; /* Of value times weight, and of weights. */
	double min, max;
	double covered_s; /* With the short rows between two readings of a sensor. */
	double last_at_s;
	int64_t readings;
};

struct totals {
	const struct columns *columns; /* Borrowed. */
	int64_t rows, duration_ns; /* The sum of the intervals, so without gaps. */
	int64_t state_ns[STATE_COUNT];
	struct total *column;
	double *value; /* The last row's values, with FOLD_SUM metrics as amounts each second. */
	double *weight; /* Of each of those: the row's seconds, but see frames/weight.h. */
	bool *is_amount;
};

struct totals *totals_new(const struct columns *columns);
void totals_free(struct totals *totals);
void totals_add(struct totals *totals, const struct row *row);

/* These give NAN for a column of -1, and for one without values. */
double totals_mean(const struct totals *totals, int column);
/* Value times seconds over the time that the metric covers: joules from watts, or the whole of a FOLD_SUM metric. */
double totals_integral(const struct totals *totals, int column);
/* The share of the run, from 0 to 1, for which the metric is known. */
double totals_coverage(const struct totals *totals, int column);

/* run.wall_s, run.gpu_s or run.energy_j; NAN if the rows do not give it. */
double totals_of_run(const struct totals *totals, enum metric_id id);
/* How much work the card did, for finding the busiest of several: busy percent times seconds, or 0 if unknown. */
double totals_work(const struct totals *totals);
