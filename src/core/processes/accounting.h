/* Where the kernel's figures for a process overlap, fall short, or stand under the wrong name. */
#pragma once
#include "core/device/gpu.h"

/* The values of amdgpu.user_queue. With the last, the kernel takes no jobs on its own rings. */
enum user_queues { USER_QUEUES_OFF, USER_QUEUES_TOO, USER_QUEUES_ONLY };

enum user_queues accounting_user_queues(struct host *host);
/* Joins what the process has asked of KFD as VRAM with its figures from fdinfo, so that nothing counts twice. */
void accounting_add_rocm_memory(struct process *process, const struct gpu *gpu, double asked_mib);
/* Makes unknown each share that fdinfo cannot vouch for. */
void accounting_mark_gaps(struct process_list *list, const struct gpu *gpu, enum user_queues mode);
/* Static text, if work of the ring's kind may go on while its fences stand still; else NULL. */
const char *accounting_why_ring_misses_work(const char *ring, const struct gpu *gpu, enum user_queues mode,
					    bool has_rocm);
