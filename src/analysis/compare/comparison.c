#include "analysis/compare/comparison.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/compare/context.h"
#include "analysis/compare/estimate.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"

/* Register bits share the weight of this many metrics, or of all the other metrics if that is more. */
#define DETAILS_COUNT_AS 16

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
static void decide(struct test *tests, size_t count)
{
	double remaining = 0;
	bool rejecting = true;

	qsort(tests, count, sizeof(*tests), compare_tests);
	for (size_t i = 0; i < count; i++)
		remaining += tests[i].weight;
	for (size_t i = 0; i < count; i++) {
		struct change *change = tests[i].change;

		rejecting &= change->p * remaining <= FALSE_ALARM_RATE * tests[i].weight;
		remaining -= tests[i].weight;
		if (rejecting && change_is_resolved(change))
			change->verdict = VERDICT_CHANGED;
		else
			change->verdict = change->thin ? VERDICT_TOO_SHORT : VERDICT_NO_CHANGE_FOUND;
	}
}

void comparisons_decide_together(struct comparison *const *list, size_t count)
{
	struct test *tests = NULL;
	size_t test_count = 0, capacity = 0, details = 0;

	for (size_t i = 0; i < count; i++) {
		for (size_t j = 0; j < list[i]->count; j++) {
			struct change *change = &list[i]->change[j];

			if (isnan(change->p))
				continue;
			ARRAY_APPEND(tests, test_count, capacity)->change = change;
			details += change->detail;
		}
	}

	double detail_weight = (double)MAX(test_count - details, DETAILS_COUNT_AS * count) / (double)MAX(details, 1);

	for (size_t i = 0; i < test_count; i++)
		tests[i].weight = tests[i].change->detail ? fmin(detail_weight, 1) : 1;
	if (tests)
		decide(tests, test_count);
	free(tests);
	for (size_t i = 0; i < count; i++) {
		comparison_sort(list[i]);
		comparison_summarise(list[i]);
	}
}

/* Headline metrics first, then column order. */
static size_t rank_of(const char *key)
{
	static const enum metric_id leading[] = { METRIC_FRAME_RATE,	METRIC_RUN_WALL,   METRIC_FRAME_TIME,
						  METRIC_RUN_GPU,	METRIC_RUN_ENERGY, METRIC_FRAME_EFFICIENCY,
						  METRIC_GPU_BUSY,	METRIC_POWER_GPU,  METRIC_CLOCK_GFX,
						  METRIC_TEMP_JUNCTION, METRIC_VRAM_USED };
	size_t id = 0;

	for (size_t i = 0; i < ARRAY_SIZE(leading); i++)
		if (!strcmp(key, metrics[leading[i]].key))
			return i;
	while (id < METRIC_COUNT && strcmp(key, metrics[id].key))
		id++;
	return ARRAY_SIZE(leading) + id;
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
	if (!a->detail && rank_of(a->metric->key) != rank_of(b->metric->key))
		return rank_of(a->metric->key) < rank_of(b->metric->key) ? -1 : 1;
	return strcmp(a->metric->key, b->metric->key);
}

void comparison_sort(struct comparison *comparison)
{
	if (comparison->count)
		qsort(comparison->change, comparison->count, sizeof(*comparison->change), compare_changes);
}

const struct change *comparison_find(const struct comparison *comparison, const char *key)
{
	for (size_t i = 0; i < comparison->count; i++)
		if (!strcmp(comparison->change[i].metric->key, key))
			return &comparison->change[i];
	return NULL;
}

static void add_change(struct comparison *comparison, const struct run_set sides[2], const char *key)
{
	if (comparison_find(comparison, key))
		return;

	struct change change = { .metric = metric_describe(key) };

	change.detail = metric_is_detail(change.metric);
	estimate_change(&change, sides);
	if (isnan(change.mean[SIDE_A]) && isnan(change.mean[SIDE_B]))
		free(change.metric);
	else
		*ARRAY_APPEND(comparison->change, comparison->count, comparison->capacity) = change;
}

struct comparison *comparison_new(const struct run_set sides[2], bool whole_runs)
{
	struct comparison *comparison = memory_new(1, sizeof(*comparison));
	bool all_have_commands = true;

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
	free(comparison);
}
