/* Some of a run's columns over time, and their charts. */
#pragma once
#include <stdio.h>

#include "analysis/series.h"
#include "analysis/totals.h"

#define TRACKS_MAX 56

struct tracks {
	const struct columns *columns; /* Borrowed. */
	size_t column[TRACKS_MAX];
	struct series *series;
};

/* The few metrics that tell a run's story, coarsely. */
void tracks_open_outline(struct tracks *tracks, const struct columns *columns);
/* All that is worth a chart, finely. */
void tracks_open_charts(struct tracks *tracks, const struct columns *columns);
/* Takes the row that `totals` saw last. Times count from the start of the run. */
void tracks_add(struct tracks *tracks, const struct totals *totals, int64_t start_ns, int64_t end_ns);
void tracks_close(struct tracks *tracks);

/* -1 if the metric is not among them. */
int tracks_find(const struct tracks *tracks, enum metric_id id);
/* Writes the charts of tracks_open_charts() into a page. */
void tracks_draw(const struct tracks *tracks, const struct totals *totals, FILE *page);
