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
	totals_free(digest->totals);
	series_free(digest->series);
	columns_free(digest->columns);
	dict_clear(&digest->environment);
	dict_clear(&digest->setup);
	notes_clear(&digest->warnings);
	free(digest);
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

	totals_add(totals, row);
	series_add_weighted(digest->series, end_ns - row->interval_ns, end_ns, totals->value, totals->weight);
}

static void set_if_known(struct digest *digest, const char *what, const char *value)
{
	if (value && *value)
		dict_set(&digest->setup, what, "%s", value);
}

/* `meta` and `card` may be NULL. */
static void describe_setup(struct digest *digest, const struct log_meta *meta, const struct card *card)
{
	double cap_w = totals_mean(digest->totals, digest->columns->column_of[METRIC_POWER_CAP]);

	if (card) {
		set_if_known(digest, "card", card->name);
		set_if_known(digest, "PCI slot", card->gpu);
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

static struct digest *take_busiest(struct digest **cards)
{
	size_t best = RUN_CARDS_MAX, count = 0;

	for (size_t i = 0; i < RUN_CARDS_MAX; i++) {
		count += cards[i] != NULL;
		if (cards[i] &&
		    (best == RUN_CARDS_MAX || totals_work(cards[i]->totals) > totals_work(cards[best]->totals)))
			best = i;
	}
	if (!count)
		return NULL;

	struct digest *digest = cards[best];

	cards[best] = NULL;
	if (count > 1)
		notes_add(&digest->warnings, "%s: of its %zu cards, this compares the busiest, %s: -d chooses another",
			  digest->name, count, digest->gpu);
	return digest;
}

int digest_read(struct row_source *source, struct digest **out, struct error *err)
{
	const struct run_info *info = source->info;
	struct digest *cards[RUN_CARDS_MAX] = { 0 };
	const struct row *row;
	int ret;

	while ((ret = source_next(source, &row, err)) > 0) {
		struct digest **card = &cards[run_info_card(info, row->gpu) - info->card];

		if (!*card)
			*card = digest_new(info->name, source->columns);
		digest_add(*card, row);
	}

	struct digest *digest = ret ? NULL : take_busiest(cards);

	for (size_t i = 0; i < RUN_CARDS_MAX; i++)
		digest_free(cards[i]);
	if (!digest)
		return ret ? ret : error_set(err, -ENODATA, "%s: it has no rows", info->name);
	digest->simulated |= info->simulated;
	describe_setup(digest, info->meta, run_info_card(info, digest->gpu));
	for (size_t i = 0; i < info->warnings.count; i++)
		notes_add(&digest->warnings, "%s", info->warnings.text[i]);
	*out = digest;
	return 0;
}
