/* Passes recent rows from the log to a card's hang watch, and events back. Thread-safe; never blocks on I/O. */
#pragma once
#include "metric/row.h"

struct recent_rows;

struct recent_rows *recent_rows_new(void);
void recent_rows_free(struct recent_rows *recent);

/* Adds the pending events to the row, and keeps a copy of it. */
void recent_rows_see_row(struct recent_rows *recent, struct row *row);
void recent_rows_add_event(struct recent_rows *recent, enum event_kind kind, const char *words);

/* The last rows as a log; NULL if there are none. Free the result. */
char *recent_rows_csv(struct recent_rows *recent);
/* The end of the last row in which the GPU was mostly busy; 0 if there was none. */
int64_t recent_rows_busy_ns(struct recent_rows *recent);
/* The start of the first row that reported a reset since the last call; NEVER if none did. */
int64_t recent_rows_take_reset(struct recent_rows *recent);
