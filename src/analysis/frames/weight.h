/* Two frame metrics are not averaged over time: a one-second stall is one frame, not as many as fit in a second. */
#pragma once
#include "metric/row.h"

/* What to multiply the row's interval by, to weigh its value in `column`: frames a second for the frame time, watts
 * for frames per joule, and otherwise 1. */
static inline double frames_weight(const struct row *row, size_t column)
{
	const int *column_of = row->columns->column_of;
	double weight = 1;

	if ((int)column == column_of[METRIC_FRAME_TIME])
		weight = 1000 / row->value[column];
	else if ((int)column == column_of[METRIC_FRAME_EFFICIENCY])
		weight = row_get(row, METRIC_FRAME_RATE) / row->value[column];
	return weight > 0 && isfinite(weight) ? weight : 1;
}
