#include "analysis/series.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

struct series *series_new(size_t tracks, size_t limit)
{
	struct series *series = memory_new(1, sizeof(*series));

	series->tracks = tracks;
	series->limit = MAX(limit, 4);
	series->grid_ns = 1;
	return series;
}

void series_free(struct series *series)
{
	if (!series)
		return;
	free(series->span);
	free(series->cell);
	free(series);
}

void series_cell_merge(struct series_cell *cell, const struct series_cell *other)
{
	if (!(other->seconds > 0))
		return;
	if (!(cell->seconds > 0)) {
		*cell = *other;
		return;
	}
	cell->sum += other->sum;
	cell->seconds += other->seconds;
	cell->min = MIN(cell->min, other->min);
	cell->max = MAX(cell->max, other->max);
}

static bool joins_last(const struct series *series, size_t count, int64_t start_ns)
{
	return count && series->span[count - 1].start_ns / series->grid_ns >= start_ns / series->grid_ns;
}

static void coarsen(struct series *series)
{
	size_t tracks = series->tracks, count = 0;

	/* On a grid that is a whole number of rows wide, spans stay equally long. */
	series->grid_ns =
		series->grid_ns > 1 ? 2 * series->grid_ns : MAX(series->span->end_ns - series->span->start_ns, 2);
	for (size_t i = 0; i < series->count; i++) {
		if (!joins_last(series, count, series->span[i].start_ns)) {
			series->span[count] = series->span[i];
			memmove(&series->cell[count++ * tracks], &series->cell[i * tracks],
				tracks * sizeof(*series->cell));
			continue;
		}
		series->span[count - 1].end_ns = MAX(series->span[count - 1].end_ns, series->span[i].end_ns);
		series->span[count - 1].seconds += series->span[i].seconds;
		for (size_t track = 0; track < tracks; track++)
			series_cell_merge(&series->cell[(count - 1) * tracks + track],
					  &series->cell[i * tracks + track]);
	}
	series->count = count;
}

static void set_capacity(struct series *series, size_t capacity)
{
	series->capacity = capacity;
	series->span = memory_resize(series->span, capacity, sizeof(*series->span));
	series->cell = memory_resize(series->cell, capacity * series->tracks, sizeof(*series->cell));
}

static void open_span(struct series *series, int64_t start_ns)
{
	if (series->count == series->capacity)
		set_capacity(series, MIN(2 * series->capacity + 16, series->limit));
	memset(&series->cell[series->count * series->tracks], 0, series->tracks * sizeof(*series->cell));
	series->span[series->count++] = (struct series_span){ start_ns, start_ns, 0 };
}

void series_add_weighted(struct series *series, int64_t start_ns, int64_t end_ns, const double *values,
			 const double *weights)
{
	double seconds = (double)MAX(end_ns - start_ns, 1) * 1e-9;

	if (!joins_last(series, series->count, start_ns)) {
		if (series->count == series->limit)
			while (series->count > series->limit * 3 / 4)
				coarsen(series);
		if (!joins_last(series, series->count, start_ns))
			open_span(series, start_ns);
	}

	struct series_span *span = &series->span[series->count - 1];
	struct series_cell *cell = &series->cell[(series->count - 1) * series->tracks];

	span->end_ns = MAX(span->end_ns, end_ns);
	span->seconds += seconds;
	for (size_t track = 0; track < series->tracks; track++, cell++) {
		double weight = weights ? weights[track] : seconds;
		float value = (float)values[track];

		if (isnan(value))
			continue;
		if (cell->seconds == 0)
			cell->min = cell->max = value;
		cell->sum += values[track] * weight;
		cell->seconds += weight;
		cell->min = MIN(cell->min, value);
		cell->max = MAX(cell->max, value);
	}
}

void series_add(struct series *series, int64_t start_ns, int64_t end_ns, const double *values)
{
	series_add_weighted(series, start_ns, end_ns, values, NULL);
}

void series_shrink(struct series *series, size_t limit)
{
	series->limit = MAX(limit, 4);
	while (series->count > series->limit)
		coarsen(series);
	set_capacity(series, MAX(series->count, 1));
}
