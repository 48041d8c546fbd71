/* ROCm's processes, from KFD's sysfs (kfd_process.c, kfd_topology.c). Their queues bypass the counters in fdinfo. */
#pragma once
#include "core/device/gpu.h"

/* Reading cu_occupancy makes the kernel select and read graphics registers without leaving GFXOFF
 * (kgd_gfx_v11_get_cu_occupancy), which can hang the machine. So this is checked right before each read. */
struct occupancy_guard {
	bool (*allows)(void *context, size_t card); /* If NULL, the file is never read. */
	void *context;
};

struct rocm {
	struct occupancy_guard guard;
	/* A card in several partitions has a node for each. */
	struct rocm_node {
		uint64_t gpu_id;
		size_t card;
	} * node;
	size_t node_count, node_capacity;
	uint64_t generation; /* The topology generation of `node`. */
	/* One for each KFD context and node on which it has memory or a queue. */
	struct rocm_use {
		int host_pid; /* In the initial pid namespace. */
		int pid; /* In /proc; 0 if it has none there. Left to rocm_find_pids(). */
		uint32_t pasid; /* That of its DRM clients; 0 on newer kernels. */
		size_t card;
		double vram_mib; /* Requested size, wherever it is placed. NAN if unknown. */
		double compute_units; /* NAN if unknown. */
	} * use;
	size_t count, capacity;
};

/* Only fills `node`. */
void rocm_find_nodes(struct rocm *rocm, struct host *host, const struct gpu_list *gpus);
void rocm_update(struct rocm *rocm, struct host *host, const struct gpu_list *gpus);
void rocm_clear(struct rocm *rocm);

/* Whether cu_occupancy may be read without holding GFXOFF off. */
bool rocm_occupancy_is_always_safe(const struct gpu *gpu);
