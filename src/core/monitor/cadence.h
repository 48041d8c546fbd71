/* A periodic schedule, aligned with the rows. */
#pragma once
#include <stdint.h>

struct cadence {
	int64_t origin_ns, period_ns;
};

/* The first tick after `after_ns`. */
static inline int64_t cadence_next(struct cadence cadence, int64_t after_ns)
{
	int64_t into_period = (after_ns - cadence.origin_ns) % cadence.period_ns;

	return after_ns - into_period + (into_period < 0 ? 0 : cadence.period_ns);
}
