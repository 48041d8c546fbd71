/* The timeline of a report in a terminal: a line of bars for each of a few metrics. */
#include <string.h>

#include "analysis/figure.h"
#include "base/display.h"
#include "base/memory.h"
#include "base/text.h"
#include "output/report/show.h"

#define CELLS 56
/* Without the full block, which would join the lines of a busy card into one slab. */
#define LEVELS 7

static const char *glyph(double share)
{
	static const char *const glyphs[2][LEVELS] = { { "_", ".", ":", "-", "=", "*", "#" },
						       { "▁", "▂", "▃", "▄", "▅", "▆", "▇" } };

	return isnan(share) ? " " : glyphs[display_is_utf8()][(int)CLAMP(share * LEVELS, 0, LEVELS - 1)];
}

static void print_track(struct sheet *sheet, const struct card_report *card, size_t track)
{
	const struct series *series = card->outline.series;
	size_t column = card->outline.column[track];
	const struct metric *metric = card->outline.columns->metric[column];
	const struct statistics *of = &card->statistics[column];
	double cell_ns = (double)MAX(card->end_ns - card->start_ns, 1) / CELLS;
	double low = metric->unit == UNIT_CELSIUS ? 10 * floor(of->min / 10) : 0;
	double high = metric->unit == UNIT_PERCENT ? 100 : fmax(of->max, low + 1);
	struct series_cell cells[CELLS] = { 0 }, earlier[CELLS] = { 0 };
	char bars[4 * CELLS] = "", top[FIGURE_MAX], scale[2 * FIGURE_MAX];

	for (size_t i = 0; i < series->count; i++) {
		double first = fmax((double)(series->span[i].start_ns - card->start_ns) / cell_ns, 0);
		double end = (double)(series->span[i].end_ns - card->start_ns) / cell_ns;
		double held = end + (double)COVERAGE_HOLDS_NS / cell_ns;

		for (size_t cell = (size_t)fmin(first, CELLS); cell < CELLS && (double)cell < held; cell++)
			series_cell_merge((double)cell < end ? &cells[cell] : &earlier[cell],
					  series_cell(series, i, track));
	}
	for (size_t i = 0; i < CELLS; i++) {
		double mean = series_mean(cells[i].seconds > 0 ? &cells[i] : &earlier[i]);

		text_append(bars, sizeof(bars), "%s", glyph((mean - low) / (high - low)));
	}
	text_format(scale, sizeof(scale), "%.0f to %s", low, figure_text(top, high, 0, false, figure_symbol(metric)));
	sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ metric->key, bars, scale });
}

void report_print_outline(struct sheet *sheet, const struct card_report *card)
{
	char from[FIGURE_MAX], to[FIGURE_MAX], axis[CELLS + 2 * FIGURE_MAX];
	size_t drawn = 0;

	for (size_t track = 0; track < card->outline.series->tracks; track++) {
		if (isnan(card->statistics[card->outline.column[track]].mean))
			continue;
		if (!drawn++) {
			sheet_heading(sheet, "Timeline");
			sheet_table_begin(sheet, "lll", NULL);
		}
		print_track(sheet, card, track);
	}
	if (!drawn)
		return;
	figure_clock(from, card->start_ns);
	text_format(axis, sizeof(axis), "%s%*s", from, CELLS - (int)strlen(from), figure_clock(to, card->end_ns));
	sheet_table_row(sheet, TONE_PLAIN, (const char *[]){ "", axis, "" });
	sheet_table_end(sheet);
}
