#include "decode/profile/share.h"

#include <math.h>

#include "base/student.h"

#define GROUPS_MIN 8

void hits_add(struct hits *hits, unsigned group, double weight)
{
	hits->samples++;
	hits->weight += weight;
	hits->group[group] += weight;
}

void hits_merge(struct hits *into, const struct hits *from)
{
	into->samples += from->samples;
	into->weight += from->weight;
	for (size_t i = 0; i < HIT_GROUPS; i++)
		into->group[i] += from->group[i];
}

/* Cached: computing Student's t is slow, and a profile has up to 65,536 shares with the same groups. */
static double t_of_groups(size_t groups)
{
	static _Thread_local double known[HIT_GROUPS + 1];

	if (known[groups] == 0)
		known[groups] = student_t(0.05, (double)groups - 1);
	return known[groups];
}

struct share hits_share(const struct hits *part, const struct hits *whole)
{
	if (!whole->samples)
		return (struct share){ NAN, NAN };

	double ratio = part->weight / whole->weight, squares = 0, groups = 0;

	for (size_t i = 0; i < HIT_GROUPS; i++) {
		squares += pow(part->group[i] - ratio * whole->group[i], 2);
		groups += whole->group[i] > 0;
	}
	if (groups < GROUPS_MIN)
		return (struct share){ 100 * ratio, NAN };

	double error = t_of_groups((size_t)groups) * sqrt(squares * groups / (groups - 1)) / whole->weight;

	/* The rule of three: something never seen in n samples may still have a share of 3 / n. */
	return (struct share){ 100 * ratio, 100 * fmax(error, 3.0 / (double)whole->samples) };
}
