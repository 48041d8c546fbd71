#include "analysis/compare/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/compare/estimate/estimate.h"
#include "analysis/compare/headline.h"
#include "analysis/compare/words/context.h"
#include "analysis/compare/words/failures.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"

/* Register bits share the weight of this many metrics, or of all the other metrics if that is more. */
#define DETAILS_COUNT_AS 16
/* The headline metrics are a family with this share of the false alarms, however many other metrics a log has. */
#define HEADLINE_SHARE 0.5
/* A hitch this long is a freeze. It is new if B's longest, or B's time in hitches, is this many times A's. */
#define FREEZE_MS 100
#define FREEZE_RATIO 2

struct test {
	struct change *change;
	double weight;
};

static int compare_tests(const void *first, const void *second)
{
	const struct test *a = first, *b = second;

	return (a->change->p / a->weight > b->change->p / b->weight) -
	       (a->change->p / a->weight < b->change->p / b->weight);
}

/* Holm's step-down method, with weights. */
static void decide(struct test *tests, size_t count, double rate)
{
	double remaining = 0;
	bool rejecting = true;

	qsort(tests, count, sizeof(*tests), compare_tests);
	for (size_t i = 0; i < count; i++)
		remaining += tests[i].weight;
	for (size_t i = 0; i < count; i++) {
		struct change *change = tests[i].change;

		rejecting &= change->p * remaining <= rate * tests[i].weight;
		remaining -= tests[i].weight;
		if (change->gated || (rejecting && change_is_resolved(change)))
			change->verdict = VERDICT_CHANGED;
		else
			change->verdict = change->thin ? VERDICT_TOO_SHORT : VERDICT_NO_CHANGE_FOUND;
	}
}

static void weigh(struct test *tests, size_t count, size_t comparisons)
{
	double headlines = 0, details = 0;

	for (size_t i = 0; i < count; i++) {
		headlines += tests[i].change->headline;
		details += tests[i].change->detail;
	}

	double others = (double)count - headlines - details;
	double detail_weight = fmin(fmax(others, DETAILS_COUNT_AS * (double)comparisons) / fmax(details, 1), 1);
	double headline_weight = (others + details * detail_weight) * HEADLINE_SHARE / (1 - HEADLINE_SHARE);

	for (size_t i = 0; i < count; i++)
		tests[i].weight = tests[i].change->headline ? fmax(headline_weight / headlines, 1)
				  : tests[i].change->detail ? detail_weight
							    : 1;
}

static void share_verdicts(struct comparison *comparison)
{
	for (struct change *change = comparison->change; change < comparison->change + comparison->count; change++) {
		struct change *original = change->repeats ? headline_repeated_by(comparison, change) : NULL;

		if (!original)
			continue;
		if (change->gated)
			original->verdict = VERDICT_CHANGED;
		change->verdict = original->verdict;
	}
}

void comparisons_decide_together(struct comparison *const *list, size_t count)
{
	struct test *tests = NULL;
	size_t test_count = 0, capacity = 0, choices = 1;

	for (size_t i = 0; i < count; i++)
		choices = MAX(choices, list[i]->chosen_among);
	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < list[i]->count; j++)
			if (!isnan(list[i]->change[j].p) && !list[i]->change[j].repeats)
				ARRAY_APPEND(tests, test_count, capacity)->change = &list[i]->change[j];
	weigh(tests, test_count, count);
	if (tests)
		decide(tests, test_count, FALSE_ALARM_RATE / (double)choices);
	free(tests);
	for (size_t i = 0; i < count; i++) {
		headline_confirm_kin(list[i]);
		share_verdicts(list[i]);
		headline_weigh(list[i]);
		comparison_sort(list[i]);
		comparison_summarise(list[i]);
	}
}

static int group_of(const struct change *change)
{
	enum verdict verdict = change->verdict == VERDICT_TOO_SHORT ? VERDICT_NO_CHANGE_FOUND : change->verdict;

	return 2 * (int)verdict + change->detail;
}

static int compare_changes(const void *first, const void *second)
{
	const struct change *a = first, *b = second;

	if (group_of(a) != group_of(b))
		return group_of(a) - group_of(b);
	if (a->detail && a->verdict == VERDICT_CHANGED && fabs(a->delta) != fabs(b->delta))
		return fabs(a->delta) > fabs(b->delta) ? -1 : 1;
	if (!a->detail && headline_rank(a->metric->key) != headline_rank(b->metric->key))
		return headline_rank(a->metric->key) < headline_rank(b->metric->key) ? -1 : 1;
	return strcmp(a->metric->key, b->metric->key);
}

void comparison_sort(struct comparison *comparison)
{
	if (comparison->count)
		qsort(comparison->change, comparison->count, sizeof(*comparison->change), compare_changes);
}

static void add_change(struct comparison *comparison, const struct run_set sides[2], const char *key)
{
	if (comparison_find(comparison, key))
		return;

	struct change change = { .metric = metric_describe(key) };

	change.detail = metric_is_detail(change.metric);
	estimate_change(&change, sides, comparison->pairing);
	if (isnan(change.mean[SIDE_A]) && isnan(change.mean[SIDE_B]))
		free(change.metric);
	else
		*ARRAY_APPEND(comparison->change, comparison->count, comparison->capacity) = change;
}

/* One freeze proves nothing about the next run, so no test finds it. A player notices it all the same. Of several runs,
 * half must freeze: one of many often does by chance. */
static double find_new_freeze(const struct run_set sides[2])
{
	double usual_ms = 0, usual_share = 0, freeze_ms = 0;
	size_t frozen = 0;

	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < sides[side].count; i++) {
			const struct stutter *stutter = sides[side].run[i]->stutter;

			if (!stutter)
				return 0;

			double longest_ms = stutter->pacing.hitches > 0 ? stutter->pacing.max_ms : 0;
			double share = stutter->pacing.hitch_seconds / stutter->pacing.seconds;

			if (side == SIDE_A) {
				usual_ms += longest_ms / (double)sides[side].count;
				usual_share += share / (double)sides[side].count;
			} else if (longest_ms >= FREEZE_MS &&
				   (longest_ms > FREEZE_RATIO * usual_ms || share > FREEZE_RATIO * usual_share)) {
				freeze_ms = fmax(freeze_ms, longest_ms);
				frozen++;
			}
		}
	}
	return 2 * frozen >= sides[SIDE_B].count ? freeze_ms : 0;
}

struct comparison *comparison_new(const struct run_set sides[2], bool whole_runs)
{
	struct comparison *comparison = memory_new(1, sizeof(*comparison));
	bool all_have_commands = true;

	comparison->pairing = estimate_pairing(sides);
	for (int side = 0; side < 2; side++) {
		comparison->runs[side] = sides[side].count;
		for (size_t i = 0; i < sides[side].count; i++) {
			const struct digest *run = sides[side].run[i];

			comparison->duration_s[side] +=
				seconds_of(run->totals->duration_ns) / (double)sides[side].count;
			comparison->simulated |= run->simulated;
			all_have_commands &= run->has_command;
			for (size_t column = 0; column < run->columns->count; column++)
				if (run->totals->column[column].readings)
					add_change(comparison, sides, run->columns->metric[column]->key);
		}
	}
	for (int id = METRIC_RUN_WALL; (whole_runs || all_have_commands) && id <= METRIC_RUN_ENERGY; id++)
		add_change(comparison, sides, metrics[id].key);
	for (int id = METRIC_FRAME_P99; id <= METRIC_FRAME_HITCHES; id++)
		add_change(comparison, sides, metrics[id].key);
	comparison->freeze_ms = find_new_freeze(sides);
	headline_mark(comparison);
	failures_add(comparison, sides);
	comparisons_decide_together(&comparison, 1);
	context_add(comparison, sides);
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	for (size_t i = 0; i < comparison->count; i++)
		free(comparison->change[i].metric);
	for (size_t i = 0; i < comparison->difference_count; i++) {
		free(comparison->difference[i].what);
		free(comparison->difference[i].value[SIDE_A]);
		free(comparison->difference[i].value[SIDE_B]);
	}
	free(comparison->change);
	free(comparison->difference);
	notes_clear(&comparison->notes);
	notes_clear(&comparison->failures);
	free(comparison);
}
