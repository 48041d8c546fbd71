/* Reads a stalled job's evidence, and tells from its waves whether it is stuck. */
#pragma once
#include "record/hang/watch/stall_signs.h"

/* A stuck job is called a hang at this age, unless a reset comes first. */
#define HANG_NS (2 * SECOND)

enum verdict {
	VERDICT_OPEN, /* It is too early to say, or there is nothing to go by. */
	VERDICT_RUNS,
	VERDICT_STUCK,
	VERDICT_STALE, /* The job has moved on from the evidence, or that is incomplete: read it again. */
};

/* Gives the incident new evidence, and aims to have it by the time that the job is `timeout_ns` old. */
void examine_read(struct hang_incident *incident, struct stall_signs *signs, int64_t timeout_ns);
/* Reads a few waves if that is due. Call it at least every 100 ms. */
enum verdict examine_progress(struct hang_incident *incident, const struct stall_signs *signs);
