#include "analysis/compare/suite.h"

#include "analysis/compare/estimate/estimate.h"
#include "analysis/compare/words/context.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/text.h"

size_t suite_count(struct comparison *const *pairs, size_t count, const char *key, int sign)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++) {
		const struct change *change = comparison_find(pairs[i], key);

		found += change && change->verdict == VERDICT_CHANGED && change->delta * sign > 0;
	}
	return found;
}

enum outcome suite_outcome(struct comparison *const *pairs, size_t count)
{
	enum outcome outcome = OUTCOME_WITHIN_NOISE;

	for (size_t i = 0; i < count; i++)
		if (outcome_urgency(comparison_outcome(pairs[i])) > outcome_urgency(outcome))
			outcome = comparison_outcome(pairs[i]);
	return outcome;
}

/* The mean over the pairs that have the metric on both sides; `first` is one of them. */
static struct change mean_change(struct comparison *const *pairs, size_t count, const struct change *first)
{
	struct change mean = { .metric = metric_describe(first->metric->key),
			       .detail = first->detail,
			       .headline = first->headline,
			       .repeats = first->repeats,
			       .neutral = true,
			       .few_hitches = true,
			       .by_runs = first->by_runs };
	size_t verdicts[VERDICT_ONE_SIDE] = { 0 };
	double used = 0, variance = 0, shares = 0;

	for (size_t i = 0; i < count; i++) {
		const struct change *change = comparison_find(pairs[i], first->metric->key);

		if (!change || change->verdict == VERDICT_ONE_SIDE)
			continue;
		used++;
		verdicts[change->verdict]++;
		mean.few_hitches &= change->few_hitches || change->verdict != VERDICT_TOO_SHORT;
		mean.neutral &= change->neutral || change->verdict != VERDICT_CHANGED;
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

/* Workloads differ in speed, so their ratios are averaged. False unless every pair has the metric. */
static bool add_geometric_mean(struct comparison *suite, struct comparison *const *pairs, size_t count,
			       enum metric_id id)
{
	double sum = 0;
	char figure[FIGURE_MAX];

	for (size_t i = 0; i < count; i++) {
		const struct change *change = comparison_find(pairs[i], metrics[id].key);

		sum += change ? log(change->mean[SIDE_B] / change->mean[SIDE_A]) : NAN;
	}
	if (isfinite(sum))
		text_append(suite->answer, sizeof(suite->answer), " %s %s (geometric mean).", metrics[id].label,
			    figure_text(figure, 100 * expm1(sum / (double)count), 1, true, "%"));
	return isfinite(sum);
}

static void summarise(struct comparison *suite, struct comparison *const *pairs, size_t count)
{
	static const struct {
		const char *overall, *each;
	} words[OUTCOME_COUNT] = {
		[OUTCOME_IMPROVED] = { "Better", "improved" },
		[OUTCOME_WORSE] = { "Worse", "got worse" },
		[OUTCOME_CHANGED] = { "Different", "changed in other ways" },
		[OUTCOME_WITHIN_NOISE] = { "No change", "stayed within the noise" },
		[OUTCOME_TOO_SHORT] = { "No change found", "had too little data" },
		[OUTCOME_FAILED] = { "Failed", "had a run that failed" },
	};
	enum outcome overall = suite_outcome(pairs, count);
	const size_t size = sizeof(suite->answer);
	size_t outcomes[OUTCOME_COUNT] = { 0 };
	const char *verdict = words[overall].overall;

	for (size_t i = 0; i < count; i++) {
		outcomes[comparison_outcome(pairs[i])]++;
		if (overall == OUTCOME_IMPROVED && (comparison_may_be_slower(pairs[i]) || pairs[i]->freeze_ms > 0))
			verdict = "Mixed";
	}
	if (overall == OUTCOME_WORSE && outcomes[OUTCOME_IMPROVED])
		verdict = "Mixed";
	text_format(suite->answer, size, "%s: of %zu pair%s", verdict, count, count > 1 ? "s" : "");
	for (enum outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		if (outcomes[outcome])
			text_append(suite->answer, size, ", %zu %s", outcomes[outcome], words[outcome].each);
	text_append(suite->answer, size, ".");
	if (overall != OUTCOME_FAILED && !add_geometric_mean(suite, pairs, count, METRIC_FRAME_RATE))
		add_geometric_mean(suite, pairs, count, METRIC_RUN_WALL);
	comparison_label_answer(suite);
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
			if (strcmp(pair->difference[j].what, "length"))
				context_add_difference(suite, pair->difference[j].what,
						       pair->difference[j].value[SIDE_A],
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
