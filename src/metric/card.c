#include "metric/card.h"

#include <string.h>

#include "base/text.h"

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
