/* A run's own metric table: the columns of its rows. Append-only, and frozen once rows or threads use it. */
#pragma once
#include <stddef.h>

#include "metric/metric.h"

struct columns {
	size_t count, capacity;
	struct metric **metric;
	int column_of[METRIC_COUNT]; /* -1 where the run lacks that metric. */
};

struct columns *columns_new(void);
struct columns *columns_copy(const struct columns *columns);
void columns_free(struct columns *columns);

/* Returns the key's column, which is new unless it was there already. */
int columns_add(struct columns *columns, const char *key);
/* -1 if there is none. */
int columns_find(const struct columns *columns, const char *key);
/* The key that is most like `key`, in spelling or by its label, for "did you mean"; NULL if none is close. */
const char *columns_nearest(const struct columns *columns, const char *key);

/* Whether a comma-separated list of globs, as --metrics takes it, chooses the metric. "temp" stands for "temp.*".
 * NULL chooses the defaults. */
bool metric_is_chosen(const struct metric *metric, const char *globs);

/* For searches: whether `word` is the metric's label, is in its key or label, or is only in its description. */
enum relevance { RELEVANCE_NONE, RELEVANCE_HELP, RELEVANCE_NAME, RELEVANCE_LABEL };
enum relevance metric_relevance(const struct metric *metric, const char *word);
