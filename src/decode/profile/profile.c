#include "decode/profile/profile.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

static int heavier_first(const struct hits *a, const struct hits *b)
{
	return (a->weight < b->weight) - (a->weight > b->weight);
}

static int order(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_spots(const void *left, const void *right)
{
	const struct profile_spot *a = left, *b = right;

	return heavier_first(&a->count.hits, &b->count.hits) ?: order(a->space, b->space) ?: order(a->pc, b->pc);
}

static int compare_shaders(const void *left, const void *right)
{
	const struct profile_shader *a = left, *b = right;

	return heavier_first(&a->count.hits, &b->count.hits)
		       ?: order(a->space, b->space)
		       ?: order(a->shader ? a->shader->start : UINT64_MAX, b->shader ? b->shader->start : UINT64_MAX);
}

void profile_sort_spots(struct profile *profile)
{
	if (profile->spot_count)
		qsort(profile->spot, profile->spot_count, sizeof(*profile->spot), compare_spots);
}

/* Adds a row if there is none. */
static size_t row_of(struct profile *profile, const struct profile_spot *spot)
{
	for (size_t i = 0; i < profile->shader_count; i++)
		if (profile->shader[i].shader == spot->place.shader && profile->shader[i].space == spot->space)
			return i;
	*ARRAY_APPEND(profile->shader, profile->shader_count, profile->shader_capacity) =
		(struct profile_shader){ .space = spot->space, .shader = spot->place.shader };
	return profile->shader_count - 1;
}

void profile_rank(struct profile *profile)
{
	profile_sort_spots(profile);
	profile->shader_count = 0;
	for (size_t i = 0; i < profile->spot_count; i++) {
		struct profile_spot *spot = &profile->spot[i];
		const struct profile_space *space = &profile->space[spot->space];

		spot->place = shader_map_find(&space->shaders, space->vmid, (int64_t)spot->pc);
		spot->shader = row_of(profile, spot);

		struct profile_count *count = &profile->shader[spot->shader].count;

		hits_merge(&count->hits, &spot->count.hits);
		for (size_t waits = 0; waits < WAIT_SETS; waits++)
			count->wait_weight[waits] += spot->count.wait_weight[waits];
	}
	if (profile->shader_count)
		qsort(profile->shader, profile->shader_count, sizeof(*profile->shader), compare_shaders);
	for (size_t i = 0; i < profile->spot_count; i++)
		profile->spot[i].shader = row_of(profile, &profile->spot[i]);
}

void profile_clear(struct profile *profile)
{
	wave_capture_clear(&profile->about);
	for (size_t i = 0; i < profile->space_count; i++)
		shader_map_clear(&profile->space[i].shaders);
	for (size_t i = 0; i < profile->spot_count; i++)
		free(profile->spot[i].instruction);
	free(profile->spot);
	free(profile->shader);
	*profile = (struct profile){ 0 };
}

struct share profile_share(const struct profile *profile, const struct profile_count *count)
{
	return hits_share(&count->hits, &profile->all);
}

double profile_mean_waves(const struct profile *profile)
{
	return profile->reads ? profile->read_weight / (double)profile->reads : NAN;
}

unsigned profile_main_wait(const struct profile_count *count, double *pct)
{
	unsigned best = WAIT_UNKNOWN;
	double sum = 0;

	for (unsigned waits = 0; waits < WAIT_SETS; waits++) {
		sum += count->wait_weight[waits];
		if (count->wait_weight[waits] > count->wait_weight[best])
			best = waits;
	}
	*pct = 100 * count->wait_weight[best] / sum;
	return best;
}

size_t profile_waits(const struct profile *profile, unsigned waits[WAIT_SETS])
{
	size_t count = 0;

	for (unsigned set = 0; set < WAIT_SETS; set++) {
		if (!profile->wait[set].samples)
			continue;

		size_t at = count++;

		for (; at && profile->wait[waits[at - 1]].weight < profile->wait[set].weight; at--)
			waits[at] = waits[at - 1];
		waits[at] = set;
	}
	return count;
}
