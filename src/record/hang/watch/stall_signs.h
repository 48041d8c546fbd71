/* Which jobs of a card are stalled, from its fences and its status registers. */
#pragma once
#include "core/hang/stalls.h"
#include "core/hang/status_freeze.h"
#include "record/hang/watch/incident.h"

#define STALLED_JOBS_MAX (FENCE_RINGS_MAX + 1)

struct stall_signs {
	const struct hang_setup *setup;
	struct stalls stalls;
	struct status_freeze status;
	struct card_work work;

	int64_t fence_period_ns, fences_due_ns, firmware_due_ns;
	int64_t work_ns; /* When the card last had work. */
	int64_t reset_ns; /* When a reset last ended unfenced work. */
};

void stall_signs_init(struct stall_signs *signs, const struct hang_setup *setup, int64_t timeout_ns);
/* Both are for a card that is awake. The first does nothing if the fences were read a moment ago. */
void stall_signs_read_fences(struct stall_signs *signs);
void stall_signs_poll(struct stall_signs *signs);
/* Closes the card's node if it has had no work for a while, so that it can sleep. */
void stall_signs_let_rest(struct stall_signs *signs);
/* For a card that sleeps or is gone, and at the end. */
void stall_signs_forget(struct stall_signs *signs);

/* Fills in every unfinished job, however young, and returns how many. */
size_t stall_signs_list(const struct stall_signs *signs, struct stalled_job jobs[STALLED_JOBS_MAX]);
bool stall_signs_has(const struct stall_signs *signs, const struct stalled_job *job);
/* Since when the status registers have not changed; NEVER if the GPU is not busy. */
int64_t stall_signs_frozen(const struct stall_signs *signs);
/* When to poll again. `urgent` says that a stalled job has yet to be judged. */
int64_t stall_signs_period(const struct stall_signs *signs, bool urgent);
