#include "analysis/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Percentiles get this many bins for each column, and fewer in a log so wide that they would pass the budget. */
#define QUANTILE_BINS_MAX 2048
#define QUANTILE_BINS_MIN 256
#define QUANTILE_BINS_BUDGET (3 << 19)

static struct card_report *card_report_new(const struct report *report, const struct row *first)
{
	struct card_report *card = memory_new(1, sizeof(*card));
	const struct columns *columns = report->columns;
	size_t bins = QUANTILE_BINS_MAX;

	while (bins > QUANTILE_BINS_MIN && bins * columns->count * report->info->card_count > QUANTILE_BINS_BUDGET)
		bins /= 2;
	card->card = run_info_card(report->info, first->gpu);
	card->totals = totals_new(columns);
	card->start_ns = first->mono_ns - first->interval_ns - report->info->start_ns;
	card->start_time_ns = first->time_ns ? first->time_ns - first->interval_ns : 0;
	card->judge = judge_new(columns, card->card);
	card->quantiles = memory_new(columns->count, sizeof(*card->quantiles));
	for (size_t i = 0; i < columns->count; i++)
		card->quantiles[i].bins = bins;
	tracks_open_outline(&card->outline, columns);
	if (report->with_charts)
		tracks_open_charts(&card->charts, columns);
	return card;
}

static void add_row(struct report *report, const struct row *row)
{
	size_t index = 0;

	while (index < report->card_count && strcmp(report->card[index]->card->gpu, row->gpu))
		index++;
	if (index == report->card_count)
		report->card[report->card_count++] = card_report_new(report, row);

	struct card_report *card = report->card[index];
	const struct totals *totals = card->totals;

	card->end_ns = row->mono_ns - report->info->start_ns;
	card->end_time_ns = row->time_ns;
	totals_add(card->totals, row);
	quantiles_add(card->quantiles, report->columns->count, totals->value, totals->weight);
	tracks_add(&card->outline, totals, card->end_ns - row->interval_ns, card->end_ns);
	if (report->with_charts)
		tracks_add(&card->charts, totals, card->end_ns - row->interval_ns, card->end_ns);
	judge_add(card->judge, row, card->end_ns);
	report_events_add(&report->events, row, report->info->start_ns);
}

static struct statistics statistics_of(const struct card_report *card, size_t column)
{
	const struct quantiles *quantiles = &card->quantiles[column];
	const struct total *total = &card->totals->column[column];

	if (!totals_know(card->totals, (int)column))
		return (struct statistics){ NAN, NAN, NAN, NAN, NAN, NAN, 0 };
	return (struct statistics){ .mean = totals_mean(card->totals, (int)column),
				    .min = total->min,
				    .max = total->max,
				    .p1 = quantiles_find(quantiles, 0.01),
				    .p50 = quantiles_find(quantiles, 0.5),
				    .p99 = quantiles_find(quantiles, 0.99),
				    .coverage = totals_coverage(card->totals, (int)column) };
}

static void finish_card(struct card_report *card, const struct columns *columns)
{
	int vram = tracks_find(&card->outline, METRIC_VRAM_USED);

	card->statistics = memory_new(columns->count, sizeof(*card->statistics));
	for (size_t i = 0; i < columns->count; i++)
		card->statistics[i] = statistics_of(card, i);
	judge_finish(card->judge, &card->findings, card->throttling);
	if (vram >= 0)
		find_leak(card->outline.series, (size_t)vram,
			  totals_mean(card->totals, columns->column_of[METRIC_VRAM_TOTAL]), &card->findings);
	findings_sort(&card->findings);
}

static void finish(struct report *report)
{
	for (size_t i = 0; i < report->card_count; i++) {
		struct card_report *card = report->card[i];

		finish_card(card, report->columns);
		if (totals_work(card->totals) > totals_work(report->card[0]->totals)) {
			report->card[i] = report->card[0];
			report->card[0] = card;
		}
	}
}

int report_read(struct row_source *source, bool with_charts, struct report **out, struct error *err)
{
	struct report *report = memory_new(1, sizeof(*report));
	const struct row *row;
	int ret;

	report->info = source->info;
	report->columns = source->columns;
	report->with_charts = with_charts;
	while ((ret = source_next(source, &row, err)) > 0)
		add_row(report, row);
	if (!ret && !report->card_count)
		ret = error_set(err, -ENODATA, "%s: it has no rows", source->info->name);
	if (ret) {
		report_free(report);
		return ret;
	}
	finish(report);
	*out = report;
	return 0;
}

void report_free(struct report *report)
{
	if (!report)
		return;
	for (size_t i = 0; i < report->card_count; i++) {
		struct card_report *card = report->card[i];

		for (size_t column = 0; column < report->columns->count; column++)
			quantiles_clear(&card->quantiles[column]);
		tracks_close(&card->outline);
		tracks_close(&card->charts);
		totals_free(card->totals);
		judge_free(card->judge);
		free(card->findings.finding);
		free(card->statistics);
		free(card->quantiles);
		free(card);
	}
	report_events_clear(&report->events);
	free(report);
}
