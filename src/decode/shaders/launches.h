/* The shaders that PM4's draws and dispatches start, from the registers that the packets before them set. */
#pragma once
#include "decode/shaders/map.h"

#define LAUNCH_FAULT_MAX 320

struct launch_survey {
	size_t launches;
	char fault[LAUNCH_FAULT_MAX]; /* The first thing that could not be decoded, with its place; else empty. */
};

/* The ring's unfinished jobs. `late` is for struct launch. Needs no GPU. The sizes stay unknown until they are
 * measured. */
struct launch_survey launches_in_ring(struct shader_map *map, const struct asic *asic, const struct ring_capture *ring,
				      bool late);

/* A buffer of PM4 packets, as umr names it: VMID@ADDR.SIZE */
struct command_buffer {
	unsigned vmid;
	uint64_t address;
	uint32_t bytes;
};

int command_buffer_parse(const char *text, struct command_buffer *out, struct error *err);
struct launch_survey launches_in_buffer(struct shader_map *map, const struct asic *asic, struct command_buffer buffer,
					const struct vm_reader *memory);
