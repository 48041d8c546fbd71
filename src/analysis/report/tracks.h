/* Some of a run's columns over time. */
#pragma once
#include "analysis/series.h"
#include "analysis/totals.h"

#define TRACKS_MAX 56
#define CHART_LINES_MAX 8
#define TIME_SPLIT_GLOB "breakdown.*_pct"

/* The lines of a chart share a unit. The last entry with globs has no title: its metrics get a chart each. */
extern const struct track_chart {
	const char *title, *globs;
} track_charts[];

struct tracks {
	const struct columns *columns; /* Borrowed. */
	size_t column[TRACKS_MAX];
	struct series *series;
};

/* A few headline metrics, at low resolution. */
void tracks_open_outline(struct tracks *tracks, const struct columns *columns);
/* Every charted metric, at high resolution. */
void tracks_open_charts(struct tracks *tracks, const struct columns *columns);
/* Takes the row that `totals` saw last. Times count from the start of the run. */
void tracks_add(struct tracks *tracks, const struct totals *totals, int64_t start_ns, int64_t end_ns);
void tracks_close(struct tracks *tracks);

/* -1 if the metric is not among them. */
int tracks_find(const struct tracks *tracks, enum metric_id id);
