/* A comparison as terminal text, Markdown or HTML: what failed, the answer, a short table, and the rest on request. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "output/compare/charts.h"
#include "output/compare/show.h"
#include "output/compare/tables.h"

#define CHARTS_MAX 12
#define CHARTS_FOR_A_PAIR 3
/* Markdown folds away what is past these, so that it fits a merge request. */
#define PAIRS_UNFOLDED 10
#define LINES_UNFOLDED 4

static void print_notes(struct sheet *sheet, enum page_tone tone, const struct notes *notes, size_t first, size_t end)
{
	for (size_t i = first; i < MIN(end, notes->count); i++)
		sheet_item(sheet, tone, notes->text[i]);
}

static void add_rules(struct notes *lines, const struct result *result, enum rule_outcome outcome)
{
	for (const struct rule_result *rule = result->rule; rule < result->rule + result->rule_count; rule++)
		if (rule->outcome == outcome)
			notes_add(lines, "%s%s%s.", rule->pair ?: "", rule->pair ? ": " : "", rule->sentence);
}

/* What must be read before the answer. In a terminal, the rules go to standard error instead. */
static struct notes list_alarms(const struct sheet *sheet, const struct result *result, const struct comparison *whole)
{
	struct notes alarms = { 0 };

	for (size_t i = 0; i < whole->failures.count; i++)
		notes_add(&alarms, "%s", whole->failures.text[i]);
	if (sheet->style != SHEET_TEXT)
		add_rules(&alarms, result, RULE_MET);
	return alarms;
}

/* What qualifies the answer, most important first. */
static struct notes list_remarks(const struct sheet *sheet, const struct result *result, const struct comparison *whole)
{
	struct notes remarks = { 0 };

	if (sheet->style != SHEET_TEXT) {
		add_rules(&remarks, result, RULE_UNDECIDED);
		for (size_t i = 0; i < result->warnings.count; i++)
			notes_add(&remarks, "%s", result->warnings.text[i]);
		if (!result->suite)
			add_rules(&remarks, result, RULE_NOT_MET);
	}
	for (size_t i = 0; i < whole->notes.count; i++)
		notes_add(&remarks, "%s", whole->notes.text[i]);
	return remarks;
}

static void print_rest(struct sheet *sheet, const struct comparison *comparison, bool all)
{
	size_t changed, count = table_count_rest(comparison, &changed);
	char summary[96];

	if (!all && (!count || sheet->style == SHEET_TEXT)) {
		if (count)
			sheet_paragraph(sheet, TONE_QUIET, "--all lists %zu more metric%s, of which %zu changed.",
					count, count > 1 ? "s" : "", changed);
		return;
	}
	sheet_fold_begin(sheet, text_format(summary, sizeof(summary),
					    changed ? "All metrics: %zu more changed" : "All metrics", changed));
	table_print_changes(sheet, comparison, NULL,
			    sheet->style == SHEET_MARKDOWN && !all ? TABLE_ALL_BUT_BITS : TABLE_ALL);
	sheet_fold_end(sheet);
}

static void print_each_pair(struct sheet *sheet, const struct result *result, bool all)
{
	for (size_t i = 0; i < result->count; i++) {
		const struct comparison *pair = result->comparison[i];

		sheet_fold_begin(sheet, result->pair[i].name);
		sheet_paragraph(sheet, TONE_PLAIN, "%s", pair->summary);
		table_print_changes(sheet, pair, NULL, TABLE_SHORT);
		table_print_differences(sheet, pair, false);
		if (sheet->style == SHEET_HTML)
			compare_charts_draw(sheet->stream, &result->pair[i], pair, CHARTS_FOR_A_PAIR);
		print_rest(sheet, pair, all);
		sheet_fold_end(sheet);
	}
}

static void print_suite_details(struct sheet *sheet, const struct result *result, bool all)
{
	if (sheet->style == SHEET_TEXT && !all) {
		sheet_paragraph(sheet, TONE_QUIET, "--all lists each pair's metrics, and their means.");
		return;
	}
	if (sheet->style == SHEET_HTML)
		sheet_heading(sheet, "Each pair");
	if (all || sheet->style == SHEET_HTML)
		print_each_pair(sheet, result, all);
	sheet_fold_begin(sheet, "Mean of the pairs");
	table_print_changes(sheet, result->suite, result, all ? TABLE_ALL : TABLE_ALL_BUT_BITS);
	sheet_fold_end(sheet);
}

/* One line, where a table would push the answer out of sight. */
static void print_differences_briefly(struct sheet *sheet, const struct comparison *comparison)
{
	char line[512] = "";

	for (size_t i = 0; i < MIN(comparison->difference_count, LINES_UNFOLDED); i++) {
		const struct setup_difference *difference = &comparison->difference[i];

		text_append(line, sizeof(line), "%s%s", i ? "; " : "", difference->what);
		if (strlen(difference->value[SIDE_A]) + strlen(difference->value[SIDE_B]) < 64)
			text_append(line, sizeof(line), " %s → %s", difference->value[SIDE_A],
				    difference->value[SIDE_B]);
	}
	if (*line)
		sheet_paragraph(sheet, TONE_PLAIN, "Setup differs: %s%s.", line,
				comparison->difference_count > LINES_UNFOLDED ? "; and more" : "");
}

static void print_markdown_notes(struct sheet *sheet, const struct result *result, const struct notes *alarms,
				 const struct notes *remarks)
{
	const struct comparison *whole = result->suite ?: result->comparison[0];
	/* The notes on the method come last, and are always folded. */
	size_t unfolded = MIN(remarks->count - (whole->notes.count - whole->notes_on_runs), LINES_UNFOLDED / 2);
	char summary[64];

	print_differences_briefly(sheet, whole);
	print_notes(sheet, TONE_QUIET, remarks, 0, unfolded);
	if (result->count > PAIRS_UNFOLDED) {
		sheet_fold_begin(
			sheet, text_format(summary, sizeof(summary), "%zu more pairs", result->count - PAIRS_UNFOLDED));
		table_print_pairs(sheet, result, PAIRS_UNFOLDED, SIZE_MAX);
		sheet_fold_end(sheet);
	}
	if (alarms->count <= LINES_UNFOLDED && remarks->count == unfolded && !whole->difference_count)
		return;
	sheet_fold_begin(sheet, alarms->count > LINES_UNFOLDED ? "More failures, setup and notes" : "Setup and notes");
	print_notes(sheet, TONE_BAD, alarms, LINES_UNFOLDED, SIZE_MAX);
	table_print_differences(sheet, whole, result->suite);
	print_notes(sheet, TONE_QUIET, remarks, unfolded, SIZE_MAX);
	sheet_fold_end(sheet);
}

void result_print(struct sheet *sheet, const struct result *result, bool all)
{
	const struct comparison *whole = result->suite ?: result->comparison[0];
	char *title = memory_printf("A: %s vs B: %s", result->label[SIDE_A], result->label[SIDE_B]);
	struct notes alarms = list_alarms(sheet, result, whole), remarks = list_remarks(sheet, result, whole);
	bool markdown = sheet->style == SHEET_MARKDOWN;

	sheet_begin(sheet, title, whole->simulated);
	print_notes(sheet, TONE_BAD, &alarms, 0, markdown ? LINES_UNFOLDED : SIZE_MAX);
	sheet_paragraph(sheet, TONE_LEAD, "%s", whole->answer);
	if (result->suite)
		table_print_pairs(sheet, result, 0, markdown ? PAIRS_UNFOLDED : SIZE_MAX);
	else
		table_print_changes(sheet, whole, NULL, TABLE_SHORT);
	if (markdown) {
		print_markdown_notes(sheet, result, &alarms, &remarks);
	} else {
		table_print_differences(sheet, whole, result->suite);
		print_notes(sheet, TONE_QUIET, &remarks, 0, SIZE_MAX);
	}
	if (result->suite)
		print_suite_details(sheet, result, all);
	else
		print_rest(sheet, whole, all);
	if (sheet->style == SHEET_HTML && !result->suite)
		compare_charts_draw(sheet->stream, result->pair, whole, CHARTS_MAX);
	sheet_end(sheet);
	notes_clear(&alarms);
	notes_clear(&remarks);
	free(title);
}
