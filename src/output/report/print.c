/* A report as terminal text or HTML. */
#include <stdlib.h>
#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "output/html/tracks.h"
#include "output/report/show.h"

#define EVENTS_OF_A_KIND_SHOWN 10
#define EVENTS_OF_A_KIND_ON_A_PAGE 50

static void print_fact(struct sheet *sheet, const char *what, const char *text)
{
	if (text && *text)
		sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ what, text });
}

static char *format_date(char out[NUMBER_TEXT_MAX], int64_t unix_ns)
{
	if (!unix_ns)
		return text_copy(out, NUMBER_TEXT_MAX, "");
	*strchrnul(number_format_time(out, unix_ns), '.') = '\0';
	*strchrnul(out, 'T') = ' ';
	return out;
}

static void print_length(struct sheet *sheet, const struct card_report *card)
{
	const struct totals *totals = card->totals;
	int64_t gaps_ns = card->end_ns - card->start_ns - totals->duration_ns;
	char text[256], a[NUMBER_TEXT_MAX], b[NUMBER_TEXT_MAX], share[FIGURE_MAX];

	text_format(text, sizeof(text), "%s in %lld row%s", number_format_duration(a, totals->duration_ns),
		    (long long)totals->rows, totals->rows == 1 ? "" : "s");
	if (gaps_ns > MAX(SECOND, totals->duration_ns / 1000))
		text_append(text, sizeof(text), ", and %s of gaps", number_format_duration(a, gaps_ns));
	if (card->start_time_ns && card->end_time_ns)
		text_append(text, sizeof(text), ", from %s to %s UTC", format_date(a, card->start_time_ns),
			    format_date(b, card->end_time_ns));
	print_fact(sheet, "Recorded", text);
	if (totals->state_ns[STATE_ACTIVE] == totals->duration_ns)
		return;
	*text = '\0';
	for (size_t state = 0; state < STATE_COUNT; state++)
		if (totals->state_ns[state])
			text_append(text, sizeof(text), "%s%s %s", *text ? ", " : "", row_state_names[state],
				    figure_share(share, (double)totals->state_ns[state] / (double)totals->duration_ns));
	print_fact(sheet, "State",
		   text_append(text, sizeof(text),
			       totals->state_ns[STATE_IDLE] + totals->state_ns[STATE_ASLEEP]
				       ? "; idle and asleep count as 0%% busy"
				       : ""));
}

static void print_throttling(struct sheet *sheet, const struct card_report *card)
{
	char text[256] = "", length[NUMBER_TEXT_MAX], busy[NUMBER_TEXT_MAX];
	bool known = false;

	for (const struct throttling *kind = card->throttling; kind < card->throttling + THROTTLE_KINDS; kind++) {
		known |= kind->known;
		if (kind->seconds > 0)
			text_append(text, sizeof(text), "%s%s for %s (%s while busy)", *text ? ", " : "", kind->reason,
				    number_format_duration(length, llround(kind->seconds * 1e9)),
				    number_format_duration(busy, llround(kind->busy_seconds * 1e9)));
	}
	print_fact(sheet, "Throttling", *text ? text : known ? "none" : "not recorded");
}

static void print_energy(struct sheet *sheet, const struct card_report *card)
{
	double coverage, energy_j = totals_energy(card->totals, &coverage);
	char text[256], figure[FIGURE_MAX], left_out[128];

	if (isnan(energy_j))
		return;
	text_format(text, sizeof(text), "%s (%.4g Wh)%s",
		    figure_text(figure, energy_j, figure_decimals(energy_j), false, "J"), energy_j / 3600,
		    card->card->apu ? ", the CPU included" : "");
	if (*totals_energy_left_out(card->totals, left_out, sizeof(left_out)))
		text_append(text, sizeof(text), "; it leaves out %s", left_out);
	print_fact(sheet, "Energy", text);
}

static void print_facts(struct sheet *sheet, const struct report *report, const struct card_report *card)
{
	const struct log_meta *meta = report->info->meta;
	char text[512];

	sheet_table_begin(sheet, "ll", NULL);
	print_fact(sheet, "Card",
		   text_trim(text_format(text, sizeof(text), "%s %s %s", card->card->name, card->card->gfx,
					 card->card->gpu)));
	if (meta) {
		print_fact(sheet, "Command", meta->command);
		print_fact(sheet, "Kernel", meta->kernel);
		print_fact(sheet, "Mesa", meta->mesa);
		*text = '\0';
		for (size_t i = 0; i < meta->environment.count; i++)
			text_append(text, sizeof(text), "%s%s=%s", i ? " " : "", meta->environment.entry[i].key,
				    meta->environment.entry[i].value);
		print_fact(sheet, "Settings", text);
	}
	print_length(sheet, card);
	print_energy(sheet, card);
	print_throttling(sheet, card);
	sheet_table_end(sheet);
}

static void print_findings(struct sheet *sheet, const struct finding_list *findings)
{
	if (findings->count)
		sheet_heading(sheet, "Findings");
	for (size_t i = 0; i < findings->count; i++) {
		bool is_warning = findings->finding[i].level == ADVICE_WARNING;
		char *text = memory_printf("%s%s", is_warning ? "Warning: " : "", findings->finding[i].text);

		sheet_item(sheet, is_warning ? TONE_WARNING : TONE_PLAIN, text);
		free(text);
	}
}

static void print_events(struct sheet *sheet, const struct report *report, bool all)
{
	const struct report_events *events = &report->events;
	int64_t limit = all			     ? EVENTS_OF_A_KIND_MAX
			: sheet->style == SHEET_HTML ? EVENTS_OF_A_KIND_ON_A_PAGE
						     : EVENTS_OF_A_KIND_SHOWN;
	int64_t seen[EVENT_KINDS_MAX] = { 0 };
	char at[FIGURE_MAX], date[NUMBER_TEXT_MAX], more[1024] = "";

	if (!events->count)
		return;
	sheet_heading(sheet, "Events");
	sheet_table_begin(sheet, "rlll", NULL);
	for (const struct report_event *event = events->event; event < events->event + events->count; event++)
		if (seen[event->kind]++ < limit)
			sheet_table_row(sheet, TONE_PLAIN,
					(const char *[]){ figure_clock(at, event->at_ns),
							  format_date(date, event->time_ns),
							  report->card_count > 1 ? event->gpu : "", event->text });
	sheet_table_end(sheet);
	for (size_t i = 0; i < events->kind_count; i++)
		if (events->kind[i].count > limit)
			text_append(more, sizeof(more), "%s%lld more of \"%s\"", *more ? ", " : "",
				    (long long)(events->kind[i].count - limit), events->kind[i].name);
	if (*more)
		sheet_paragraph(sheet, TONE_QUIET, "And %s: %s shows them.", more, all ? "a later --from" : "--all");
	for (size_t i = 0; sheet->style == SHEET_HTML && i < events->count; i++)
		page_mark(sheet->stream, events->event[i].at_ns, events->event[i].text);
}

void report_print(struct sheet *sheet, const struct report *report, bool all)
{
	const struct run_info *info = report->info;

	sheet_begin(sheet, info->name, info->simulated);
	for (size_t i = 0; sheet->style == SHEET_HTML && i < info->warnings.count; i++)
		sheet_item(sheet, TONE_WARNING, info->warnings.text[i]);
	for (size_t i = 0; i < report->card_count; i++) {
		const struct card_report *card = report->card[i];
		char heading[64];

		if (report->card_count > 1)
			sheet_heading(sheet, text_format(heading, sizeof(heading), "Card %s", card->card->gpu));
		print_facts(sheet, report, card);
		print_findings(sheet, &card->findings);
		if (sheet->style == SHEET_HTML) {
			sheet_heading(sheet, "Timeline");
			tracks_draw(&card->charts, card->totals, sheet->stream);
		} else {
			report_print_outline(sheet, card);
		}
		report_print_statistics(sheet, card, all);
	}
	print_events(sheet, report, all);
	sheet_end(sheet);
}
