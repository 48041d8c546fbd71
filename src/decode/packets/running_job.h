/* Finding a ring's jobs by their fences; private to this folder. */
#pragma once
#include "decode/packets/ring.h"

/* ring_walk(), with the buffers from `memory`. */
void jobs_walk(const struct ring_capture *ring, const struct asic *asic, enum ring_extent extent,
	       const struct vm_reader *memory, const struct packet_visitor *visitor, struct ring_position *position);
