/* What limits the GPU, as far as busy bits, sensors and the CPU's load can show. */
#pragma once
#include "metric/card.h"

/* With fewer samples, the sampling error can exceed 10 points. */
#define ADVICE_SAMPLES_MIN 100

enum advice_level { ADVICE_NOTE, ADVICE_WARNING };

struct advice {
	const char *id; /* Stable: scripts see it in a report's findings. */
	enum advice_level level;
	char verdict[64]; /* "At the power limit" */
	char evidence[128]; /* "99% busy at 254 of 255 W" */
	const char *next_step;
	const char *cause; /* Stable too: "cpu", "cap", "memory" or NULL. */
	double room_hz; /* The rate that a capped game's verdict says there is room for. */
	const struct advice_rule *rule;
};

/* `row` should cover about a second or more, with the latest sensor readings in it. `card` may be NULL. */
struct advice advice_for(const struct row *row, const struct card *card);
/* The same with empty evidence, which is quicker. */
struct advice advice_without_evidence(const struct row *row, const struct card *card);
/* Whether both come to the same conclusion, whatever their figures. */
bool advice_is_same(const struct advice *a, const struct advice *b);

/* Advice that holds steady from row to row. Zeroed at first. */
struct steady_advice {
	struct advice shown;
	struct advice rival; /* What the rows alone have said instead, without a break, since `rival_ns`. */
	int64_t rival_ns;
	bool may_hold; /* `shown` is from more than a glimpse, such as the short first row. */
};

/* The verdict stays while it is nearly true, until another has been true for some seconds. A warning never waits. The
 * evidence is always that of `row`. */
void advice_follow(struct steady_advice *steady, const struct row *row, const struct card *card);
