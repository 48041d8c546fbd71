/* The timeline of a report: lines of bars in a terminal, and charts in a page. */
#include <string.h>

#include "base/display.h"
#include "base/memory.h"
#include "base/text.h"
#include "output/html/tracks.h"
#include "output/report/show.h"

#define CELLS_MAX 56
#define CELLS_MIN 17
/* What a line needs beside its bars, for a label and a scale or a verdict. */
#define BESIDE_WITH_SCALE 33
#define BESIDE_WITH_VERDICT 50
#define DEGREES_MIN 20
/* Without the full block, which would join the lines of a busy card into one slab. */
#define LEVELS 7

static const char *glyph(double share)
{
	static const char *const glyphs[2][LEVELS] = { { "_", ".", ":", "-", "=", "*", "#" },
						       { "▁", "▂", "▃", "▄", "▅", "▆", "▇" } };

	return isnan(share) ? " " : glyphs[display_is_utf8()][(int)CLAMP(share * LEVELS, 0, LEVELS - 1)];
}

/* The time that bars span. */
struct axis {
	int64_t start_ns, end_ns;
	size_t cells;
};

static struct axis begin_bars(struct sheet *sheet, const struct report *report, int beside)
{
	struct axis axis = { INT64_MAX, INT64_MIN, (size_t)CLAMP(sheet_width(sheet) - beside, CELLS_MIN, CELLS_MAX) };

	for (size_t i = 0; i < report->card_count; i++) {
		axis.start_ns = MIN(axis.start_ns, report->card[i]->start_ns);
		axis.end_ns = MAX(axis.end_ns, report->card[i]->end_ns);
	}
	sheet_table_begin(sheet, beside == BESIDE_WITH_SCALE ? "lrL" : "lrl", NULL);
	return axis;
}

static void end_bars(struct sheet *sheet, const struct report *report, struct axis axis)
{
	char from[FIGURE_MAX], to[FIGURE_MAX], ends[CELLS_MAX + 2 * FIGURE_MAX];
	int room = (int)axis.cells - (int)strlen(wall_clock_text(from, &report->clock, axis.start_ns));

	wall_clock_text(to, &report->clock, axis.end_ns);
	text_format(ends, sizeof(ends), "%s%*s", from, MAX(room, 0), (int)strlen(to) < room ? to : "");
	sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ "", ends, "" });
	sheet_table_end(sheet);
}

static void print_bars(struct sheet *sheet, struct axis axis, bool names_card, const struct card_report *card,
		       size_t track)
{
	const struct series *series = card->outline.series;
	size_t column = card->outline.column[track];
	const struct metric *metric = card->outline.columns->metric[column];
	const struct statistics *of = &card->statistics[column];
	double cell_ns = fmax((double)axis.end_ns - (double)axis.start_ns, 1) / (double)axis.cells;
	double low = metric->unit == UNIT_CELSIUS ? 10 * floor(of->min / 10) : 0;
	double high = metric->unit == UNIT_PERCENT
			      ? 100
			      : fmax(of->max, low + (metric->unit == UNIT_CELSIUS ? DEGREES_MIN : 1));
	struct series_cell cells[CELLS_MAX] = { 0 }, earlier[CELLS_MAX] = { 0 };
	char bars[4 * CELLS_MAX] = "", top[FIGURE_MAX], scale[2 * FIGURE_MAX];

	for (size_t i = 0; i < series->count; i++) {
		double first = fmax((double)(series->span[i].start_ns - axis.start_ns) / cell_ns, 0);
		double end = (double)(series->span[i].end_ns - axis.start_ns) / cell_ns;
		double held = end + (double)COVERAGE_HOLDS_NS / cell_ns;

		for (size_t cell = (size_t)fmin(first, CELLS_MAX); cell < axis.cells && (double)cell < held; cell++)
			series_cell_merge((double)cell < end ? &cells[cell] : &earlier[cell],
					  series_cell(series, i, track));
	}
	for (size_t i = 0; i < axis.cells; i++) {
		double mean = series_mean(cells[i].seconds > 0 ? &cells[i] : &earlier[i]);

		text_append(bars, sizeof(bars), "%s", glyph((mean - low) / (high - low)));
	}
	text_format(scale, sizeof(scale), "%.0f to %s", low, figure_text(top, high, 0, false, figure_symbol(metric)));
	sheet_table_row(sheet, TONE_PLAIN,
			(const char *[]){ names_card ? report_card_label(card->card) : metric->label, bars,
					  names_card ? findings_main_verdict(&card->findings) : scale });
}

/* The track of the first of two metrics that the card has; -1 if it has neither. */
static int find_track(const struct tracks *tracks, const struct totals *totals, enum metric_id id,
		      enum metric_id otherwise)
{
	id = totals_either(totals, id, otherwise);
	return totals_know(totals, totals->columns->column_of[id]) ? tracks_find(tracks, id) : -1;
}

static bool has_outline(const struct card_report *card)
{
	for (size_t track = 0; track < card->outline.series->tracks; track++)
		if (totals_know(card->totals, (int)card->outline.column[track]))
			return true;
	return false;
}

/* What a timeline shows. The second metric stands in on a card that lacks the first. */
static const struct headline {
	const char *title;
	enum metric_id id, otherwise;
} headlines[] = {
	{ "Frame rate", METRIC_FRAME_RATE, METRIC_FRAME_RATE },
	{ "Busy", METRIC_GPU_BUSY, METRIC_DRIVER_BUSY },
	{ "Power", METRIC_POWER_GPU, METRIC_POWER_GPU },
	{ "Core clock", METRIC_CLOCK_GFX, METRIC_CLOCK_GFX },
	{ "Hotspot, or else edge temperature", METRIC_TEMP_JUNCTION, METRIC_TEMP_EDGE },
	{ "VRAM in use", METRIC_VRAM_USED, METRIC_VRAM_USED },
};

void report_print_card_timeline(struct sheet *sheet, const struct report *report, const struct card_report *card)
{
	if (sheet->style == SHEET_HTML)
		tracks_draw(&card->charts, card->totals, sheet->stream);
	if (sheet->style != SHEET_TEXT || !has_outline(card))
		return;

	struct axis axis = begin_bars(sheet, report, BESIDE_WITH_SCALE);

	for (size_t i = 0; i < ARRAY_SIZE(headlines); i++) {
		int track = find_track(&card->outline, card->totals, headlines[i].id, headlines[i].otherwise);

		if (track >= 0)
			print_bars(sheet, axis, false, card, (size_t)track);
	}
	end_bars(sheet, report, axis);
}

static void print_load_of_cards(struct sheet *sheet, const struct report *report)
{
	struct axis axis = { 0 };

	for (size_t i = 0; i < report->card_count; i++) {
		const struct card_report *card = report->card[i];
		int track = find_track(&card->outline, card->totals, METRIC_GPU_BUSY, METRIC_DRIVER_BUSY);

		if (track < 0)
			continue;
		if (!axis.cells) {
			sheet_heading(sheet, "Busy, 0 to 100%, by GPU");
			axis = begin_bars(sheet, report, BESIDE_WITH_VERDICT);
		}
		print_bars(sheet, axis, true, card, (size_t)track);
	}
	if (axis.cells)
		end_bars(sheet, report, axis);
}

static void chart_cards(FILE *page, const struct report *report, const struct headline *headline)
{
	const struct metric *metric = &metrics[headline->id];
	struct chart_line lines[RUN_CARDS_MAX];
	char labels[RUN_CARDS_MAX][GPU_ID_MAX + 4];
	size_t count = 0;

	for (size_t i = 0; i < report->card_count; i++) {
		const struct card_report *card = report->card[i];
		int track = find_track(&card->charts, card->totals, headline->id, headline->otherwise);

		text_format(labels[i], sizeof(labels[i]), "GPU %s", report_card_label(card->card));
		if (track >= 0)
			lines[count++] = (struct chart_line){ labels[i], card->charts.series, (size_t)track, (int)i };
	}
	if (count)
		page_styled_chart(page, tracks_style(report->busiest->totals, metric), headline->title,
				  figure_symbol(metric), lines, count);
}

/* Throttling has a chart, and its events would bury the others. */
static void mark_events(FILE *page, const struct report *report)
{
	const struct report_events *events = &report->events;

	for (size_t i = 0; i < events->count; i++)
		if (strcmp(events->kind[events->event[i].kind].name, event_kind_names[EVENT_THROTTLE]))
			page_mark(page, events->event[i].at_ns, events->event[i].text);
}

void report_print_timeline(struct sheet *sheet, const struct report *report)
{
	bool is_page = sheet->style == SHEET_HTML;

	if (is_page) {
		page_set_clock(sheet->stream, &report->clock);
		mark_events(sheet->stream, report);
	}
	if (is_page || (sheet->style == SHEET_TEXT && report->card_count == 1 && has_outline(report->busiest)))
		sheet_heading(sheet, "Timeline");
	if (report->card_count == 1)
		report_print_card_timeline(sheet, report, report->busiest);
	else if (sheet->style == SHEET_TEXT)
		print_load_of_cards(sheet, report);
	for (size_t i = 0; is_page && report->card_count > 1 && i < ARRAY_SIZE(headlines); i++)
		chart_cards(sheet->stream, report, &headlines[i]);
}
