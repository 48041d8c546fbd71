/* Weighted percentiles in bounded memory. They are exact until there are too many distinct values; then values are
 * rounded to fewer and fewer binary digits. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* Zero it and set `slots_max`, a power of two from 256. It keeps half as many values. */
struct quantiles {
	size_t slots_max, slots, used;
	unsigned dropped_bits;
	struct quantile_slot {
		uint64_t bits;
		double weight; /* 0 in a free slot. */
	} *slot;
};

/* `value` is finite, and `weight` above 0. */
void quantiles_add(struct quantiles *quantiles, double value, double weight);
/* For each share from 0 to 1, the least value with that much of the weight at or below it; NAN if there is none. */
void quantiles_find(const struct quantiles *quantiles, const double *shares, double *values, size_t count);
void quantiles_clear(struct quantiles *quantiles);
