/* The kernels that an AQL queue dispatches. */
#pragma once
#include "decode/queues/queue.h"
#include "decode/shaders/map.h"

#define AQL_WAITING_MAX 256
#define AQL_TAKEN_MAX 16

/* The queue has a VMID and a position. Adds the kernels of the pending packets, and of the last few before them: a
 * packet leaves the queue when its kernel is launched, not when it ends. *head is the start of the kernel at the read
 * index, or else of the nearest; UNKNOWN if there is none. On failure the message lacks the queue's name, and what was
 * found before stays. */
int aql_add_queue(struct shader_map *map, const struct asic *asic, const struct user_queue *queue,
		  const struct vm_reader *memory, int64_t *head, struct error *err);

struct aql_dispatch {
	int64_t index; /* UNKNOWN if the slot holds no dispatch. */
	int64_t groups[3];
};

/* The same for the packet in the slot that a wave names, whose launch becomes exact. */
struct aql_dispatch aql_add_slot(struct shader_map *map, const struct asic *asic, const struct user_queue *queue,
				 const struct vm_reader *memory, uint64_t slot);
