/* Finds the frequency at which the GPU's classes of work repeat. Samples lie at random offsets in their slots, and
 * are placed by their own times, so faster work does not alias. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/number.h"

/* The classes from METRIC_BREAKDOWN_IDLE on, less copies: those engines keep a rhythm of their own. */
#define WORK_CLASSES 6
#define PERIODOGRAM_SPAN_MAX_NS (3 * SECOND)

struct work_sample {
	int64_t time_ns;
	uint8_t kind; /* 0 is idle. */
};

struct periodogram;

struct periodogram *periodogram_new(void);
void periodogram_free(struct periodogram *periodogram);

/* In Hz; NAN unless one rhythm stands out. The samples are in order, and span at most PERIODOGRAM_SPAN_MAX_NS. */
double periodogram_fundamental(struct periodogram *periodogram, const struct work_sample *samples, size_t count);
