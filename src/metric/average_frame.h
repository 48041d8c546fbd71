/* One period of the work, averaged over the last seconds: which class of the breakdown the GPU was in, and when. */
#pragma once
#include "metric/metric.h"

#define BREAKDOWN_CLASSES (METRIC_BREAKDOWN_COPY - METRIC_BREAKDOWN_IDLE + 1)
#define FRAME_PHASES 96

struct average_frame {
	/* By equal parts of the period, from the start of the work, and by class, from METRIC_BREAKDOWN_IDLE. The
	 * shares of a part sum to 1. */
	float share[FRAME_PHASES][BREAKDOWN_CLASSES];
};
