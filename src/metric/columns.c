#include "metric/columns.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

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

const char *columns_nearest(const struct columns *columns, const char *key)
{
	size_t least = strlen(key) / 2 + 1;
	const char *nearest = NULL;

	for (size_t i = 0; i < columns->count; i++) {
		size_t distance = text_distance(key, columns->metric[i]->key);

		if (distance < least) {
			least = distance;
			nearest = columns->metric[i]->key;
		}
	}
	return nearest;
}

bool metric_is_chosen(const struct metric *metric, const char *globs)
{
	bool on_request = metric->flags & METRIC_ON_REQUEST;
	char buffer[METRIC_KEY_MAX];

	if (!globs)
		return !on_request;
	while (*globs) {
		size_t length = strcspn(globs, ",");
		const char *glob = text_trim(text_format(buffer, sizeof(buffer), "%.*s", (int)length, globs));

		if (on_request ? !strcasecmp(glob, metric->key) : !fnmatch(glob, metric->key, FNM_CASEFOLD))
			return true;
		globs += length + (globs[length] == ',');
	}
	return false;
}
