#include "decode/profile/share.h"

#include <math.h>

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

/* Student's t at 97.5%, to within 0.01 from 7 degrees of freedom. */
static double student(double freedom)
{
	return 1.96 + 2.4 / freedom + 3 / (freedom * freedom);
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

	double error = student(groups - 1) * sqrt(squares * groups / (groups - 1)) / whole->weight;

	/* What n samples never met may still have a share of 3 / n. */
	return (struct share){ 100 * ratio, 100 * fmax(error, 3.0 / (double)whole->samples) };
}
