/* ROCm's user queues, from the text of debugfs kfd/mqds and kfd/hqds (kfd_debugfs.c). */
#pragma once
#include "decode/waves/wave.h"

#define KFD_QUEUES_MAX 4096

struct kfd_queue {
	int pid;
	uint64_t gpu_id;
	bool compute; /* Otherwise a DMA queue, which has none of the fields after `name`. */
	int64_t id; /* The text has neither this nor the name. */
	char name[32];

	bool described; /* Its MQD is complete. */
	bool aql;
	uint64_t descriptor; /* The MQD's own address. */
	uint64_t base, bytes;
	uint64_t read_index_at, write_index_at;

	/* All UNKNOWN while it is not on the hardware. */
	int64_t vmid, pipe, slot;
	unsigned xcc;
};

/* A zeroed one is empty. */
struct kfd_queues {
	struct kfd_queue *queue; /* Each process's are together, the newest first. */
	size_t count, capacity;
};

/* The descriptors are read as those of generation `gfx_major`. Malformed lines are skipped. */
void kfd_parse_mqds(const char *text, int gfx_major, struct kfd_queues *queues);
/* Sets where on the hardware each of them is. */
void kfd_parse_hqds(const char *text, struct kfd_queues *queues);
void kfd_queues_clear(struct kfd_queues *queues);
