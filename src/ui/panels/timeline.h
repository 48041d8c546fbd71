/* One row that shows a whole log: how busy the GPU was, the events, and the place that is being played. */
#pragma once
#include "analysis/series.h"
#include "ui/canvas.h"

struct timeline {
	const struct series *outline; /* Its first track is a percentage. */
	const int64_t *event_ns;
	size_t event_count;
	int64_t position_ns, length_ns;
	bool growing; /* The length is not known yet. */
	int64_t unix_ns; /* At the position; 0 if the log does not say. */
};

void timeline_draw(struct canvas *canvas, const struct timeline *timeline);
