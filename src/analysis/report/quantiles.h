/* Weighted percentiles in bounded memory, from a histogram that rescales to fit the values. Bins widen with magnitude,
 * so an outlier costs little precision. The result is always an observed value. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Zero it and set `bins`, to 16 or more. */
struct quantiles {
	size_t bins;
	int64_t first_key;
	unsigned shift; /* A bin is 2^shift keys wide. */
	struct quantile_bin {
		double value, weight;
	} * bin;
};

/* Adds a value to each of `count` histograms. A value is finite or NAN, and a weight is above 0. */
void quantiles_add(struct quantiles *each, size_t count, const double *values, const double *weights);
/* The least value with `share`, from 0 to 1, of the weight at or below it; NAN if there is none. */
double quantiles_find(const struct quantiles *quantiles, double share);
void quantiles_clear(struct quantiles *quantiles);
