/* Picks the next wave slot to read. Most slots are often empty, so those that have never held a wave are read less
 * often, with a higher weight. Each round is in random order. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct rounds {
	size_t slots;
	uint64_t random;
	bool *warm;
	struct slot_pick {
		size_t slot;
		double weight; /* 1 / the probability of picking this slot. */
	} * pick;
	size_t left;
	bool begun;
};

/* `slots` must not be 0. */
void rounds_init(struct rounds *rounds, size_t slots, uint64_t seed);
void rounds_clear(struct rounds *rounds);
struct slot_pick rounds_next(struct rounds *rounds);

/* The slot held a wave. */
static inline void rounds_warm(struct rounds *rounds, size_t slot)
{
	rounds->warm[slot] = true;
}
