/* One metric's change and its uncertainty, before the correction for many metrics. */
#pragma once
#include "analysis/compare/comparison.h"

/* Whether the sides are single runs that may be compared position by position. */
enum pairing estimate_pairing(const struct run_set sides[2]);
/* Fills in a change whose metric is set. Its verdict is VERDICT_CHANGED only if no test was needed. */
void estimate_change(struct change *change, const struct run_set sides[2], enum pairing pairing);
/* Sets the interval and p from delta, error and freedom. */
void estimate_interval(struct change *change);
/* False for a difference that rounding in the logs could make. */
bool change_is_resolved(const struct change *change);
