/* How precisely a series of correlated values determines its mean. */
#pragma once
#include "analysis/compare/estimate/batches.h"

struct uncertainty {
	double variance, freedom;
};

/* Of the sum or difference of the means of `count` independent series, 1 or 2, each with the same number of batches
 * and with noise of the same kind. */
struct uncertainty noise_of_means(const struct batches *series, size_t count);
/* Of the sum or difference of two independent estimates, by Welch's formula. */
struct uncertainty uncertainty_add(struct uncertainty a, struct uncertainty b);
