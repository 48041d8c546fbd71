/* Time-weighted totals of one card's rows, including idle and sleep time. A FOLD_SUM metric depends on the length of
 * its row, so every analysis treats it as a rate per second. */
#pragma once
#include "metric/rest.h"

/* A metric that is known for this share of the run needs no remark. */
#define WHOLE_RUN_COVERAGE 0.99

struct total {
	double sum, weight; /* Of value times weight, and of weights. */
	double min, max;
	double covered_s; /* With the short rows between two readings of a sensor. */
	double first_at_s, last_at_s; /* The start of the first row that has it, and the end of the last. */
	int64_t readings;
};

struct totals {
	const struct columns *columns; /* Borrowed. */
	int64_t rows, duration_ns; /* The sum of the intervals, so without gaps. */
	int64_t state_ns[STATE_COUNT];
	struct rest *rest;
	struct total *column;
	double *value; /* The last row's values, with FOLD_SUM metrics as amounts each second. */
	double *weight; /* Of each of those: the row's seconds, but see frames/weight.h. */
	bool *is_amount;
};

struct totals *totals_new(const struct columns *columns);
void totals_free(struct totals *totals);
void totals_add(struct totals *totals, const struct row *row);

/* Whether the column has values; if the card did work, idle values alone do not count. It may be -1. */
bool totals_know(const struct totals *totals, int column);
/* `id` if it is known, else `otherwise`. */
enum metric_id totals_either(const struct totals *totals, enum metric_id id, enum metric_id otherwise);
/* Of the run, from 0 to 1. */
double totals_asleep_share(const struct totals *totals);

/* These give NAN for a column that is not known. */
double totals_mean(const struct totals *totals, int column);
/* Value times seconds over the time that the metric covers: joules from watts, or the whole of a FOLD_SUM metric. */
double totals_integral(const struct totals *totals, int column);
/* The share of the run, from 0 to 1, for which the metric is known. */
double totals_coverage(const struct totals *totals, int column);
/* The same, but a short wait for the first reading does not count as a gap. */
double totals_coverage_after_start(const struct totals *totals, int column);

/* The energy of the time for which it is known, and the share of the run that this is. NAN if there is none. */
double totals_energy(const struct totals *totals, double *coverage);
/* run.wall_s, run.gpu_s or run.energy_j; NAN if the rows give too little of it to compare. */
double totals_of_run(const struct totals *totals, enum metric_id id);
/* What the run's energy leaves out, as a phrase: "2 h asleep". Empty if nothing. Returns `text`. */
char *totals_energy_left_out(const struct totals *totals, char *text, size_t size);
/* How much work the card did, for finding the busiest of several: busy percent times seconds, or 0 if unknown. */
double totals_work(const struct totals *totals);
