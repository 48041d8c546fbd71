#include "analysis/who_ran.h"

#include <stdlib.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "log/processes/process_log.h"

/* The files give times to the millisecond. */
#define ROUNDING_NS (2 * MILLISECOND)
/* More than kill -9 loses. */
#define UNCOVERED_MAX_S 15

struct who_ran_card {
	struct usage_meter meter;
	int64_t from_ns, to_ns; /* In Unix time. Both 0 if the rows do not say. */
	double logged_s, covered_s; /* By rows; by spans. */
};

static struct who_ran_card **slot_of(struct who_ran *who_ran, const char *gpu)
{
	const struct card *card = run_info_card(who_ran->info, gpu);

	return card ? &who_ran->card[card - who_ran->info->card] : NULL;
}

void who_ran_add(struct who_ran *who_ran, const struct row *row)
{
	struct who_ran_card **slot = slot_of(who_ran, row->gpu);

	if (!slot)
		return;
	if (!*slot) {
		*slot = memory_new(1, sizeof(**slot));
		(*slot)->meter.cards = UINT64_C(1) << (slot - who_ran->card);
	}

	struct who_ran_card *card = *slot;

	if (row->time_ns > 0) {
		card->from_ns = MIN(card->to_ns ? card->from_ns : INT64_MAX, row->time_ns - row->interval_ns);
		card->to_ns = MAX(card->to_ns, row->time_ns);
	}
	card->logged_s += seconds_of(row->interval_ns);
	usage_meter_add(&card->meter, row, &who_ran->table);
	if (row->processes) {
		who_ran->recorded = true;
		who_ran->unreadable = MAX(who_ran->unreadable, row->processes->unreadable);
	}
}

static void add_share(struct who_ran *who_ran, struct process_usage usage, uint64_t cards, double share)
{
	usage.cards = cards;
	usage.gpu_s *= share;
	usage.energy_j *= share;
	usage.untimed_s *= share;
	usage_table_add(&who_ran->table, &usage);
}

static void add_span(void *context, const struct usage_span *span)
{
	struct who_ran *who_ran = context;
	struct who_ran_card **slot = slot_of(who_ran, span->gpu), *card = slot ? *slot : NULL;

	if (!card || span->time_ns <= 0)
		return;

	int64_t from_ns = MAX(span->time_ns - span->interval_ns, card->from_ns),
		to_ns = MIN(span->time_ns, card->to_ns);

	if (to_ns <= from_ns || (to_ns - from_ns <= ROUNDING_NS && span->interval_ns > 2 * ROUNDING_NS))
		return;

	int64_t inside_ns = to_ns - from_ns;
	double share = inside_ns >= span->interval_ns - ROUNDING_NS ? 1 : (double)inside_ns / (double)span->interval_ns;

	who_ran->recorded = true;
	who_ran->unreadable = MAX(who_ran->unreadable, span->unreadable);
	card->covered_s += seconds_of(inside_ns);
	for (size_t i = 0; i < span->table.count; i++)
		add_share(who_ran, span->table.process[i], card->meter.cards, share);
	if (span->table.other_count)
		add_share(who_ran, span->table.others, card->meter.cards, share);
}

static void warn_of_uncovered_rows(struct who_ran *who_ran)
{
	char length[FIGURE_MAX];
	double most_s = 0;

	for (size_t i = 0; i < RUN_CARDS_MAX; i++)
		if (who_ran->card[i])
			most_s = fmax(most_s, who_ran->card[i]->logged_s - who_ran->card[i]->covered_s);
	if (most_s > UNCOVERED_MAX_S)
		notes_add(&who_ran->info->warnings, "%s: its processes were not recorded for %s", who_ran->info->name,
			  figure_duration(length, most_s));
}

static void merge_cards(struct usage_table *table)
{
	size_t kept = 0;

	for (size_t i = 0; i < table->count; i++) {
		const struct process_usage *usage = &table->process[i];
		struct process_usage *sum = table->process;

		while (sum < table->process + kept && (sum->cards & usage->cards || !usage_same_process(sum, usage)))
			sum++;
		if (sum == table->process + kept) {
			table->process[kept++] = *usage;
			continue;
		}

		double vram_mib = sum->peak_vram_mib + usage->peak_vram_mib;

		usage_add(sum, usage);
		sum->peak_vram_mib = fmax(sum->peak_vram_mib, vram_mib);
	}
	table->count = kept;
}

void who_ran_finish(struct who_ran *who_ran)
{
	struct run_info *info = who_ran->info;
	struct usage_table *table = &who_ran->table;
	bool rows_had_lists = who_ran->recorded, has_files = false;

	for (size_t i = 0; i < RUN_CARDS_MAX; i++)
		if (who_ran->card[i])
			usage_meter_finish(&who_ran->card[i]->meter, table);
	for (size_t i = 0; i < info->path_count; i++)
		has_files |= process_log_read(info->paths[i], add_span, who_ran, &info->warnings);
	if (has_files && !rows_had_lists)
		warn_of_uncovered_rows(who_ran);
	merge_cards(table);
	for (size_t i = 0; i < table->count; i++)
		if (!usage_is_timed(&table->process[i]))
			table->process[i].gpu_s = table->process[i].energy_j = NAN;
	usage_table_sort(table);
}

void who_ran_clear(struct who_ran *who_ran)
{
	for (size_t i = 0; i < RUN_CARDS_MAX; i++) {
		if (who_ran->card[i])
			process_list_free(who_ran->card[i]->meter.list);
		free(who_ran->card[i]);
	}
	usage_table_clear(&who_ran->table);
	*who_ran = (struct who_ran){ .info = who_ran->info };
}
