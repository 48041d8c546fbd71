/* Values over time in bounded memory. Spans are kept as they come until there are too many; then neighbours merge,
 * keeping their mean and both extremes, so that no spike is lost. */
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>

struct series_cell {
	double sum; /* Of value times weight. */
	double seconds; /* The weight: for how long the value is known; 0 if it never is. */
	float min, max;
};

struct series_span {
	int64_t start_ns, end_ns;
	double seconds; /* Without the gaps inside it. */
};

/* A good limit for a series that is to be charted. */
#define CHART_SPANS 8192

struct series {
	size_t tracks, count, capacity, limit;
	int64_t grid_ns; /* Spans that start in one step of this grid are one. */
	struct series_span *span;
	struct series_cell *cell; /* `tracks` for each span. */
};

/* Holds at most `limit` spans, each with a value for every track. */
struct series *series_new(size_t tracks, size_t limit);
void series_free(struct series *series);

/* Times count from the start of the run, and do not go back. A value may be NAN. */
void series_add(struct series *series, int64_t start_ns, int64_t end_ns, const double *values);
/* The same with a weight for each value, in place of the span's seconds. */
void series_add_weighted(struct series *series, int64_t start_ns, int64_t end_ns, const double *values,
			 const double *weights);
/* Lowers the limit, and gives memory back. */
void series_shrink(struct series *series, size_t limit);

static inline const struct series_cell *series_cell(const struct series *series, size_t span, size_t track)
{
	return &series->cell[span * series->tracks + track];
}

static inline double series_mean(const struct series_cell *cell)
{
	return cell->seconds > 0 ? cell->sum / cell->seconds : NAN;
}

void series_cell_merge(struct series_cell *cell, const struct series_cell *other);
