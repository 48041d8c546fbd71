#include "analysis/totals.h"

#include <stdlib.h>

#include "analysis/frames/weight.h"
#include "base/memory.h"
#include "base/number.h"

/* A run's energy or GPU time is not given if less of the run than this has a figure. */
#define RUN_COVERAGE_MIN 0.75

struct totals *totals_new(const struct columns *columns)
{
	struct totals *totals = memory_new(1, sizeof(*totals));

	totals->columns = columns;
	totals->column = memory_new(columns->count, sizeof(*totals->column));
	totals->value = memory_new(columns->count, sizeof(*totals->value));
	totals->weight = memory_new(columns->count, sizeof(*totals->weight));
	totals->is_amount = memory_new(columns->count, sizeof(*totals->is_amount));
	for (size_t i = 0; i < columns->count; i++) {
		totals->column[i] = (struct total){ .min = INFINITY, .max = -INFINITY, .last_at_s = -INFINITY };
		totals->is_amount[i] = columns->metric[i]->fold == FOLD_SUM;
	}
	return totals;
}

void totals_free(struct totals *totals)
{
	if (!totals)
		return;
	free(totals->column);
	free(totals->value);
	free(totals->weight);
	free(totals->is_amount);
	free(totals);
}

void totals_add(struct totals *totals, const struct row *row)
{
	/* Saturates, since a file can claim any length. */
	int64_t length_ns = MIN(row->interval_ns, INT64_MAX - totals->duration_ns);

	totals->rows++;
	totals->duration_ns += length_ns;
	totals->state_ns[row->state] += length_ns;

	double seconds = seconds_of(MAX(row->interval_ns, 1)), now_s = seconds_of(totals->duration_ns);

	for (size_t i = 0; i < totals->columns->count; i++) {
		struct total *total = &totals->column[i];
		double value = totals->value[i] = totals->is_amount[i] ? row->value[i] / seconds : row->value[i];

		if (isnan(value)) {
			if (now_s - total->last_at_s <= READING_HOLDS_S)
				total->covered_s += seconds;
			continue;
		}
		totals->weight[i] = seconds * frames_weight(row, i);
		total->sum += value * totals->weight[i];
		total->weight += totals->weight[i];
		total->covered_s += seconds;
		total->min = MIN(total->min, value);
		total->max = MAX(total->max, value);
		total->last_at_s = now_s;
		total->readings++;
	}
}

double totals_mean(const struct totals *totals, int column)
{
	if (column < 0 || !totals->column[column].readings)
		return NAN;

	const struct total *total = &totals->column[column];

	return CLAMP(total->sum / total->weight, total->min, total->max);
}

double totals_integral(const struct totals *totals, int column)
{
	if (column < 0 || !totals->column[column].readings)
		return NAN;

	const struct total *total = &totals->column[column];

	return totals->is_amount[column] ? total->sum : totals_mean(totals, column) * total->covered_s;
}

double totals_coverage(const struct totals *totals, int column)
{
	if (column < 0 || !totals->column[column].readings)
		return NAN;
	return fmin(totals->column[column].covered_s / seconds_of(totals->duration_ns), 1);
}

/* A card that is paused or asleep does no work and draws next to nothing, so that time counts as known. */
static double integral_over_run(const struct totals *totals, enum metric_id id)
{
	int column = totals->columns->column_of[id];
	double resting =
		(double)(totals->state_ns[STATE_IDLE] + totals->state_ns[STATE_ASLEEP]) / (double)totals->duration_ns;

	return totals_coverage(totals, column) + resting >= RUN_COVERAGE_MIN ? totals_integral(totals, column) : NAN;
}

double totals_of_run(const struct totals *totals, enum metric_id id)
{
	if (!totals->rows)
		return NAN;
	if (id == METRIC_RUN_WALL)
		return seconds_of(totals->duration_ns);
	if (id == METRIC_RUN_GPU)
		return integral_over_run(totals, METRIC_GPU_BUSY) / 100;

	double energy_j = integral_over_run(totals, METRIC_ENERGY_GPU);

	return isnan(energy_j) ? integral_over_run(totals, METRIC_POWER_GPU) : energy_j;
}

double totals_work(const struct totals *totals)
{
	const int *column_of = totals->columns->column_of;
	double work = totals_integral(totals, column_of[METRIC_GPU_BUSY]);

	return isnan(work) ? fmax(totals_integral(totals, column_of[METRIC_DRIVER_BUSY]), 0) : work;
}
