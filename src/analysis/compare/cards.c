#include "analysis/compare/cards.h"

#include <stdlib.h>

#include "analysis/compare/headline.h"
#include "base/memory.h"
#include "base/text.h"

/* A card with this share of the busiest one's work takes part in the job too. */
#define BUSY_SHARE 0.5
/* With less than this share it is a bystander, such as the integrated GPU. */
#define BYSTANDER_SHARE 0.1

/* The busiest card if `gpu` is NULL; NULL if the run has no such card. */
static struct digest **find_card(struct card_digests *run, const char *gpu)
{
	for (size_t i = 0; i < run->count; i++)
		if (!gpu || !strcmp(run->card[i]->gpu, gpu))
			return &run->card[i];
	return NULL;
}

/* In all the runs together; NAN if one lacks the card. */
static double work_of(struct side_runs sides[2], const char *gpu)
{
	double work = 0;

	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < sides[side].count; i++) {
			struct digest **card = find_card(&sides[side].run[i], gpu);

			work += card && *card ? totals_work((*card)->totals) : NAN;
		}
	}
	return work;
}

/* Without a busy card in common, as on two machines, the one candidate is NULL. */
static size_t list_candidates(struct side_runs sides[2], const char *gpu[RUN_CARDS_MAX])
{
	const struct card_digests *first = sides[SIDE_A].run;
	double most = 0;
	size_t count = 0;

	for (size_t i = 0; i < first->count; i++)
		most = fmax(most, work_of(sides, first->card[i]->gpu));
	for (size_t i = 0; most >= BYSTANDER_SHARE * work_of(sides, NULL) && i < first->count; i++)
		if (work_of(sides, first->card[i]->gpu) >= BUSY_SHARE * most)
			gpu[count++] = first->card[i]->gpu;
	if (!count)
		gpu[count++] = NULL;
	return count;
}

static void select_card(struct side_runs sides[2], const char *gpu, struct run_set chosen[2])
{
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side].count; i++)
			chosen[side].run[i] = *find_card(&sides[side].run[i], gpu);
}

static bool had_choice(const struct side_runs sides[2])
{
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side].count; i++)
			if (sides[side].run[i].count > 1)
				return true;
	return false;
}

static void warn_of_choice(const char *gpu, size_t candidates, struct notes *warnings)
{
	if (!gpu)
		notes_add(warnings, "the logs have no busy card in common, so this compares the busiest of each: "
				    "-d chooses another");
	else if (candidates == 1)
		notes_add(warnings, "this compares %s, the busiest card that all the logs have: -d chooses another",
			  gpu);
	else
		notes_add(
			warnings,
			"this compares %s, the one of %zu busy cards with the most notable verdict: -d chooses another",
			gpu, candidates);
}

static int urgency_of(const struct comparison *comparison, const struct rule_list *rules)
{
	int urgency = outcome_urgency(comparison_outcome(comparison));

	for (size_t i = 0; i < rules->count; i++)
		if (rule_is_met(&rules->rule[i], comparison, rules->count))
			return OUTCOME_COUNT + urgency;
	return urgency;
}

struct comparison *cards_compare(struct side_runs sides[2], bool whole_runs, const struct rule_list *rules,
				 struct run_set chosen[2], struct notes *warnings)
{
	const char *gpu[RUN_CARDS_MAX];
	struct comparison *each[RUN_CARDS_MAX] = { 0 };
	size_t count = list_candidates(sides, gpu), best = 0;

	for (int side = 0; side < 2; side++)
		chosen[side] =
			(struct run_set){ memory_new(sides[side].count, sizeof(struct digest *)), sides[side].count };
	for (size_t i = 0; i < count; i++) {
		select_card(sides, gpu[i], chosen);
		each[i] = comparison_new(chosen, whole_runs);
		each[i]->chosen_among = count;
		comparisons_decide_together(&each[i], 1);
	}
	for (size_t i = 1; i < count; i++)
		if (urgency_of(each[i], rules) > urgency_of(each[best], rules))
			best = i;
	for (size_t i = 0; i < count; i++)
		if (i != best)
			comparison_free(each[i]);
	if (had_choice(sides))
		warn_of_choice(gpu[best], count, warnings);
	select_card(sides, gpu[best], chosen);
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side].count; i++)
			*find_card(&sides[side].run[i], gpu[best]) = NULL;
	return each[best];
}

void side_runs_clear(struct side_runs *side)
{
	for (size_t i = 0; i < side->count; i++)
		card_digests_clear(&side->run[i]);
	free(side->run);
}
