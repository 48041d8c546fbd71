#include "analysis/report/quantiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Below this size all bins are about equally wide. */
#define LINEAR_BELOW 0.5
/* Leaves 36 of a double's 52 bits, and room for sums of keys. */
#define IGNORED_BITS 16
#define AT_ONCE 128

static int64_t bits_of(double value)
{
	int64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits >> IGNORED_BITS;
}

/* The bits of a positive double rise as its logarithm does. */
static int64_t key_of(double value)
{
	int64_t size = bits_of(fabs(value) + LINEAR_BELOW) - bits_of(LINEAR_BELOW);

	return value < 0 ? -size : size;
}

/* Past the last bin if the value does not fit. */
static uint64_t bin_of(const struct quantiles *quantiles, double value)
{
	return (uint64_t)(key_of(value) - quantiles->first_key) >> quantiles->shift;
}

static void fill(struct quantile_bin *bin, double value, double weight)
{
	bin->value = value;
	bin->weight += weight;
}

/* Leaves room on both sides, so that a steady drift does not stretch it for every value. */
static void stretch(struct quantiles *quantiles, double value)
{
	struct quantile_bin *old = quantiles->bin;
	int64_t low = key_of(value), high = low, bins = (int64_t)quantiles->bins;

	for (size_t i = 0; old && i < quantiles->bins; i++) {
		if (old[i].weight > 0) {
			low = MIN(low, key_of(old[i].value));
			high = MAX(high, key_of(old[i].value));
		}
	}
	while ((high - low) >> quantiles->shift >= bins * 7 / 8 - 2)
		quantiles->shift++;

	int64_t width = INT64_C(1) << quantiles->shift;

	quantiles->first_key = ((low + high) / 2 - bins / 2 * width) & -width;
	quantiles->bin = memory_new(quantiles->bins, sizeof(*old));
	for (size_t i = 0; old && i < quantiles->bins; i++)
		if (old[i].weight > 0)
			fill(&quantiles->bin[bin_of(quantiles, old[i].value)], old[i].value, old[i].weight);
	free(old);
}

static struct quantile_bin *find_bin(struct quantiles *quantiles, double value)
{
	if (!quantiles->bin || bin_of(quantiles, value) >= quantiles->bins)
		stretch(quantiles, value);
	return &quantiles->bin[bin_of(quantiles, value)];
}

/* A wide log's histograms do not fit the processor's cache, so the bins of many are fetched at once. */
void quantiles_add(struct quantiles *each, size_t count, const double *values, const double *weights)
{
	struct quantile_bin *bins[AT_ONCE];

	for (size_t first = 0; first < count; first += AT_ONCE) {
		size_t end = MIN(first + AT_ONCE, count);

		for (size_t i = first; i < end; i++) {
			bins[i - first] = isnan(values[i]) ? NULL : find_bin(&each[i], values[i]);
			__builtin_prefetch(bins[i - first], 1);
		}
		for (size_t i = first; i < end; i++)
			if (bins[i - first])
				fill(bins[i - first], values[i], weights[i]);
	}
}

double quantiles_find(const struct quantiles *quantiles, double share)
{
	double total = 0, below = 0;

	for (size_t i = 0; quantiles->bin && i < quantiles->bins; i++)
		total += quantiles->bin[i].weight;
	for (size_t i = 0; quantiles->bin && i < quantiles->bins; i++) {
		below += quantiles->bin[i].weight;
		if (below > 0 && below >= share * total * (1 - 1e-9))
			return quantiles->bin[i].value;
	}
	return NAN;
}

void quantiles_clear(struct quantiles *quantiles)
{
	free(quantiles->bin);
	*quantiles = (struct quantiles){ .bins = quantiles->bins };
}
