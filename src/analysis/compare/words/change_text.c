/* One change in words and figures. */
#include "analysis/compare/comparison.h"
#include "analysis/compare/estimate/estimate.h"
#include "analysis/compare/headline.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/text.h"

#define PATCHY_DIFFERENCE 0.1

bool change_is_patchy(const struct change *change)
{
	return change->verdict != VERDICT_ONE_SIDE &&
	       fabs(change->coverage[SIDE_A] - change->coverage[SIDE_B]) > PATCHY_DIFFERENCE;
}

const char *change_label(const struct change *change)
{
	const struct metric *metric = change->metric;

	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (!strcmp(metric->key, metrics[id].key))
			return metric->label;
	return metric->key;
}

const char *change_noun(const struct change *change)
{
	static const struct {
		enum metric_id id;
		const char *noun;
	} nouns[] = {
		{ METRIC_THROTTLE_THERMAL, "thermal throttling" },
		{ METRIC_THROTTLE_POWER, "power throttling" },
		{ METRIC_THROTTLE_CURRENT, "current throttling" },
		{ METRIC_FAN_SPEED, "fan speed" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(nouns); i++)
		if (!strcmp(change->metric->key, metrics[nouns[i].id].key))
			return nouns[i].noun;
	return headline_noun(change->metric->key) ?: change_label(change);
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
		return change->few_hitches ? "cannot tell" : change->by_runs ? "too few runs" : "too short";
	case VERDICT_CONSTANT:
		return "constant";
	default:
		return isnan(change->mean[SIDE_A]) ? "only in B" : "only in A";
	}
}

static void describe_amount(const struct change *change, struct change_text *text, int decimals, const char *symbol)
{
	enum metric_unit unit = change->metric->unit;
	double scale = 100 / fabs(change->mean[SIDE_A]), size = fabs(change->delta) * scale;
	char low[FIGURE_MAX], high[FIGURE_MAX];

	if (*text->percent && unit != UNIT_PER_MINUTE && unit != UNIT_PERCENT && size < 1e4 &&
	    (size > 0.05 || change->verdict != VERDICT_CHANGED)) {
		decimals = fmax(fabs(change->ci_low), fabs(change->ci_high)) * scale < 100;
		text_copy(text->amount, sizeof(text->amount), text->percent);
		figure_text(low, change->ci_low * scale, decimals, true, "%");
		figure_text(high, change->ci_high * scale, decimals, true, "%");
	} else {
		text_copy(text->amount, sizeof(text->amount), text->delta);
		figure_text(low, change->ci_low, decimals, true, "");
		figure_text(high, change->ci_high, unit == UNIT_PER_MINUTE && change->ci_high >= 100 ? 0 : decimals,
			    true, unit == UNIT_PER_MINUTE ? "" : symbol);
	}
	if (change->few_hitches && change->verdict == VERDICT_TOO_SHORT)
		text_copy(text->interval, sizeof(text->interval), "too few hitches");
	else if (change->error > 0)
		text_format(text->interval, sizeof(text->interval), "%s to %s", low, high);
}

void change_describe(const struct change *change, struct change_text *text)
{
	const char *symbol = figure_symbol(change->metric);
	bool is_share = change->metric->unit == UNIT_PERCENT;
	int decimals = figure_decimals(fmax(fabs(change->mean[SIDE_A]), fabs(change->mean[SIDE_B])));
	double percent = 100 * change->delta / fabs(change->mean[SIDE_A]);
	char figure[FIGURE_MAX];

	/* A change that is real must not round to nothing. Those of several pairs can cancel out. */
	if (change->verdict == VERDICT_CHANGED && change_is_resolved(change))
		decimals = MAX(decimals, figure_decimals(change->delta) - 1);
	decimals = MIN(decimals, MAX(units[change->metric->unit].decimals, 1));
	*text = (struct change_text){ 0 };
	for (int side = 0; side < 2; side++)
		figure_text(text->mean[side], change->mean[side], decimals, false, symbol);
	text_copy(text->verdict, sizeof(text->verdict), verdict_words(change));
	if (change->verdict == VERDICT_ONE_SIDE)
		return;
	figure_text(text->delta, change->delta, decimals, true, is_share ? "pt" : symbol);
	if (isfinite(percent) && change->metric->unit != UNIT_CELSIUS)
		text_copy(text->percent, sizeof(text->percent),
			  figure_text(figure, percent, fabs(percent) < 100, true, "%"));
	describe_amount(change, text, decimals, is_share ? "pt" : symbol);
}
