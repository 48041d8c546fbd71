/* Which card to compare, in logs of several. */
#pragma once
#include "analysis/compare/rule.h"

struct side_runs {
	struct card_digests *run;
	size_t count, capacity;
};

/* Compares one card, the same in every run if they have one in common, and moves its digests into `chosen`. Of cards
 * that are about equally busy it takes one that fails a rule, or else the most urgent outcome. Adds a warning if there
 * was a choice. */
struct comparison *cards_compare(struct side_runs sides[2], bool whole_runs, const struct rule_list *rules,
				 struct run_set chosen[2], struct notes *warnings);
void side_runs_clear(struct side_runs *side);
