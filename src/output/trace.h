/* A run in the Trace Event format, which Perfetto opens: a process for each card, with a counter for each metric, its
 * events and its states; and one for the application's frames. Times are CLOCK_MONOTONIC, as in other traces of the
 * same boot. It is written as it comes, in bounded memory. */
#pragma once
#include <stdio.h>

#include "log/frames/frames.h"

/* About what one change of a counter takes. */
#define TRACE_COUNTER_BYTES 110

/* All of a source from its start, with the frames beside its log if there are any. Single register bits are left out
 * of short rows, and of all rows without `with_bits`. */
int trace_write_run(FILE *stream, struct row_source *source, bool with_bits, struct error *err);
/* Whether rows of that length and width can have their single register bits. */
bool trace_takes_bits(int64_t interval_ns, size_t columns);

struct trace;

/* `frames` may be NULL. All three must outlive the trace. */
struct trace *trace_new(FILE *stream, const struct row_source *source, const struct frames *frames);
void trace_add_row(struct trace *trace, const struct row *row);
void trace_add_slow_frame(struct trace *trace, size_t index, const char *name, const char *evidence);
/* Ends the JSON and frees the trace. */
void trace_finish(struct trace *trace);
