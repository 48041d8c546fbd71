/* Many workloads, each with a comparison of its own. */
#pragma once
#include "analysis/compare/comparison.h"

enum pair_outcome { PAIR_IMPROVED, PAIR_WORSE, PAIR_CHANGED, PAIR_WITHIN_NOISE, PAIR_TOO_SHORT, PAIR_OUTCOME_COUNT };

/* The most important changed metric that has a better direction, or else the first; NULL if none was compared. */
const struct change *pair_leading_change(const struct comparison *pair);
/* By that metric alone: more frames for more power is an improvement. */
enum pair_outcome pair_outcome(const struct comparison *pair);
/* In how many pairs the metric changed in the direction of `sign`. */
size_t suite_count(struct comparison *const *pairs, size_t count, const char *key, int sign);

/* Decides the pairs together, and returns their mean. In that, a metric has changed if it did in any pair. */
struct comparison *suite_combine(struct comparison *const *pairs, size_t count);
