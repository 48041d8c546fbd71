/* Counts a card's resets from their signs, which come in any order, and of which any may be missing. A reset gives each
 * sign at most once, so there have been as many as the commonest sign says. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum reset_sign { RESET_SIGN_LOG, RESET_SIGN_DRIVER, RESET_SIGN_DUMP, RESET_SIGN_ROW, RESET_SIGNS };

/* Zeroed at first. */
struct reset_tally {
	unsigned resets, count[RESET_SIGNS];
	int64_t last_ns; /* Of the latest sign. */
};

/* Returns whether the sign is of a reset that is not yet counted. `at_ns` is the earliest that it can be from. With
 * `job_stalled`, the last hang is over and another job has stalled since. */
bool reset_tally_add(struct reset_tally *tally, enum reset_sign sign, int64_t at_ns, bool job_stalled);
