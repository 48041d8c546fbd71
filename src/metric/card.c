#include "metric/card.h"

#include <string.h>

#include "base/text.h"

bool card_samples(const struct card *card, const struct metric *metric)
{
	return metric->flags & METRIC_SAMPLED && !(card && !strcmp(metric->key, metrics[METRIC_GPU_BUSY].key) &&
						   dict_get(&card->facts, FACT_BUSY_SOURCE));
}

const char *card_why_absent(const struct card *card, const char *key)
{
	char group[METRIC_KEY_MAX];

	text_format(group, sizeof(group), "%.*s.*", (int)strcspn(key, "."), key);
	return dict_get(&card->absent, key) ?: dict_get(&card->absent, group);
}

void card_clear(struct card *card)
{
	dict_clear(&card->facts);
	dict_clear(&card->absent);
}
