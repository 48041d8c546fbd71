/* Which process has a VMID. */
#pragma once
#include "core/memory/gpu_memory.h"
#include "decode/waves/capture.h"

/* What the hardware says. Either is 0 if unknown. */
struct vmid_owner {
	uint64_t root;
	uint32_t pasid;
};

/* Quick, and must be called soon after the waves are seen. The VMID is that of the hub chosen in `memory`. */
struct vmid_owner vmid_owner_read(const struct gpu *gpu, struct registers *registers, struct gpu_memory *memory,
				  unsigned vmid);
/* Slower: unless a located queue has the page tables, it looks through /proc. The pid is 0 if unknown. */
struct wave_process vmid_owner_name(const struct gpu *gpu, struct vmid_owner owner, const struct user_queues *queues);
