#include "analysis/compare/digest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/partitions.h"

/* Many spans for each of the 30 batches, so that the batches are equally long; fewer for a very wide log. */
#define SPANS_MAX 1920
#define SPANS_MIN 120
#define CELLS_MAX 300000

struct digest *digest_new(const char *name, const struct columns *columns)
{
	struct digest *digest = memory_new(1, sizeof(*digest));

	digest->name = memory_strdup(name);
	digest->columns = columns_copy(columns);
	digest->totals = totals_new(digest->columns);
	digest->series = series_new(columns->count, CLAMP(CELLS_MAX / (columns->count + 1), SPANS_MIN, SPANS_MAX));
	return digest;
}

void digest_free(struct digest *digest)
{
	if (!digest)
		return;
	free(digest->name);
	free(digest->stutter);
	totals_free(digest->totals);
	series_free(digest->series);
	columns_free(digest->columns);
	dict_clear(&digest->environment);
	dict_clear(&digest->setup);
	dict_clear(&digest->tuning);
	notes_clear(&digest->warnings);
	free(digest);
}

static void see_faults(struct run_faults *faults, const struct row *row)
{
	faults->reset |= row_saw_reset(row) || row_get(row, METRIC_RESETS) > 0;
	faults->lost |= row->state == STATE_LOST;
	faults->hangs += events_count(&row->events, EVENT_HANG) > 0;
	faults->hangs -= faults->hangs && events_count(&row->events, EVENT_NO_HANG);
}

void digest_add(struct digest *digest, const struct row *row)
{
	struct totals *totals = digest->totals;

	if (!totals->rows) {
		digest->start_ns = row->mono_ns - row->interval_ns;
		digest->simulated |= text_after(row->gpu, "sim:") != NULL;
		memcpy(digest->gpu, row->gpu, GPU_ID_MAX);
	}

	int64_t end_ns = row->mono_ns - digest->start_ns;

	see_faults(&digest->faults, row);
	totals_add(totals, row);
	series_add_weighted(digest->series, end_ns - row->interval_ns, end_ns, totals->value, totals->weight);
}

int digest_column(const struct digest *digest, const char *key)
{
	return text_after(key, "run.") || stutter_metric_id(key) != METRIC_COUNT ? -1
										 : columns_find(digest->columns, key);
}

double digest_mean(const struct digest *digest, const char *key)
{
	if (stutter_metric_id(key) != METRIC_COUNT)
		return digest->stutter ? pacing_metric(&digest->stutter->pacing, stutter_metric_id(key)) : NAN;
	for (enum metric_id id = METRIC_RUN_WALL; id <= METRIC_RUN_ENERGY; id++)
		if (!strcmp(key, metrics[id].key))
			return totals_of_run(digest->totals, id);
	return totals_mean(digest->totals, digest_column(digest, key));
}

static void set_if_known(struct digest *digest, const char *what, const char *value)
{
	if (value && *value)
		dict_set(&digest->setup, what, "%s", value);
}

static void describe_tuning(struct digest *digest, const struct dict *facts)
{
	for (size_t i = 0; i < facts->count; i++) {
		const char *name = text_after(facts->entry[i].key, FACT_TUNING_PREFIX);
		char label[64];

		if (!name)
			continue;
		for (char *at = text_copy(label, sizeof(label), name); (at = strchr(at, '_'));)
			*at = ' ';
		dict_set(&digest->tuning, label, "%s", facts->entry[i].value);
	}
}

/* `meta` and `card` may be NULL. */
static void describe_setup(struct digest *digest, const struct log_meta *meta, const struct card *card)
{
	double cap_w = totals_mean(digest->totals, digest->columns->column_of[METRIC_POWER_CAP]);

	if (card) {
		describe_tuning(digest, &card->facts);
		set_if_known(digest, "card", card->name);
		set_if_known(digest, "PCI slot", card->gpu);
		set_if_known(digest, "kernel", dict_get(&card->facts, "kernel"));
		set_if_known(digest, "Mesa", dict_get(&card->facts, "mesa"));
		set_if_known(digest, "VBIOS", dict_get(&card->facts, "vbios"));
		set_if_known(digest, "performance level", dict_get(&card->facts, FACT_PERFORMANCE_LEVEL));
		set_if_known(digest, "partition mode", dict_get(&card->facts, DETAIL_PARTITION_MODE));
		if (isnan(cap_w))
			number_parse(dict_get(&card->facts, FACT_POWER_CAP) ?: "", &cap_w);
	}
	if (!isnan(cap_w))
		dict_set(&digest->setup, "power cap", "%.4g W", cap_w);
	if (!meta)
		return;
	digest->has_meta = true;
	digest->has_command = meta->command != NULL;
	set_if_known(digest, "kernel", meta->kernel);
	set_if_known(digest, "Mesa", meta->mesa);
	set_if_known(digest, "command", meta->command);
	set_if_known(digest, "--power", meta->power);
	if (meta->rate_hz)
		dict_set(&digest->setup, "--rate", "%d Hz", meta->rate_hz);
	dict_update(&digest->environment, &meta->environment);
}

static int busiest_first(const void *first, const void *second)
{
	const struct digest *a = *(struct digest *const *)first, *b = *(struct digest *const *)second;
	double work_a = totals_work(a->totals), work_b = totals_work(b->totals);

	return (work_a < work_b) - (work_a > work_b) ?: strcmp(a->gpu, b->gpu);
}

static void finish(struct digest *digest, const struct run_info *info, struct run_ending ending)
{
	digest->simulated |= info->simulated;
	digest->faults.ending = ending;
	describe_setup(digest, info->meta, run_info_card(info, digest->gpu));
	for (size_t i = 0; i < info->warnings.count; i++)
		notes_add(&digest->warnings, "%s", info->warnings.text[i]);
}

int digest_read_cards(struct row_source *source, struct card_digests *out, struct error *err)
{
	const struct run_info *info = source->info;
	struct digest *by_index[RUN_CARDS_MAX] = { 0 };
	struct pacing_meter *meter[RUN_CARDS_MAX] = { 0 };
	const struct row *row;
	int ret;

	*out = (struct card_digests){ 0 };
	while ((ret = source_next(source, &row, err)) > 0) {
		ptrdiff_t card = run_info_card(info, row->gpu) - info->card;

		if (!by_index[card]) {
			by_index[card] = out->card[out->count++] = digest_new(info->name, source->columns);
			meter[card] = pacing_meter_new();
		}
		digest_add(by_index[card], row);
		pacing_meter_add_row(meter[card], info, row);
	}
	for (size_t card = 0; card < RUN_CARDS_MAX; card++) {
		if (meter[card])
			by_index[card]->stutter = stutter_measure(meter[card]);
		pacing_meter_free(meter[card]);
	}
	if (ret || !out->count) {
		card_digests_clear(out);
		return ret ? ret : error_set(err, -ENODATA, "%s: it has no rows", info->name);
	}

	struct run_ending ending = ending_read(info);

	for (size_t i = 0; i < out->count; i++)
		finish(out->card[i], info, ending);
	qsort(out->card, out->count, sizeof(struct digest *), busiest_first);
	return 0;
}

void card_digests_clear(struct card_digests *cards)
{
	while (cards->count)
		digest_free(cards->card[--cards->count]);
}

int digest_read(struct row_source *source, struct digest **out, struct error *err)
{
	struct card_digests cards;
	int ret = digest_read_cards(source, &cards, err);

	if (ret)
		return ret;
	*out = cards.card[0];
	cards.card[0] = NULL;
	if (cards.count > 1)
		notes_add(&(*out)->warnings, "%s: of its %zu cards, this compares the busiest, %s: -d chooses another",
			  (*out)->name, cards.count, (*out)->gpu);
	card_digests_clear(&cards);
	return 0;
}
