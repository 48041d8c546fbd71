/* The shaders that PM4's draws and dispatches start, from the registers that the packets before them set. */
#pragma once
#include "decode/queues/queue.h"
#include "decode/shaders/map.h"
#include "decode/vm/span.h"

#define LAUNCH_FAULT_MAX 320

struct launch_survey {
	size_t launches;
	char fault[LAUNCH_FAULT_MAX]; /* The first thing that could not be decoded, with its place; else empty. */
};

/* The ring's unfinished jobs. `late` is for struct launch. The ring has its buffers; `memory` is only for registers
 * that they load, and may be NULL. The sizes stay unknown until they are measured. */
struct launch_survey launches_in_ring(struct shader_map *map, const struct asic *asic, const struct ring_capture *ring,
				      bool late, const struct vm_reader *memory);
/* A buffer of PM4 packets. */
struct launch_survey launches_in_buffer(struct shader_map *map, const struct asic *asic, struct vm_span buffer,
					const struct vm_reader *memory);
/* The unfinished packets of a PM4 queue whose position is read. */
struct launch_survey launches_in_queue(struct shader_map *map, const struct asic *asic, const struct user_queue *queue,
				       const struct vm_reader *memory);
