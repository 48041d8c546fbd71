/* How long the oldest job of each ring has been pending. */
#pragma once
#include "core/device/driver.h"
#include "decode/fences.h"

struct ring_stall {
	struct fence_ring fences;
	int64_t since_ns; /* The last read before the job was seen; NEVER if the ring has none. */
};

/* Start with it zeroed. */
struct stalls {
	struct ring_stall ring[FENCE_RINGS_MAX];
	size_t count;
	int64_t progress_ns; /* When a gfx or compute ring last finished a job. */
	int64_t read_ns;

	char dir[HOST_PATH_MAX]; /* In debugfs; empty until it is found. */
	char text[FENCE_TEXT_MAX];
};

/* Reads amdgpu_fence_info, which neither wakes the card nor restarts its suspend timer (amdgpu_fence.c). A failure
 * leaves the rings unchanged. */
int stalls_read(struct stalls *stalls, const struct gpu *gpu, struct error *err);
/* For a card that sleeps or is gone. */
void stalls_forget(struct stalls *stalls);

/* When the longest stall began; NEVER if no ring has a job. */
int64_t stalls_since(const struct stalls *stalls);
/* Whether that job is still the ring's oldest. */
bool stalls_has_job(const struct stalls *stalls, const char *ring, uint32_t fence);
