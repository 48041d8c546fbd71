/* A periodic schedule, aligned with the rows. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct ticks {
	int64_t origin_ns, period_ns;
};

/* The first tick after `after_ns`. */
static inline int64_t ticks_next(struct ticks ticks, int64_t after_ns)
{
	int64_t into_period = (after_ns - ticks.origin_ns) % ticks.period_ns;

	return after_ns - into_period + (into_period < 0 ? 0 : ticks.period_ns);
}

/* Moves `asked` to `ticks`, unless it is zeroed. Returns whether it did. */
static inline bool ticks_take(struct ticks *ticks, struct ticks *asked)
{
	if (!asked->period_ns)
		return false;
	*ticks = *asked;
	*asked = (struct ticks){ 0 };
	return true;
}
