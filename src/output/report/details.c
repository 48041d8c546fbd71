/* What a report gives on request: the setup, each card's findings and statistics, and the events. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "output/report/show.h"

#define EVENTS_OF_A_KIND_SHOWN 10
#define EVENTS_OF_A_KIND_IN_HTML 50

static void print_fact(struct sheet *sheet, const char *what, const char *text)
{
	if (text && *text)
		sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ what, text });
}

static void print_length(struct sheet *sheet, const struct totals *totals)
{
	char text[256], length[NUMBER_TEXT_MAX], share[FIGURE_MAX];

	print_fact(sheet, "Recorded",
		   text_format(text, sizeof(text), "%s in %lld interval%s",
			       number_format_duration(length, totals->duration_ns), (long long)totals->rows,
			       totals->rows == 1 ? "" : "s"));
	if (totals->state_ns[STATE_ACTIVE] == totals->duration_ns)
		return;
	*text = '\0';
	for (size_t state = 0; state < STATE_COUNT; state++)
		if (totals->state_ns[state])
			text_append(text, sizeof(text), "%s%s %s", *text ? ", " : "", row_state_names[state],
				    figure_share(share, (double)totals->state_ns[state] / (double)totals->duration_ns));
	if (totals->state_ns[STATE_IDLE] + totals->state_ns[STATE_ASLEEP])
		text_append(text, sizeof(text), "; idle and asleep count as 0%% busy");
	print_fact(sheet, "State", text);
}

static void print_throttling(struct sheet *sheet, const struct card_report *card)
{
	char text[256] = "", length[FIGURE_MAX], busy[FIGURE_MAX];
	bool known = false;

	for (const struct throttling *kind = card->throttling; kind < card->throttling + THROTTLE_KINDS; kind++) {
		known |= kind->known;
		if (kind->seconds > 0)
			text_append(text, sizeof(text), "%s%s for %s (%s while busy)", *text ? ", " : "", kind->reason,
				    figure_duration(length, kind->seconds), figure_duration(busy, kind->busy_seconds));
	}
	print_fact(sheet, "Throttling", *text ? text : known ? "none" : "not recorded");
}

static void print_setup(struct sheet *sheet, const struct log_meta *meta)
{
	char text[512] = "";

	print_fact(sheet, "Kernel", meta->kernel);
	print_fact(sheet, "Mesa", meta->mesa);
	for (size_t i = 0; i < meta->environment.count; i++)
		text_append(text, sizeof(text), "%s%s=%s", i ? " " : "", meta->environment.entry[i].key,
			    meta->environment.entry[i].value);
	print_fact(sheet, "Settings", text);
}

static void print_facts(struct sheet *sheet, const struct report *report, const struct card_report *card)
{
	char text[256];

	sheet_table_begin(sheet, "ll", NULL);
	print_fact(sheet, "Model",
		   text_trim(text_format(text, sizeof(text), "%s %s", card->card->name, card->card->gfx)));
	if (report->info->meta && card == report->card[0])
		print_setup(sheet, report->info->meta);
	print_length(sheet, card->totals);
	print_throttling(sheet, card);
	sheet_table_end(sheet);
}

static void print_one_of_several(struct sheet *sheet, const struct report *report, const struct card_report *card,
				 bool all)
{
	char heading[64];

	sheet_heading(sheet, text_format(heading, sizeof(heading), "GPU %s", report_card_label(card->card)));
	print_facts(sheet, report, card);
	for (size_t i = 0; i < card->findings.count; i++) {
		const struct finding *finding = &card->findings.finding[i];

		if (!finding->is_repeat)
			sheet_item(sheet, finding->level == ADVICE_WARNING ? TONE_WARNING : TONE_PLAIN, finding->text);
	}
	if (sheet->style == SHEET_HTML)
		sheet_fold_begin(sheet, "Charts and statistics");
	report_print_card_timeline(sheet, report, card);
	report_print_statistics(sheet, card, all);
	if (sheet->style == SHEET_HTML)
		sheet_fold_end(sheet);
}

static void print_events(struct sheet *sheet, const struct report *report, bool all)
{
	const struct report_events *events = &report->events;
	int64_t limit = all			     ? EVENTS_OF_A_KIND_MAX
			: sheet->style == SHEET_HTML ? EVENTS_OF_A_KIND_IN_HTML
						     : EVENTS_OF_A_KIND_SHOWN;
	int64_t seen[EVENT_KINDS_MAX] = { 0 };
	char at[FIGURE_MAX], more[1024] = "";

	if (!events->count)
		return;
	sheet_heading(sheet, "Events");
	sheet_table_begin(sheet, "rll", NULL);
	for (const struct report_event *event = events->event; event < events->event + events->count; event++)
		if (seen[event->kind]++ < limit)
			sheet_table_row(sheet, TONE_PLAIN,
					(const char *[]){ wall_clock_text(at, &report->clock, event->at_ns),
							  report->card_count > 1 ? report_card_label(event->card) : "",
							  event->text });
	sheet_table_end(sheet);
	for (size_t i = 0; i < events->kind_count; i++)
		if (events->kind[i].count > limit)
			text_append(more, sizeof(more), "%s%lld more of \"%s\"", *more ? ", " : "",
				    (long long)(events->kind[i].count - limit), events->kind[i].name);
	if (*more)
		sheet_paragraph(sheet, TONE_QUIET, "And %s: %s shows them.", more,
				all ? "a later `--from`" : "`--all`");
}

void report_print_details(struct sheet *sheet, const struct report *report, enum report_depth depth)
{
	if (report->card_count == 1) {
		sheet_heading(sheet, "Setup");
		print_facts(sheet, report, report->busiest);
		sheet_heading(sheet, "Statistics, weighted by time");
		report_print_statistics(sheet, report->busiest, depth == REPORT_ALL);
	}
	for (size_t i = 0; report->card_count > 1 && i < report->card_count; i++)
		print_one_of_several(sheet, report, report->card[i], depth == REPORT_ALL);
	print_events(sheet, report, depth == REPORT_ALL);
}
