/* Many workloads, each with a comparison of its own. */
#pragma once
#include "analysis/compare/headline.h"

/* In how many pairs the metric changed in the direction of `sign`. */
size_t suite_count(struct comparison *const *pairs, size_t count, const char *key, int sign);
/* The most urgent of the pairs' outcomes: one regression is not made up for by gains elsewhere. */
enum outcome suite_outcome(struct comparison *const *pairs, size_t count);

/* Decides the pairs together, and returns their mean. In that, a metric has changed if it did in any pair. */
struct comparison *suite_combine(struct comparison *const *pairs, size_t count);
