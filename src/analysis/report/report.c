#include "analysis/report/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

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
	wall_clock_add(&report->clock, card->end_ns, row->time_ns);
	report_events_add(&report->events, row, card->card, report->info->start_ns);
	problems_add(&report->problems, row, card->card);
	who_ran_add(&report->who_ran, row);
	if (!index)
		pacing_meter_add_row(report->meter, report->info, row);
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

static void finish_card(struct card_report *card, const struct wall_clock *clock)
{
	const struct columns *columns = card->totals->columns;
	int vram = tracks_find(&card->outline, METRIC_VRAM_USED);

	card->statistics = memory_new(columns->count, sizeof(*card->statistics));
	for (size_t i = 0; i < columns->count; i++)
		card->statistics[i] = statistics_of(card, i);
	judge_finish(card->judge, clock, &card->findings, card->throttling);
	if (vram >= 0)
		find_leak(card->outline.series, (size_t)vram, clock,
			  totals_mean(card->totals, columns->column_of[METRIC_VRAM_TOTAL]), &card->findings);
}

static int order_cards(const void *first, const void *second)
{
	const struct card_report *const *a = first, *const *b = second;

	return strcmp((*a)->card->gpu, (*b)->card->gpu);
}

static void finish(struct report *report)
{
	qsort(report->card, report->card_count, sizeof(struct card_report *), order_cards);
	report->busiest = report->card[0];
	for (size_t i = 0; i < report->card_count; i++) {
		finish_card(report->card[i], &report->clock);
		if (totals_work(report->card[i]->totals) > totals_work(report->busiest->totals))
			report->busiest = report->card[i];
	}
	report->pacing = pacing_meter_finish(report->meter);
	find_stutter(&report->pacing, &report->clock, report->info->start_ns, &report->busiest->findings);
	for (size_t i = 0; i < report->card_count; i++)
		findings_sort(&report->card[i]->findings);
	problems_finish(&report->problems);
	who_ran_finish(&report->who_ran);
}

int report_read(struct row_source *source, bool with_charts, struct report **out, struct error *err)
{
	struct report *report = memory_new(1, sizeof(*report));
	const struct row *row;
	int ret;

	report->info = source->info;
	report->columns = source->columns;
	report->with_charts = with_charts;
	report->meter = pacing_meter_new();
	report->problems.info = report->who_ran.info = source->info;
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
	pacing_meter_free(report->meter);
	problems_clear(&report->problems);
	who_ran_clear(&report->who_ran);
	free(report);
}

double report_energy_j(const struct report *report, bool *is_whole)
{
	double sum_j = NAN;

	*is_whole = true;
	for (size_t i = 0; i < report->card_count; i++) {
		const struct totals *totals = report->card[i]->totals;
		double coverage, energy_j = totals_energy(totals, &coverage);
		double asleep = totals_asleep_share(totals);
		char left_out[128];

		sum_j = number_sum_known(sum_j, energy_j);
		if (isnan(energy_j) || *totals_energy_left_out(totals, left_out, sizeof(left_out)))
			*is_whole &= fmax(coverage, 0) + asleep >= WHOLE_RUN_COVERAGE;
	}
	return sum_j;
}

const char *report_card_label(const struct card *card)
{
	const char *slot = text_after(card->gpu, "sim:") ?: card->gpu;

	return text_after(slot, "0000:") ?: slot;
}
