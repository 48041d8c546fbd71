/* The kernels that an AQL queue dispatches. */
#pragma once
#include "decode/shaders/kfd_queues.h"
#include "decode/shaders/map.h"

#define AQL_WAITING_MAX 256
#define AQL_TAKEN_MAX 16

/* Adds the kernels of the pending packets, and of the last few before them: a packet leaves the queue when its kernel
 * is launched, not when it ends. *head is the start of the kernel at the read index, or else of the nearest; UNKNOWN if
 * there is none. On failure the message lacks the queue's name, and what was found before stays. */
int aql_add_queue(struct shader_map *map, const struct asic *asic, const struct kfd_queue *queue,
		  const struct vm_reader *memory, int64_t *head, struct error *err);
