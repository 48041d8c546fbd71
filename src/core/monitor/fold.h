/* Folds samples over a period into one average frame. Frame times vary, so the phase is found anew every few periods.
 */
#pragma once
#include <stdbool.h>

#include "core/monitor/periodogram.h"
#include "metric/average_frame.h"

/* False if the last second does not keep to the rhythm. `busy_share` is that second's. */
bool fold_samples(const struct work_sample *samples, size_t count, double rate_hz, struct average_frame *frame,
		  double *busy_share);
