#include "output/compare/tables.h"

#include <stdlib.h>

#include "analysis/compare/suite.h"
#include "base/memory.h"
#include "base/text.h"

/* How many changes are shown beside the headline metrics. */
#define OTHER_CHANGES 3
#define SAME_WALL_TIME 0.01
/* From this width, a label wraps sooner than the interval is dropped. */
#define INTERVAL_NEEDS_COLUMNS 78

static enum page_tone tone_of(const struct change *change)
{
	if (change->verdict != VERDICT_CHANGED)
		return TONE_QUIET;
	return change_merit(change) > 0 ? TONE_GOOD : change_merit(change) < 0 ? TONE_BAD : TONE_PLAIN;
}

static bool is_telling_headline(const struct change *change)
{
	/* One run's total has no interval, and its GPU time and energy repeat other rows. */
	bool other_time = !strcmp(change->metric->key, metrics[METRIC_RUN_WALL].key) &&
			  fabs(change->delta) > SAME_WALL_TIME * change->mean[SIDE_A];
	bool untested = change->by_runs && isnan(change->error) && !other_time;
	bool filler = change->verdict == VERDICT_CONSTANT &&
		      headline_rank(change->metric->key) > headline_rank(metrics[METRIC_POWER_GPU].key);

	return change->headline && change->verdict != VERDICT_ONE_SIDE && !untested && !filler;
}

/* For each change, whether the short table has it. Free the result. */
static bool *choose_short_table(const struct comparison *comparison)
{
	bool *shown = memory_new(comparison->count + 1, sizeof(*shown));
	size_t headlines = 0, others = 0;

	for (size_t i = 0; i < comparison->count; i++) {
		shown[i] = is_telling_headline(&comparison->change[i]) || comparison->count <= SHORT_TABLE_ROWS;
		headlines += shown[i];
	}
	/* What got worse comes first. A register bit or a headline's stand-in comes only if it leads the changes. */
	for (int worse = 1; worse >= 0; worse--) {
		for (size_t i = 0; i < comparison->count; i++) {
			const struct change *change = &comparison->change[i];
			bool wanted = (change->verdict == VERDICT_CHANGED || !headlines) && !change->repeats &&
				      (!headline_noun(change->metric->key) || !i) &&
				      (!change->detail || comparison->change->detail) &&
				      (change_merit(change) < 0) == worse;

			if (wanted && !shown[i] && others < (headlines ? OTHER_CHANGES : SHORT_TABLE_ROWS)) {
				shown[i] = true;
				others++;
			}
		}
	}
	return shown;
}

size_t table_count_rest(const struct comparison *comparison, size_t *changed)
{
	bool *shown = choose_short_table(comparison);
	size_t count = 0;

	*changed = 0;
	for (size_t i = 0; i < comparison->count; i++) {
		count += !shown[i];
		*changed += !shown[i] && comparison->change[i].verdict == VERDICT_CHANGED;
	}
	free(shown);
	return count;
}

static void print_change(struct sheet *sheet, const char *name, const struct change *change, const struct result *suite)
{
	enum page_tone tone = tone_of(change);
	struct change_text text;

	change_describe(change, &text);
	if (suite && change->verdict == VERDICT_CHANGED) {
		size_t rose = suite_count(suite->comparison, suite->count, change->metric->key, 1);
		size_t fell = suite_count(suite->comparison, suite->count, change->metric->key, -1);

		text_format(text.verdict, sizeof(text.verdict), "%zu up, %zu down", rose, fell);
		tone = rose && fell ? TONE_PLAIN : tone;
	}
	sheet_table_row(sheet, tone,
			(const char *[]){ name, text.mean[SIDE_A], text.mean[SIDE_B], text.amount, text.interval,
					  text.verdict });
}

void table_print_changes(struct sheet *sheet, const struct comparison *comparison, const struct result *suite,
			 enum table_part part)
{
	bool *shown = choose_short_table(comparison);
	bool begun = false;

	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->change[i];

		if (part == TABLE_SHORT
			    ? !shown[i]
			    : part == TABLE_ALL_BUT_BITS && change->detail && change->verdict != VERDICT_CHANGED)
			continue;
		if (!begun)
			sheet_table_begin(sheet, sheet_width(sheet) < INTERVAL_NEEDS_COLUMNS ? "lrrrRl" : "lrrrrl",
					  (const char *[]){ "Metric", "A", "B", "Change", "95% interval", "Verdict" });
		begun = true;
		/* Among hundreds only a key is unique, and it is what a rule takes. */
		print_change(sheet, part == TABLE_SHORT ? change_label(change) : change->metric->key, change, suite);
	}
	if (begun)
		sheet_table_end(sheet);
	free(shown);
}

void table_print_differences(struct sheet *sheet, const struct comparison *comparison, bool of_suite)
{
	if (!comparison->difference_count)
		return;
	sheet_table_begin(sheet, "lll", (const char *[]){ of_suite ? "Setup, for example" : "Setup", "A", "B" });
	for (size_t i = 0; i < comparison->difference_count; i++) {
		const struct setup_difference *difference = &comparison->difference[i];

		sheet_table_row(
			sheet, TONE_PLAIN,
			(const char *[]){ difference->what, difference->value[SIDE_A], difference->value[SIDE_B] });
	}
	sheet_table_end(sheet);
}

static void print_pair(struct sheet *sheet, const char *name, const struct comparison *pair)
{
	static const struct {
		const char *word;
		enum page_tone tone;
	} outcomes[OUTCOME_COUNT] = {
		[OUTCOME_IMPROVED] = { "better", TONE_GOOD },
		[OUTCOME_WORSE] = { "worse", TONE_BAD },
		[OUTCOME_CHANGED] = { "changed", TONE_PLAIN },
		[OUTCOME_WITHIN_NOISE] = { "within noise", TONE_QUIET },
		[OUTCOME_TOO_SHORT] = { "too little data", TONE_QUIET },
		[OUTCOME_FAILED] = { "FAILED", TONE_BAD },
	};
	enum outcome outcome = comparison_outcome(pair);
	const struct change *change = comparison_leading_change(pair);
	bool freezes = outcome == OUTCOME_CHANGED && pair->freeze_ms > 0;
	struct change_text text = { 0 };

	if (change)
		change_describe(change, &text);
	sheet_table_row(sheet, freezes ? TONE_WARNING : outcomes[outcome].tone,
			(const char *[]){ name, freezes ? "freezes" : outcomes[outcome].word,
					  change ? change_label(change) : "", text.mean[SIDE_A], text.mean[SIDE_B],
					  text.amount, text.interval });
}

void table_print_pairs(struct sheet *sheet, const struct result *result, size_t first, size_t count)
{
	size_t place = 0;

	sheet_table_begin(sheet, "lllrrrR",
			  (const char *[]){ "Log", "Verdict", "Metric", "A", "B", "Change", "95% interval" });
	for (int urgency = outcome_urgency(OUTCOME_FAILED); urgency >= 0; urgency--) {
		for (size_t i = 0; i < result->count; i++) {
			if (outcome_urgency(comparison_outcome(result->comparison[i])) != urgency)
				continue;
			if (place >= first && place - first < count)
				print_pair(sheet, result->pair[i].name, result->comparison[i]);
			place++;
		}
	}
	sheet_table_end(sheet);
}
