/* Which wave slot to read next. Most slots of a card are often empty, so those that have never held a wave are read
 * only now and then, and count for more when they are. Each round is in random order. */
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
		double weight; /* 1 over the chance that a read goes to this slot. */
	} * pick;
	size_t left;
	bool begun;
};

/* There must be a slot. */
void rounds_init(struct rounds *rounds, size_t slots, uint64_t seed);
void rounds_clear(struct rounds *rounds);
struct slot_pick rounds_next(struct rounds *rounds);

/* The slot held a wave. */
static inline void rounds_warm(struct rounds *rounds, size_t slot)
{
	rounds->warm[slot] = true;
}
