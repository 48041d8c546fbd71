/* Whether a card's waves move: some are read, and read again a moment later. Nothing is halted. */
#pragma once
#include "core/waves/probe.h"

#define MOTION_WAVES_MAX 256

struct motion {
	bool known; /* False if the waves cannot be read. */
	uint32_t seen, moved; /* A bit for each VMID. */

	struct wave_mark {
		struct wave_slot slot;
		int64_t vmid, pc;
		uint64_t exec;
	} mark[MOTION_WAVES_MAX];
	size_t count;
};

/* Each takes at most about 200 ms. */
void motion_begin(struct motion *motion, const struct gpu *gpu);
void motion_end(struct motion *motion, const struct gpu *gpu);

/* Whether the job in that VMID, which may be UNKNOWN, gets on. One without waves may be waiting for those that move. */
bool motion_shows_progress(const struct motion *motion, int64_t vmid);
