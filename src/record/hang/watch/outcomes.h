/* A card's open incidents, and how each ends: which one a reset belongs to, and which were no hang. */
#pragma once
#include "core/hang/kernel_messages.h"
#include "record/hang/dump_copy.h"
#include "record/hang/watch/patience.h"
#include "record/hang/watch/reset_tally.h"
#include "record/hang/watch/stall_signs.h"

/* A reset signals the fences first, and other signs of it come later. */
#define GRACE_NS SECOND

struct outcomes {
	const struct hang_setup *setup;
	struct stall_signs *signs; /* Borrowed, as is the next. */
	struct patience *patience; /* Learns from the jobs that end normally. */

	struct hang_incident **incident; /* Oldest first. */
	size_t count, capacity;
	struct json_object *kept;

	struct kernel_messages messages;
	size_t messages_seen;
	struct reset_tally resets;
	struct hang_incident *last_reset; /* It stays in the list until the next, to receive the devcoredump. */
	int64_t reset_ns; /* When that was seen. */
	bool lost;

	uint64_t dump; /* The last that was seen. */
	int64_t dumps_due_ns;
	struct dump_copy copy;
};

/* `outcomes` is zeroed. */
void outcomes_init(struct outcomes *outcomes, struct stall_signs *signs, struct patience *patience);
/* Keeps what is still called a hang, and adds each directory that was ever kept to the array `kept`. */
void outcomes_finish(struct outcomes *outcomes, struct json_object *kept);

struct hang_incident *outcomes_add(struct outcomes *outcomes, const struct stalled_job *job);
/* After each poll of the signs. With `last`, it waits for no late sign of a reset. */
void outcomes_update(struct outcomes *outcomes, enum gpu_presence presence, bool last);
/* Whether any incident could still get a reset. */
bool outcomes_pending(const struct outcomes *outcomes);
/* Each read asks the card for its rings' pointers, so call it only while the card is awake. */
void outcomes_copy_dump(struct outcomes *outcomes, int64_t deadline_ns);
