#include "analysis/compare/schedule.h"

#include "base/memory.h"
#include "base/random.h"

bool *schedule_pairs(size_t pairs, uint64_t seed)
{
	bool *b_first = memory_new(pairs, sizeof(*b_first));

	for (size_t pair = 0; pair < pairs; pair++)
		b_first[pair] = pair % 2 ? !b_first[pair - 1] : random_below(&seed, 2) == 1;
	return b_first;
}
