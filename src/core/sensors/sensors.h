/* One card's sensors, memory and driver counters. One thread at a time. */
#pragma once
#include <stdatomic.h>

#include "core/device/gpu.h"
#include "metric/card.h"

struct sensors;

/* Detects the card's sensors from file names alone, so it never wakes the card. */
struct sensors *sensors_new(const struct gpu *gpu);
void sensors_free(struct sensors *sensors);

/* Adds the metrics that the card can give to `offered`; puts its fixed facts, and the reason for each usual metric
 * that it lacks, in `card`. Never wakes the card. The same card and user always get the same columns. */
void sensors_offer(const struct sensors *sensors, struct columns *offered, struct card *card);

/* From now on only what `columns` needs is read. With `details`, also the text sensors (DPM levels, gating features);
 * "performance_level" is always read. `columns` must outlive the sensors. */
void sensors_choose(struct sensors *sensors, const struct columns *columns, bool details);

struct sensors_request {
	bool may_wake; /* False: only files that neither wake the card nor restart its suspend timer. */
	int node; /* The open device node, for the driver's counters; negative if it is closed. */
	bool polling; /* The card's registers are being sampled, so reading one more does no harm. */
	const atomic_bool *cancelled; /* Checked between files, since each may be slow. */
};

/* One reading into a cleared row over the chosen columns: values, events, details and absent. energy.gpu_j is the
 * joules since the previous reading, where the card's counter can be trusted; elsewhere it is left to the caller.
 * Returns 0, -EBUSY if the card is being reset, or -ENODEV if it is gone. */
int sensors_read(struct sensors *sensors, const struct sensors_request *request, struct row *reading);

/* gpu_busy_percent alone, chosen or not. NAN if there is none. Wakes the card. */
double sensors_read_busy(struct sensors *sensors);
