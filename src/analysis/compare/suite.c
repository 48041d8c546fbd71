#include "analysis/compare/suite.h"

#include "analysis/compare/context.h"
#include "analysis/compare/estimate.h"
#include "base/memory.h"
#include "base/text.h"

const struct change *pair_leading_change(const struct comparison *pair)
{
	for (size_t i = 0; i < pair->count; i++)
		if (change_merit(&pair->change[i]))
			return &pair->change[i];
	return pair->count && pair->change->verdict != VERDICT_ONE_SIDE ? pair->change : NULL;
}

enum pair_outcome pair_outcome(const struct comparison *pair)
{
	const struct change *change = pair_leading_change(pair);

	if (!change || comparison_is_too_short(pair))
		return PAIR_TOO_SHORT;
	if (change->verdict != VERDICT_CHANGED)
		return PAIR_WITHIN_NOISE;
	return change_merit(change) > 0 ? PAIR_IMPROVED : change_merit(change) < 0 ? PAIR_WORSE : PAIR_CHANGED;
}

size_t suite_count(struct comparison *const *pairs, size_t count, const char *key, int sign)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++) {
		const struct change *change = comparison_find(pairs[i], key);

		found += change && change->verdict == VERDICT_CHANGED && change->delta * sign > 0;
	}
	return found;
}

/* The mean over the pairs that have the metric on both sides; `first` is one of them. */
static struct change mean_change(struct comparison *const *pairs, size_t count, const struct change *first)
{
	struct change mean = { .metric = metric_describe(first->metric->key),
			       .detail = first->detail,
			       .by_runs = first->by_runs };
	size_t verdicts[VERDICT_ONE_SIDE] = { 0 };
	double used = 0, variance = 0, shares = 0;

	for (size_t i = 0; i < count; i++) {
		const struct change *change = comparison_find(pairs[i], first->metric->key);

		if (!change || change->verdict == VERDICT_ONE_SIDE)
			continue;
		used++;
		verdicts[change->verdict]++;
		for (int side = 0; side < 2; side++) {
			mean.mean[side] += (change->mean[side] - mean.mean[side]) / used;
			mean.coverage[side] += (change->coverage[side] - mean.coverage[side]) / used;
		}
		variance += pow(change->error, 2);
		shares += change->error > 0 ? pow(change->error, 4) / change->freedom : 0;
	}
	mean.delta = mean.mean[SIDE_B] - mean.mean[SIDE_A];
	mean.error = sqrt(variance) / used;
	mean.freedom = variance * variance / shares;
	mean.thin = verdicts[VERDICT_TOO_SHORT] > verdicts[VERDICT_NO_CHANGE_FOUND];
	mean.verdict = verdicts[VERDICT_CHANGED]	   ? VERDICT_CHANGED
		       : mean.thin			   ? VERDICT_TOO_SHORT
		       : verdicts[VERDICT_NO_CHANGE_FOUND] ? VERDICT_NO_CHANGE_FOUND
							   : VERDICT_CONSTANT;
	estimate_interval(&mean);
	return mean;
}

static void summarise(struct comparison *suite, struct comparison *const *pairs, size_t count)
{
	static const char *const words[PAIR_OUTCOME_COUNT] = { "improved", "got worse", "changed in other ways",
							       "stayed within the noise", "had too little data" };
	const size_t size = sizeof(suite->summary);
	size_t outcomes[PAIR_OUTCOME_COUNT] = { 0 };

	for (size_t i = 0; i < count; i++)
		outcomes[pair_outcome(pairs[i])]++;
	text_format(suite->summary, size, "%sOf %zu pair%s", suite->simulated ? "(Simulated) " : "", count,
		    count > 1 ? "s" : "");
	for (enum pair_outcome outcome = 0; outcome < PAIR_OUTCOME_COUNT; outcome++)
		if (outcomes[outcome] || outcome <= PAIR_WORSE)
			text_append(suite->summary, size, ", %zu %s", outcomes[outcome], words[outcome]);
	text_append(suite->summary, size, "; with one run each, run-to-run noise is not included.");
}

struct comparison *suite_combine(struct comparison *const *pairs, size_t count)
{
	struct comparison *suite = memory_new(1, sizeof(*suite));

	comparisons_decide_together(pairs, count);
	for (size_t i = 0; i < count; i++) {
		const struct comparison *pair = pairs[i];

		for (const struct change *change = pair->change; change < pair->change + pair->count; change++)
			if (change->verdict != VERDICT_ONE_SIDE && !comparison_find(suite, change->metric->key))
				*ARRAY_APPEND(suite->change, suite->count, suite->capacity) =
					mean_change(pairs, count, change);
		for (size_t j = 0; j < pair->difference_count; j++)
			context_add_difference(suite, pair->difference[j].what, pair->difference[j].value[SIDE_A],
					       pair->difference[j].value[SIDE_B]);
		for (int side = 0; side < 2; side++) {
			suite->runs[side] += pair->runs[side];
			suite->duration_s[side] += pair->duration_s[side] / (double)count;
		}
		suite->simulated |= pair->simulated;
	}
	comparison_sort(suite);
	summarise(suite, pairs, count);
	return suite;
}
