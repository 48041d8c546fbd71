/* The rhythm of one card's work, from its last seconds of samples. One thread at a time, and never the sampler's. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "metric/row.h"

struct cadence {
	double rate_hz, busy_ms;
	struct average_frame frame;
};

struct cadence_finder;

struct cadence_finder *cadence_finder_new(void);
void cadence_finder_free(struct cadence_finder *finder);

/* In the order of time. `kind` is one of the breakdown's. */
void cadence_finder_add(struct cadence_finder *finder, int64_t time_ns, enum metric_id kind);
/* False if the work has no clear rhythm at `now_ns`. */
bool cadence_finder_find(struct cadence_finder *finder, int64_t now_ns, struct cadence *out);
/* Ends a row, which gets the mean of the searches in it. Short rows share one search. */
void cadence_finder_write(struct cadence_finder *finder, struct row *row);
