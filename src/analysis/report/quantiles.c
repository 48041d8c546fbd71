#include "analysis/report/quantiles.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define SLOTS_MIN 8
/* Leaves 20 of a double's 52 bits, which is more than any sensor has. */
#define FIRST_DROP 32

static void insert(struct quantiles *quantiles, uint64_t bits, double weight)
{
	size_t mask = quantiles->slots - 1;

	bits &= UINT64_MAX << quantiles->dropped_bits;
	for (size_t index = (size_t)((bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 44);; index++) {
		struct quantile_slot *slot = &quantiles->slot[index & mask];

		if (slot->bits == bits || slot->weight == 0) {
			quantiles->used += slot->weight == 0;
			slot->bits = bits;
			slot->weight += weight;
			return;
		}
	}
}

static void make_room(struct quantiles *quantiles)
{
	struct quantiles old = *quantiles;

	if (old.slots < old.slots_max)
		quantiles->slots = MAX(2 * old.slots, SLOTS_MIN);
	else
		quantiles->dropped_bits = MAX(old.dropped_bits + 1, FIRST_DROP);
	quantiles->slot = memory_new(quantiles->slots, sizeof(*quantiles->slot));
	quantiles->used = 0;
	for (size_t i = 0; i < old.slots; i++)
		if (old.slot[i].weight > 0)
			insert(quantiles, old.slot[i].bits, old.slot[i].weight);
	free(old.slot);
}

void quantiles_add(struct quantiles *quantiles, double value, double weight)
{
	uint64_t bits;

	while (2 * quantiles->used >= quantiles->slots)
		make_room(quantiles);
	memcpy(&bits, &value, sizeof(bits));
	insert(quantiles, bits, weight);
}

struct weighted {
	double value, weight;
};

static int compare_values(const void *first, const void *second)
{
	const struct weighted *a = first, *b = second;

	return (a->value > b->value) - (a->value < b->value);
}

void quantiles_find(const struct quantiles *quantiles, const double *shares, double *values, size_t count)
{
	struct weighted *sorted = memory_new(quantiles->used + 1, sizeof(*sorted));
	uint64_t half_step = UINT64_C(1) << quantiles->dropped_bits >> 1;
	size_t used = 0;
	double total = 0;

	for (size_t i = 0; i < quantiles->slots; i++) {
		uint64_t bits = quantiles->slot[i].bits ? quantiles->slot[i].bits | half_step : 0;

		if (quantiles->slot[i].weight == 0)
			continue;
		memcpy(&sorted[used].value, &bits, sizeof(bits));
		total += sorted[used++].weight = quantiles->slot[i].weight;
	}
	qsort(sorted, used, sizeof(*sorted), compare_values);
	for (size_t i = 0; i < count; i++) {
		double below = 0;
		size_t at = 0;

		while (at + 1 < used && (below += sorted[at].weight) < shares[i] * total * (1 - 1e-9))
			at++;
		values[i] = used ? sorted[at].value : NAN;
	}
	free(sorted);
}

void quantiles_clear(struct quantiles *quantiles)
{
	free(quantiles->slot);
	*quantiles = (struct quantiles){ .slots_max = quantiles->slots_max };
}
