/* Where in its slot each sample is taken. Each offset is uniformly random, but 32 slots in a row use each 32nd of a
 * slot once: a Latin hypercube. That is never noticeably worse than independent offsets, and several times better for
 * a load that repeats at the sampling rate. */
#pragma once
#include "base/random.h"

#define JITTER_STRATA 32u

struct jitter {
	uint64_t random;
	uint8_t order[JITTER_STRATA]; /* Shuffled up to `next`. */
	uint32_t next;
};

static inline struct jitter jitter_begin(uint64_t seed)
{
	struct jitter jitter = { .random = seed };

	for (uint8_t i = 0; i < JITTER_STRATA; i++)
		jitter.order[i] = i;
	return jitter;
}

/* From 0 to just under `slot_ns`. */
static inline int64_t jitter_next(struct jitter *jitter, uint32_t slot_ns)
{
	uint32_t pick = jitter->next + random_below(&jitter->random, JITTER_STRATA - jitter->next);
	uint8_t stratum = jitter->order[pick];

	jitter->order[pick] = jitter->order[jitter->next];
	jitter->order[jitter->next] = stratum;
	jitter->next = (jitter->next + 1) % JITTER_STRATA;
	return ((int64_t)stratum * slot_ns + random_below(&jitter->random, slot_ns)) / JITTER_STRATA;
}
