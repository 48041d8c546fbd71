/* Corrects per-process kernel figures that overlap, miss work, or are mislabelled. */
#pragma once
#include "core/device/gpu.h"

/* The values of amdgpu.user_queue. With the last, the kernel takes no jobs on its own rings. */
enum user_queues { USER_QUEUES_OFF, USER_QUEUES_TOO, USER_QUEUES_ONLY };

enum user_queues accounting_user_queues(struct host *host);
/* Merges the VRAM that the process requested from KFD with its fdinfo figures, without double counting. */
void accounting_add_rocm_memory(struct process *process, const struct gpu *gpu, double requested_mib);
/* Sets engine usage to NAN where fdinfo may miss work. */
void accounting_mark_gaps(struct process_list *list, const struct gpu *gpu, enum user_queues mode);
/* Static text if this kind of work can bypass the ring's fences; else NULL. */
const char *accounting_why_ring_misses_work(const char *ring, const struct gpu *gpu, enum user_queues mode,
					    bool has_rocm);
