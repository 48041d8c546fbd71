/* A report as terminal text, Markdown or HTML: what went wrong, the cards, who ran, and then the rest. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "output/report/show.h"

#define NOTES_ON_A_PAGE 3
#define MARKERS_ON_A_PAGE 5

static void print_run(struct sheet *sheet, const struct report *report)
{
	const struct card_report *first = report->card[0], *last = first;
	const struct log_meta *meta = report->info->meta;
	char text[4 * FIGURE_MAX], range[2 * FIGURE_MAX + 8];

	for (size_t i = 1; i < report->card_count; i++) {
		first = report->card[i]->start_ns < first->start_ns ? report->card[i] : first;
		last = report->card[i]->end_ns > last->end_ns ? report->card[i] : last;
	}
	figure_duration(text, seconds_of(last->totals->duration_ns));
	if (first->start_time_ns && last->end_time_ns)
		text_append(text, sizeof(text), ", %s",
			    local_time_range(range, sizeof(range), first->start_time_ns, last->end_time_ns));
	/* In a terminal it follows the title without a blank line. */
	sheet->started = sheet->style != SHEET_TEXT;
	sheet_table_begin(sheet, "ll", NULL);
	sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ "Logged", text });
	if (meta && meta->command)
		sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ "Command", meta->command });
	sheet_table_end(sheet);
}

/* In a terminal they go to standard error instead. */
static void print_messages(struct sheet *sheet, const struct report *report, const struct limit_list *limits)
{
	for (const struct limit *limit = limits->limit; limit < limits->limit + limits->count; limit++)
		sheet_item(sheet,
			   limit->fails			      ? TONE_BAD
			   : limit->outcome == RULE_UNDECIDED ? TONE_WARNING
							      : TONE_PLAIN,
			   limit->sentence);
	for (size_t i = 0; i < report->info->warnings.count; i++)
		sheet_item(sheet, TONE_WARNING, report->info->warnings.text[i]);
}

/* The warnings are among what went wrong. */
static void print_notes(struct sheet *sheet, const struct finding_list *findings, size_t limit)
{
	for (size_t i = 0, shown = 0; i < findings->count && shown < limit; i++) {
		if (findings->finding[i].level == ADVICE_WARNING)
			continue;
		if (!shown++)
			sheet_heading(sheet, "Findings");
		sheet_item(sheet, TONE_PLAIN, findings->finding[i].text);
	}
}

static void print_markers(struct sheet *sheet, const struct report *report)
{
	const struct report_events *events = &report->events;
	char line[1024] = "", at[FIGURE_MAX];
	int64_t shown = 0, last_ns = -1; /* Each card has a copy. */

	for (size_t i = 0; i < events->count; i++) {
		const struct report_event *event = &events->event[i];
		const char *words = text_after(event->text, "marker: ");

		if (strcmp(events->kind[event->kind].name, event_kind_names[EVENT_MARKER]) || event->at_ns == last_ns)
			continue;
		last_ns = event->at_ns;
		if (shown == MARKERS_ON_A_PAGE) {
			text_append(line, sizeof(line), "; and more");
			break;
		}
		text_append(line, sizeof(line), "%s%s%s%s", shown++ ? "; " : "",
			    wall_clock_text(at, &report->clock, event->at_ns), words ? " " : "", words ?: "");
	}
	if (shown)
		sheet_paragraph(sheet, TONE_PLAIN, "Markers: %s", line);
}

void report_print(struct sheet *sheet, const struct report *report, const struct limit_list *limits,
		  enum report_depth depth)
{
	bool is_short = sheet->style != SHEET_HTML && depth == REPORT_PAGE;
	bool has_few_metrics = report->card_count == 1 && report->columns->count <= REPORT_SHORT_TABLE;

	sheet_begin(sheet, report->info->name, report->info->simulated);
	print_run(sheet, report);
	if (sheet->style != SHEET_TEXT)
		print_messages(sheet, report, limits);
	report_print_problems(sheet, report, limits, is_short ? depth : MAX(depth, REPORT_DETAILS));
	report_print_frames(sheet, &report->pacing);
	report_print_cards(sheet, report);
	report_print_processes(sheet, report, depth);
	if (report->card_count == 1)
		print_notes(sheet, &report->busiest->findings, is_short ? NOTES_ON_A_PAGE : SIZE_MAX);
	report_print_timeline(sheet, report);
	if (is_short)
		print_markers(sheet, report);
	if (!is_short) {
		report_print_details(sheet, report, depth);
	} else if (sheet->style == SHEET_MARKDOWN) {
		sheet_fold_begin(sheet, "Details");
		report_print_details(sheet, report, depth);
		sheet_fold_end(sheet);
	} else if (has_few_metrics) {
		sheet_heading(sheet, "Statistics");
		report_print_statistics(sheet, report->busiest, false);
	}
	if (is_short && sheet->style == SHEET_TEXT)
		sheet_paragraph(sheet, TONE_QUIET, "--details adds %s and the events; --html FILE has charts.",
				report->card_count > 1 ? "each card"
				: has_few_metrics      ? "the setup"
						       : "the setup, statistics");
	sheet_end(sheet);
}
