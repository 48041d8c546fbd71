/* Adds samples to a profile, resolving each PC to an address space, an instruction and a shader. */
#pragma once
#include "core/waves/wave_probe.h"
#include "decode/profile/profile.h"
#include "decode/shaders/code_object.h"

struct profile_builder;

struct wave_sample {
	struct wave wave;
	double weight;
};

/* Loads the disassembler, which is slow. Both arguments must outlive the result. */
struct profile_builder *profile_builder_new(struct wave_probe *probe, struct profile *profile);
/* One burst, just after it was read. `group` is for hits_add(). */
void profile_builder_add(struct profile_builder *builder, const struct wave_sample *samples, size_t count,
			 unsigned group);
/* Reads the rings and queues for their shaders, if new code has been seen since the last time. */
void profile_builder_read_packets(struct profile_builder *builder);
/* Resolves shaders and symbols, ranks the profile, and frees the builder. `objects` may be NULL. */
void profile_builder_close(struct profile_builder *builder, const struct code_objects *objects);
