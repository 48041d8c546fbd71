/* Reads a log with its short rows merged, since a row of a few samples shows only noise. */
#pragma once
#include "log/read/source.h"

struct merger;

/* Borrows the source. */
struct merger *merger_new(struct row_source *source);
void merger_free(struct merger *merger);
/* As source_next(). The log's time is cut into spans from its start, and a card's rows that end in one span become
 * one row. A row that is longer than half a span stays as it is. */
int merger_next(struct merger *merger, int64_t span_ns, const struct row **row, struct error *err);
/* As source_seek(). */
int merger_seek(struct merger *merger, const struct source_mark *mark, struct error *err);
/* From now on the rows between these times, from the start of the log, are merged with each other and no others. */
void merger_keep_apart(struct merger *merger, int64_t from_ns, int64_t to_ns);
