/* A comparison as terminal text, Markdown or HTML. */
#include <stdlib.h>

#include "analysis/compare/suite.h"
#include "analysis/figure.h"
#include "base/memory.h"
#include "base/text.h"
#include "output/compare/show.h"

#define DETAILS_SHOWN 8
#define CHARTS_MAX 12
#define CHARTS_FOR_A_PAIR 3

static enum page_tone tone_of(const struct change *change)
{
	if (change->verdict != VERDICT_CHANGED)
		return TONE_QUIET;
	return change_merit(change) > 0 ? TONE_GOOD : change_merit(change) < 0 ? TONE_BAD : TONE_PLAIN;
}

/* `suite` is the result whose pairs the change is the mean of, or NULL. */
static void print_change(struct sheet *sheet, const struct change *change, const struct result *suite)
{
	enum page_tone tone = tone_of(change);
	struct change_text text;

	change_describe(change, &text);
	if (suite && change->verdict == VERDICT_CHANGED) {
		size_t rose = suite_count(suite->comparison, suite->count, change->metric->key, 1);
		size_t fell = suite_count(suite->comparison, suite->count, change->metric->key, -1);
		bool up_is_good = change->metric->flags & METRIC_HIGHER_IS_BETTER;

		if (change_merit(change))
			text_format(text.verdict, sizeof(text.verdict), "%zu better, %zu worse",
				    up_is_good ? rose : fell, up_is_good ? fell : rose);
		else
			text_format(text.verdict, sizeof(text.verdict), "%zu higher, %zu lower", rose, fell);
		tone = rose && fell ? TONE_PLAIN : tone;
	}
	sheet_table_row(sheet, tone,
			(const char *[]){ change->metric->key, text.mean[SIDE_A], text.mean[SIDE_B], text.delta,
					  text.percent, text.interval, text.verdict });
}

static void begin_changes(struct sheet *sheet)
{
	sheet_table_begin(sheet, "lrrrrrl",
			  (const char *[]){ "Metric", "A", "B", "Change", "%", "95% interval", "Verdict" });
}

static void say_what_is_left_out(struct sheet *sheet, const size_t count[VERDICT_ONE_SIDE + 1])
{
	static const char *const words[] = { [VERDICT_CHANGED] = "that changed less",
					     [VERDICT_NO_CHANGE_FOUND] = "within the noise",
					     [VERDICT_TOO_SHORT] = "with too little data",
					     [VERDICT_CONSTANT] = "constant",
					     [VERDICT_ONE_SIDE] = "only in A or B" };
	char list[256] = "";

	for (size_t verdict = 0; verdict < ARRAY_SIZE(words); verdict++)
		if (count[verdict])
			text_append(list, sizeof(list), "%s%zu %s", *list ? ", " : "", count[verdict], words[verdict]);
	if (*list)
		sheet_paragraph(sheet, TONE_QUIET, "Further metrics: %s. --all lists them.", list);
}

static void print_changes(struct sheet *sheet, const struct comparison *comparison, const struct result *suite,
			  bool all)
{
	size_t left_out[VERDICT_ONE_SIDE + 1] = { 0 }, details = 0, hidden = 0;
	bool *shown = memory_new(comparison->count, sizeof(*shown));

	/* Show a short table in full. */
	all |= comparison->count <= 20;
	begin_changes(sheet);
	for (size_t i = 0; i < comparison->count; i++) {
		const struct change *change = &comparison->change[i];

		shown[i] = all || (change->detail ? change->verdict == VERDICT_CHANGED && details++ < DETAILS_SHOWN
						  : change->verdict < VERDICT_CONSTANT);
		left_out[change->verdict] += !shown[i];
		hidden += !shown[i];
		if (shown[i])
			print_change(sheet, change, suite);
	}
	sheet_table_end(sheet);
	if (hidden && sheet->style == SHEET_HTML) {
		char summary[64];

		page_fold_begin(sheet->stream, text_format(summary, sizeof(summary), "%zu further metrics", hidden));
		begin_changes(sheet);
		for (size_t i = 0; i < comparison->count; i++)
			if (!shown[i])
				print_change(sheet, &comparison->change[i], suite);
		sheet_table_end(sheet);
		page_fold_end(sheet->stream);
	} else {
		say_what_is_left_out(sheet, left_out);
	}
	free(shown);
}

static void print_differences(struct sheet *sheet, const struct comparison *comparison, const char *heading)
{
	if (!comparison->difference_count)
		return;
	sheet_table_begin(sheet, "lll", (const char *[]){ heading, "A", "B" });
	for (size_t i = 0; i < comparison->difference_count; i++) {
		const struct setup_difference *difference = &comparison->difference[i];

		sheet_table_row(
			sheet, TONE_PLAIN,
			(const char *[]){ difference->what, difference->value[SIDE_A], difference->value[SIDE_B] });
	}
	sheet_table_end(sheet);
}

/* Returns false if no run has rows of the metric. */
static bool print_overlay(FILE *page, const struct pair *pair, const struct metric *metric)
{
	struct chart_line *lines = NULL;
	size_t count = 0, capacity = 0;

	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; i < pair->sides[side].count; i++) {
			const struct digest *run = pair->sides[side].run[i];
			int column = columns_find(run->columns, metric->key);

			if (column >= 0)
				*ARRAY_APPEND(lines, count, capacity) =
					(struct chart_line){ side == SIDE_A ? "A" : "B", run->series, (size_t)column,
							     side };
		}
	}
	if (count)
		page_chart(page, metric->key, figure_symbol(metric), lines, count);
	free(lines);
	return count;
}

static void print_overlays(FILE *page, const struct pair *pair, const struct comparison *comparison, size_t limit)
{
	for (size_t i = 0, drawn = 0; i < comparison->count && drawn < limit; i++) {
		const struct change *change = &comparison->change[i];

		if (!i || change->verdict == VERDICT_CHANGED || (!change->detail && change->verdict < VERDICT_CONSTANT))
			drawn += print_overlay(page, pair, change->metric);
	}
}

static void print_pair_row(struct sheet *sheet, const char *name, const struct comparison *pair)
{
	static const char *const words[PAIR_OUTCOME_COUNT] = { "improved", "worse", "changed", "within noise",
							       "too short to tell" };
	enum pair_outcome outcome = pair_outcome(pair);
	const struct change *change = pair_leading_change(pair);
	struct change_text text = { 0 };

	if (change)
		change_describe(change, &text);
	sheet_table_row(sheet, change ? tone_of(change) : TONE_QUIET,
			(const char *[]){ name, words[outcome], change ? change->metric->key : "", text.mean[SIDE_A],
					  text.mean[SIDE_B], text.percent, text.interval });
}

static void print_pairs(struct sheet *sheet, const struct result *result, bool all)
{
	sheet_heading(sheet, "Pairs");
	sheet_table_begin(sheet, "lllrrrr",
			  (const char *[]){ "Log", "Outcome", "Judged by", "A", "B", "%", "95% interval" });
	for (size_t i = 0; i < result->count; i++)
		print_pair_row(sheet, result->pair[i].name, result->comparison[i]);
	sheet_table_end(sheet);
	for (size_t i = 0; i < result->count && (all || sheet->style == SHEET_HTML); i++) {
		if (sheet->style == SHEET_HTML)
			page_fold_begin(sheet->stream, result->pair[i].name);
		else
			sheet_heading(sheet, result->pair[i].name);
		print_changes(sheet, result->comparison[i], NULL, all);
		print_differences(sheet, result->comparison[i], "Differs");
		if (sheet->style == SHEET_HTML) {
			print_overlays(sheet->stream, &result->pair[i], result->comparison[i], CHARTS_FOR_A_PAIR);
			page_fold_end(sheet->stream);
		}
	}
	sheet_heading(sheet, "Mean of the pairs");
}

/* In a terminal they go to standard error instead. */
static void print_rules(struct sheet *sheet, const struct result *result)
{
	for (const struct rule_result *rule = result->rule; rule < result->rule + result->rule_count; rule++)
		if (!rule->pair || rule->outcome != RULE_NOT_MET)
			sheet_paragraph(sheet, rule->outcome == RULE_MET ? TONE_BAD : TONE_PLAIN, "%s%s%s.",
					rule->pair ?: "", rule->pair ? ": " : "", rule->sentence);
}

void result_print(struct sheet *sheet, const struct result *result, bool all)
{
	const struct comparison *whole = result->suite ?: result->comparison[0];
	char *title = memory_printf("A: %s vs B: %s", result->label[SIDE_A], result->label[SIDE_B]);

	sheet_begin(sheet, title, whole->simulated);
	free(title);
	/* A terminal shows the end of the output, and a page its start. */
	if (sheet->style != SHEET_TEXT) {
		sheet_paragraph(sheet, TONE_LEAD, "%s", whole->summary);
		print_rules(sheet, result);
		for (size_t i = 0; i < result->warnings.count; i++)
			sheet_item(sheet, TONE_WARNING, result->warnings.text[i]);
	}
	if (result->suite)
		print_pairs(sheet, result, all);
	print_changes(sheet, whole, result->suite ? result : NULL, all);
	print_differences(sheet, whole, result->suite ? "Differs, in the first pair that does" : "Also differs");
	for (size_t i = 0; i < whole->notes.count; i++)
		sheet_item(sheet, TONE_QUIET, whole->notes.text[i]);
	if (sheet->style == SHEET_TEXT)
		sheet_paragraph(sheet, TONE_LEAD, "%s", whole->summary);
	if (sheet->style == SHEET_HTML && !result->suite) {
		sheet_heading(sheet, "The runs, each from its start");
		print_overlays(sheet->stream, result->pair, whole, CHARTS_MAX);
	}
	sheet_end(sheet);
}
