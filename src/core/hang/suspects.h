/* Which processes keep the cards busy, from the monitor's process scan. All but new and free are safe on any thread. */
#pragma once
#include "core/device/gpu.h"
#include "decode/hang/fault.h"
#include "metric/process.h"

struct suspects;

struct suspects *suspects_new(struct host *host);
void suspects_free(struct suspects *suspects);

/* For process_listener.see. */
void suspects_see(void *suspects, size_t card, const struct process_list *list);

/* What the last scan found. */
struct card_work {
	bool busy; /* There was work for the graphics block. */
	bool bypasses_rings, user_queues; /* A process has ROCm's or amdgpu's user queues; the latter. */
};

struct card_work suspects_work(struct suspects *suspects, size_t card);
/* The top user of that ring's engine in the last scan since `since_ns` that found work there; with "", of any engine. A
 * job that waits behind a hung one counts as running too (amdgpu_ctx_fence_time), so this is a best guess. */
struct culprit suspects_likeliest(struct suspects *suspects, size_t card, const char *ring, int64_t since_ns);
