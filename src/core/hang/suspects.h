/* Who keeps the cards busy, by fdinfo. It has a task of its own, since reading the fdinfo of a process that waits for a
 * hung GPU can block. All but users_new() and users_free() are safe on any thread. */
#pragma once
#include "core/processes/rocm.h"
#include "decode/hang/fault.h"

struct suspects;

/* `gpus` must outlive the result. */
int suspects_new(const struct gpu_list *gpus, int64_t period_ns, struct occupancy_guard guard, struct suspects **out,
		 struct error *err);
void suspects_free(struct suspects *suspects);

/* Whether the last scan found work for the card's graphics block. */
bool suspects_keep_busy(struct suspects *suspects, size_t card);
/* Who had most of the engine behind that ring in the last scan that found work there; with NULL, of any engine. A job
 * that waits behind a hung one counts as running too (amdgpu_ctx_fence_time), so this is only likely. */
struct culprit suspects_likeliest(struct suspects *suspects, size_t card, const char *ring);
