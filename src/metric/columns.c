#include "metric/columns.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define TYPO_EDITS_MAX 2

struct columns *columns_new(void)
{
	struct columns *columns = memory_new(1, sizeof(*columns));

	for (size_t id = 0; id < METRIC_COUNT; id++)
		columns->column_of[id] = -1;
	return columns;
}

struct columns *columns_copy(const struct columns *columns)
{
	struct columns *copy = columns_new();

	for (size_t i = 0; i < columns->count; i++)
		columns_add(copy, columns->metric[i]->key);
	return copy;
}

void columns_free(struct columns *columns)
{
	if (!columns)
		return;
	for (size_t i = 0; i < columns->count; i++)
		free(columns->metric[i]);
	free(columns->metric);
	free(columns);
}

int columns_add(struct columns *columns, const char *key)
{
	int column = columns_find(columns, key);

	if (column >= 0)
		return column;
	column = (int)columns->count;
	*ARRAY_APPEND(columns->metric, columns->count, columns->capacity) = metric_describe(key);
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (!strcmp(metrics[id].key, key))
			columns->column_of[id] = column;
	return column;
}

/* The advice calls this for every row of a log, so compare the first letter before calling strcmp(). */
int columns_find(const struct columns *columns, const char *key)
{
	for (size_t i = 0; i < columns->count; i++)
		if (*columns->metric[i]->key == *key && !strcmp(columns->metric[i]->key, key))
			return (int)i;
	return -1;
}

/* At the start of a word, so that "temp" finds "Temperature" but "ram" does not find "frame". */
static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; *word && (at = strcasestr(at, word)); at++)
		if (at == text || strchr(" ._(/-", at[-1]))
			return true;
	return false;
}

enum relevance metric_relevance(const struct metric *metric, const char *word)
{
	if (!strcasecmp(metric->label, word))
		return RELEVANCE_LABEL;
	if (has_word(metric->key, word) || has_word(metric->label, word) ||
	    (metric->unit == UNIT_CELSIUS && (has_word("temperatures", word) || has_word("heat", word))))
		return RELEVANCE_NAME;
	return has_word(metric->help, word) || has_word(metric->source, word) ? RELEVANCE_HELP : RELEVANCE_NONE;
}

/* The first that `key` names in other words: "hotspot", "temp.hotspot_c", "gpu.busy". NULL if there is none. */
static const char *find_by_name(const struct columns *columns, const char *key)
{
	const char *dot = strchr(key, '.'), *name = dot ? dot + 1 : key, *found = NULL;
	enum relevance most = RELEVANCE_HELP;
	char word[METRIC_KEY_MAX];

	text_format(word, sizeof(word), "%.*s", (int)strcspn(name, dot ? "_" : ""), name);
	for (size_t i = 0; i < columns->count; i++) {
		const struct metric *metric = columns->metric[i];
		enum relevance relevance = metric_relevance(metric, word);

		/* Many a register bit is labelled "busy". */
		if (found && metric->flags & METRIC_SAMPLED)
			continue;
		if (relevance > most && !strncasecmp(metric->key, key, (size_t)(name - key))) {
			most = relevance;
			found = metric->key;
		}
	}
	return found;
}

const char *columns_nearest(const struct columns *columns, const char *key)
{
	size_t too_far = strlen(key) / 2 + 1, least = too_far;
	const char *nearest = NULL;

	for (size_t i = 0; i < columns->count; i++) {
		size_t distance = has_word(columns->metric[i]->key, key) && strchr(key, '.')
					  ? TYPO_EDITS_MAX
					  : text_distance(key, columns->metric[i]->key);

		if (distance < least) {
			least = distance;
			nearest = columns->metric[i]->key;
		}
	}
	return least < too_far && least <= TYPO_EDITS_MAX ? nearest : find_by_name(columns, key) ?: nearest;
}

static bool matches_glob(const char *key, const char *glob)
{
	size_t group = strcspn(key, ".");

	return !fnmatch(glob, key, FNM_CASEFOLD) || (strlen(glob) == group && !strncasecmp(glob, key, group));
}

bool metric_is_chosen(const struct metric *metric, const char *globs)
{
	bool on_request = metric->flags & METRIC_ON_REQUEST;
	char buffer[METRIC_KEY_MAX];

	if (!globs)
		return !on_request;
	while (globs) {
		const char *glob = text_next_item(buffer, sizeof(buffer), &globs);

		if (on_request ? !strcasecmp(glob, metric->key) : matches_glob(metric->key, glob))
			return true;
	}
	return false;
}
