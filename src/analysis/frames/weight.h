/* Some metrics are not averaged over time: a one-second stall is one frame, not as many as fit in a second. */
#pragma once
#include <string.h>

#include "metric/row.h"

/* Whether a hud.* key counts what a frame did, as draw calls do. The dump does not say, so its name must. */
bool hud_series_is_per_frame(const char *key);

/* What to multiply the row's interval by, to weigh its value in `column`: frames a second for the frame time and the
 * HUD's counts, watts for frames per joule, and otherwise 1. */
static inline double frames_weight(const struct row *row, size_t column)
{
	const int *column_of = row->columns->column_of;
	const char *key = row->columns->metric[column]->key;
	double weight = 1;

	if ((int)column == column_of[METRIC_FRAME_TIME])
		weight = 1000 / row->value[column];
	else if ((int)column == column_of[METRIC_FRAME_EFFICIENCY])
		weight = row_get(row, METRIC_FRAME_RATE) / row->value[column];
	else if (*key == 'h' && !strncmp(key, "hud.", strlen("hud.")) && hud_series_is_per_frame(key))
		weight = row_get(row, METRIC_FRAME_RATE);
	return weight > 0 && isfinite(weight) ? weight : 1;
}
