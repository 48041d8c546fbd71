/* The table of a report. */
#include <stdlib.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/text.h"
#include "output/report/show.h"

#define BITS_SHOWN 6

enum place { PLACE_NONE, PLACE_TABLE, PLACE_CONSTANT, PLACE_FURTHER };

static char *format_value(char out[FIGURE_MAX], const struct metric *metric, double value, double scale,
			  const char *symbol)
{
	return figure_text(out, value, MIN(figure_decimals(scale), units[metric->unit].decimals), false, symbol);
}

static bool is_patchy(const struct card_report *card, size_t column)
{
	return totals_coverage_after_start(card->totals, (int)column) < WHOLE_RUN_COVERAGE;
}

static void print_row(struct sheet *sheet, const struct card_report *card, size_t column)
{
	const struct metric *metric = card->totals->columns->metric[column];
	const struct statistics *of = &card->statistics[column];
	const double values[] = { of->mean, of->min, of->p50, of->p99, of->max };
	char text[ARRAY_SIZE(values)][FIGURE_MAX], known[FIGURE_MAX] = "";

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		format_value(text[i], metric, values[i],
			     fabs(of->mean) >= 1 ? of->mean : fmax(fabs(of->max), fabs(of->min)), "");
	if (is_patchy(card, column))
		figure_share(known, of->coverage);
	sheet_table_row(sheet, TONE_PLAIN,
			(const char *[]){ metric->key, text[0], text[1], text[2], text[3], text[4],
					  figure_symbol(metric), known });
}

static void print_table(struct sheet *sheet, const struct card_report *card, const enum place *places, enum place place)
{
	const struct columns *columns = card->totals->columns;
	bool patchy = false;

	for (size_t i = 0; i < columns->count; i++)
		patchy |= places[i] == place && is_patchy(card, i);
	sheet_table_begin(
		sheet, "lrrRRrlr",
		(const char *[]){ "Metric", "Mean", "Min", "Median", "99%", "Max", "Unit", patchy ? "Known for" : "" });
	for (size_t i = 0; i < columns->count; i++)
		if (places[i] == place)
			print_row(sheet, card, i);
	sheet_table_end(sheet);
}

/* The busiest blocks of the first status register, which are the ones that people know. */
static void promote_bits(const struct card_report *card, enum place *places)
{
	const struct columns *columns = card->totals->columns;

	for (int shown = 0; shown < BITS_SHOWN; shown++) {
		size_t best = columns->count;

		for (size_t i = 0; i < columns->count; i++)
			if (places[i] == PLACE_FURTHER && text_after(columns->metric[i]->key, "grbm_status.") &&
			    text_ends_with(columns->metric[i]->key, "_busy_pct") &&
			    card->statistics[i].mean > (best < columns->count ? card->statistics[best].mean : 0))
				best = i;
		if (best < columns->count)
			places[best] = PLACE_TABLE;
	}
}

static void print_constants(struct sheet *sheet, const struct card_report *card, const enum place *places)
{
	const struct columns *columns = card->totals->columns;
	char list[3000] = "", value[FIGURE_MAX];

	for (size_t i = 0; i < columns->count; i++) {
		const struct metric *metric = columns->metric[i];
		double mean = card->statistics[i].mean;

		if (places[i] == PLACE_CONSTANT)
			text_append(list, sizeof(list), "%s%s=%s", *list ? ", " : "", metric->key,
				    format_value(value, metric, mean, mean == round(mean) ? 0 : mean, ""));
	}
	if (*list)
		sheet_paragraph(sheet, TONE_QUIET, "Constant: %s.", list);
}

void report_print_statistics(struct sheet *sheet, const struct card_report *card, bool all)
{
	const struct columns *columns = card->totals->columns;
	enum place *places = memory_new(columns->count, sizeof(*places));
	size_t further = 0;
	char summary[64];

	for (size_t i = 0; i < columns->count; i++) {
		const struct statistics *of = &card->statistics[i];

		if (isnan(of->mean))
			places[i] = PLACE_NONE;
		else if (all || columns->count <= REPORT_SHORT_TABLE)
			places[i] = PLACE_TABLE;
		else if (metric_is_detail(columns->metric[i]))
			places[i] = PLACE_FURTHER;
		else
			places[i] = of->min == of->max && (int)i != columns->column_of[METRIC_GPU_BUSY] ? PLACE_CONSTANT
													: PLACE_TABLE;
	}
	promote_bits(card, places);
	for (size_t i = 0; i < columns->count; i++)
		further += places[i] == PLACE_FURTHER;
	print_table(sheet, card, places, PLACE_TABLE);
	print_constants(sheet, card, places);
	text_format(summary, sizeof(summary), "%zu further register bits", further);
	if (further && sheet->style == SHEET_HTML) {
		sheet_fold_begin(sheet, summary);
		print_table(sheet, card, places, PLACE_FURTHER);
		sheet_fold_end(sheet);
	} else if (further) {
		sheet_paragraph(sheet, TONE_QUIET, "`--all` lists %s.", summary);
	}
	free(places);
}
