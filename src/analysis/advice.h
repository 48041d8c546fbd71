/* What limits the GPU, as far as busy bits and sensors can show. */
#pragma once
#include "metric/card.h"

enum advice_level { ADVICE_NOTE, ADVICE_WARNING };

struct advice {
	const char *id; /* Stable: scripts see it in a report's findings. */
	enum advice_level level;
	char verdict[48]; /* "At the power limit" */
	char evidence[96]; /* "99% busy at 254 of 255 W" */
	const char *next_step;
};

/* `row` should cover about a second or more, with the latest sensor readings in it. `card` may be NULL. */
struct advice advice_for(const struct row *row, const struct card *card);
