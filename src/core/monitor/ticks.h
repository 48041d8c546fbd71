/* Times that repeat, in step with the rows. */
#pragma once
#include <stdint.h>

struct ticks {
	int64_t origin_ns, period_ns;
};

/* The first of its times that is later than `after_ns`. */
static inline int64_t ticks_next(struct ticks ticks, int64_t after_ns)
{
	int64_t into_period = (after_ns - ticks.origin_ns) % ticks.period_ns;

	return after_ns - into_period + (into_period < 0 ? 0 : ticks.period_ns);
}
