/* A comparison in words. */
#include "analysis/compare/comparison.h"
#include "analysis/compare/estimate.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/text.h"

#define NAMED_IN_SUMMARY 3
#define PATCHY_DIFFERENCE 0.05

/* Whether coverage differs so much between A and B that the means may mislead. */
static bool change_is_patchy(const struct change *change)
{
	return change->verdict != VERDICT_ONE_SIDE &&
	       fabs(change->coverage[SIDE_A] - change->coverage[SIDE_B]) > PATCHY_DIFFERENCE;
}

int change_merit(const struct change *change)
{
	unsigned flags = change->metric->flags;

	if (change->verdict != VERDICT_CHANGED || !(flags & (METRIC_LOWER_IS_BETTER | METRIC_HIGHER_IS_BETTER)))
		return 0;
	return (change->delta > 0) == !!(flags & METRIC_HIGHER_IS_BETTER) ? 1 : -1;
}

bool comparison_is_too_short(const struct comparison *comparison)
{
	size_t thin[2] = { 0 }, firm[2] = { 0 };

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->change[i];

		if (change->verdict == VERDICT_CHANGED)
			return false;
		thin[change->detail] += change->verdict == VERDICT_TOO_SHORT;
		firm[change->detail] += change->verdict == VERDICT_NO_CHANGE_FOUND;
	}
	/* Register bits would outnumber the other metrics, so they count only if there is nothing else. */
	if (thin[false] + firm[false])
		return thin[false] > firm[false];
	return thin[true] > firm[true];
}

static const char *verdict_words(const struct change *change)
{
	switch (change->verdict) {
	case VERDICT_CHANGED:
		return change_merit(change) > 0	  ? "better"
		       : change_merit(change) < 0 ? "worse"
		       : change->delta > 0	  ? "higher"
						  : "lower";
	case VERDICT_NO_CHANGE_FOUND:
		return "within noise";
	case VERDICT_TOO_SHORT:
		return change->by_runs ? "too few runs to tell" : "too short to tell";
	case VERDICT_CONSTANT:
		return "constant";
	default:
		return isnan(change->mean[SIDE_A]) ? "only in B" : "only in A";
	}
}

void change_describe(const struct change *change, struct change_text *text)
{
	const char *symbol = figure_symbol(change->metric);
	bool is_share = change->metric->unit == UNIT_PERCENT;
	int decimals = figure_decimals(fmax(fabs(change->mean[SIDE_A]), fabs(change->mean[SIDE_B])));
	double percent = 100 * change->delta / fabs(change->mean[SIDE_A]);
	char low[FIGURE_MAX], high[FIGURE_MAX];

	/* A change that is real must not round to nothing. Those of several pairs can cancel out. */
	if (change->verdict == VERDICT_CHANGED && change_is_resolved(change))
		decimals = MAX(decimals, figure_decimals(change->delta) - 1);
	decimals = MIN(decimals, MAX(units[change->metric->unit].decimals, 1));
	*text = (struct change_text){ 0 };
	for (int side = 0; side < 2; side++)
		figure_text(text->mean[side], change->mean[side], decimals, false, symbol);
	text_copy(text->verdict, sizeof(text->verdict), verdict_words(change));
	if (change_is_patchy(change))
		text_append(text->verdict, sizeof(text->verdict), " (known for %.0f%% of A, %.0f%% of B)",
			    100 * change->coverage[SIDE_A], 100 * change->coverage[SIDE_B]);
	if (change->verdict == VERDICT_ONE_SIDE)
		return;
	figure_text(text->delta, change->delta, decimals, true, is_share ? "pt" : symbol);
	if (isfinite(percent) && change->metric->unit != UNIT_CELSIUS)
		text_copy(text->percent, sizeof(text->percent),
			  figure_text(low, percent, fabs(percent) < 100, true, "%"));
	if (change->error > 0)
		text_format(text->interval, sizeof(text->interval), "%s to %s",
			    figure_text(low, change->ci_low, decimals, true, ""),
			    figure_text(high, change->ci_high, decimals, true, ""));
}

static void name_change(char *out, size_t size, const struct change *change)
{
	bool is_relative = change->metric->unit != UNIT_PERCENT && change->metric->unit != UNIT_CELSIUS;
	struct change_text text;

	change_describe(change, &text);
	is_relative &= *text.percent == '+' || *text.percent == '-';

	const char *amount = is_relative ? text.percent : text.delta;
	double margin = (change->ci_high - change->delta) * (is_relative ? 100 / fabs(change->mean[SIDE_A]) : 1);
	char figure[FIGURE_MAX];

	text_append(out, size, "%s %s %s", change->metric->key, change->delta > 0 ? "rose" : "fell",
		    amount + (*amount == '+' || *amount == '-'));
	if (margin >= 0.05)
		text_append(out, size, " (±%s)", figure_text(figure, margin, margin < 100, false, ""));
}

static void summarise_changes(struct comparison *comparison, size_t changed)
{
	const size_t size = sizeof(comparison->summary);
	size_t named = MIN(changed, NAMED_IN_SUMMARY), more = changed - named;
	char *out = text_append(comparison->summary, size, "From A to B, ");
	bool patchy = false;

	for (size_t i = 0; i < named; i++) {
		text_append(out, size, "%s", !i ? "" : i + 1 == named && !more ? " and " : ", ");
		name_change(out, size, &comparison->change[i]);
		patchy |= change_is_patchy(&comparison->change[i]);
	}
	if (more)
		text_append(out, size, ", and %zu more metric%s changed", more, more > 1 ? "s" : "");
	if (patchy)
		text_append(out, size, ", but the data covers different shares of A and B");
}

void comparison_summarise(struct comparison *comparison)
{
	const size_t size = sizeof(comparison->summary);
	size_t count[VERDICT_ONE_SIDE + 1] = { 0 }, patchy = 0;
	bool one_each = comparison->runs[SIDE_A] + comparison->runs[SIDE_B] == 2;
	char *out = text_copy(comparison->summary, size, comparison->simulated ? "(Simulated) " : "");

	for (size_t i = 0; i < comparison->count; i++) {
		count[comparison->change[i].verdict]++;
		patchy += change_is_patchy(&comparison->change[i]);
	}

	size_t shared = comparison->count - count[VERDICT_ONE_SIDE];

	if (!shared) {
		text_append(out, size, "A and B have no metric in common, so nothing could be compared.");
		return;
	}
	if (count[VERDICT_CHANGED]) {
		summarise_changes(comparison, count[VERDICT_CHANGED]);
	} else if (comparison_is_too_short(comparison)) {
		text_append(out, size, "%s to tell whether B differs from A",
			    one_each ? "The runs are too short" : "There are too few runs");
	} else {
		text_append(out, size, "B does not differ from A beyond the noise in %zu metric%s",
			    shared - count[VERDICT_TOO_SHORT], shared - count[VERDICT_TOO_SHORT] == 1 ? "" : "s");
		if (count[VERDICT_TOO_SHORT])
			text_append(out, size, ", and for %zu more the runs are too %s to tell",
				    count[VERDICT_TOO_SHORT], one_each ? "short" : "few");
	}
	if (patchy && !count[VERDICT_CHANGED])
		text_append(out, size, ", but the data covers different shares of A and B");
	text_append(out, size, "%s.", one_each ? "; with one run each, run-to-run noise is not included" : "");
}
