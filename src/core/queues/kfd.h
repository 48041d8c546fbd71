/* What KFD's debugfs and sysfs, and the compute engine's registers, say of ROCm's queues. */
#pragma once
#include "core/device/registers.h"
#include "decode/queues/queue.h"

/* Appends the card's queues. Touches no hardware. */
int kfd_queues_list(const struct gpu *gpu, struct user_queues *queues, struct error *err);
/* Sets the VMID, pipe and slot of those that are on the hardware. */
int kfd_queues_locate(const struct gpu *gpu, struct registers *registers, struct user_queues *queues,
		      struct error *err);
/* Whether the firmware puts each wave's dispatch in its trap temporaries, with no debugger attached. */
bool kfd_waves_name_dispatch(struct host *host, uint64_t gpu_id);
