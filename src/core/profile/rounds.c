#include "core/profile/rounds.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

#define COLD_ODDS 8 /* A slot that has never held a wave is in one round of this many. */

void rounds_init(struct rounds *rounds, size_t slots, uint64_t seed)
{
	*rounds = (struct rounds){ .slots = slots, .random = seed };
	rounds->warm = memory_new(slots, sizeof(*rounds->warm));
	rounds->pick = memory_new(slots, sizeof(*rounds->pick));
}

void rounds_clear(struct rounds *rounds)
{
	free(rounds->warm);
	free(rounds->pick);
	*rounds = (struct rounds){ 0 };
}

/* Probabilities are fixed before the round's first read, so a read's result cannot bias its own weight. */
static void plan_round(struct rounds *rounds)
{
	uint32_t cold_odds = rounds->begun ? COLD_ODDS : 1;
	double length = 0;

	for (size_t i = 0; i < rounds->slots; i++)
		length += rounds->warm[i] ? 1 : 1.0 / cold_odds;
	for (size_t i = 0; i < rounds->slots; i++) {
		uint32_t odds = rounds->warm[i] ? 1 : cold_odds;

		if (!random_below(&rounds->random, odds))
			rounds->pick[rounds->left++] = (struct slot_pick){ i, length * odds };
	}
	rounds->begun = true;
}

struct slot_pick rounds_next(struct rounds *rounds)
{
	while (!rounds->left)
		plan_round(rounds);

	struct slot_pick *chosen = &rounds->pick[random_below(&rounds->random, (uint32_t)rounds->left)], pick = *chosen;

	*chosen = rounds->pick[--rounds->left];
	return pick;
}
