/* Shares of weighted samples, with their sampling error. Samples of one burst are correlated, so each burst goes into
 * one of a few groups, chosen at random, and the error comes from the variance between groups. */
#pragma once
#include <stddef.h>

#define HIT_GROUPS 32

/* A zeroed one is empty. */
struct hits {
	size_t samples;
	double weight, group[HIT_GROUPS];
};

struct share {
	double pct; /* NAN without samples. */
	double error_pct; /* Half the 95% interval, in points; NAN if there are too few bursts. */
};

void hits_add(struct hits *hits, unsigned group, double weight);
void hits_merge(struct hits *into, const struct hits *from);
struct share hits_share(const struct hits *part, const struct hits *whole);
