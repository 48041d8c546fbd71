#include "metric/partitions.h"

#include "base/text.h"

/* --metrics may have left the count out. */
unsigned partition_count(const struct row *row)
{
	double count = row_get(row, METRIC_PARTITIONS_IN_USE);
	unsigned known = PARTITIONS_MAX;

	if (count >= 1 && count <= PARTITIONS_MAX)
		return (unsigned)count;
	while (known && isnan(row_get(row, partition_busy_id(known - 1))))
		known--;
	return known;
}

double partition_highest_pct(const struct row *row, double card_pct)
{
	for (unsigned i = 0; i < PARTITIONS_MAX; i++)
		card_pct = fmax(card_pct, row_get(row, partition_busy_id(i)));
	return card_pct;
}

static const char *detail_or_fact(const struct row *row, const struct card *card, const char *key)
{
	return dict_get(&row->details, key) ?: card ? dict_get(&card->facts, key) : NULL;
}

const char *partition_mode(const struct row *row, const struct card *card)
{
	return detail_or_fact(row, card, DETAIL_PARTITION_MODE);
}

const char *partition_node(const struct row *row, const struct card *card, unsigned index)
{
	char key[METRIC_KEY_MAX];

	return detail_or_fact(row, card, text_format(key, sizeof(key), DETAIL_PARTITION_NODE, index));
}
