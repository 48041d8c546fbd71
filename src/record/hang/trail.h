/* What passes between the log and one card's watch: the last rows one way, events the other. Safe on any thread, and
 * never held up by I/O. */
#pragma once
#include "metric/row.h"

struct trail;

struct trail *trail_new(void);
void trail_free(struct trail *trail);

/* Gives the row the events that wait, and keeps a copy of it. */
void trail_see_row(struct trail *trail, struct row *row);
void trail_add_event(struct trail *trail, const char *event);

/* The last rows as a log; NULL if there are none. Free the result. */
char *trail_csv(struct trail *trail);
/* The end of the last row in which the GPU was mostly busy; 0 if there was none. */
int64_t trail_busy_ns(struct trail *trail);
/* The start of the first row that told of a reset since the last call; NEVER if none did. */
int64_t trail_take_reset(struct trail *trail);
