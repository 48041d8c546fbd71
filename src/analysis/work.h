/* What kind of work a row shows, and which CPU thread feeds it. */
#pragma once
#include "metric/card.h"

struct work {
	bool compute; /* It draws nothing. */
	double video_pct;
	bool uses_video; /* The video engine works for the card's main user, or for someone unknown. */
	double thread_pct; /* The busiest thread of the card's main users; NAN if unknown. */
	const struct process *process; /* That thread's, in the row's list. NULL if the row does not tell. */
};

/* `busy_pct` is the card's load. `card` may be NULL. */
struct work work_of(const struct row *row, const struct card *card, double busy_pct);
/* Whether work_of() looks the metric up by its key. Advice needs no other single register bit. */
bool work_reads(const char *key);
