/* Whether a card's waves make progress: some are read, and read again a moment later. Nothing is halted. */
#pragma once
#include "core/waves/wave_probe.h"

#define PROGRESS_WAVES_MAX 256

struct wave_progress {
	bool known; /* False if the waves cannot be read. */
	uint32_t seen, moved; /* A bit for each VMID. */

	struct wave_mark {
		struct wave_slot slot;
		int64_t vmid, pc;
		uint64_t exec;
	} mark[PROGRESS_WAVES_MAX];
	size_t count;
};

/* Each takes at most about 200 ms. */
void wave_progress_begin(struct wave_progress *progress, const struct gpu *gpu);
void wave_progress_end(struct wave_progress *progress, const struct gpu *gpu);

/* Whether the job in that VMID (may be UNKNOWN) progresses. One without waves may be waiting for those that do. */
bool wave_progress_seen(const struct wave_progress *progress, int64_t vmid);
