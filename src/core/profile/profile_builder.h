/* Enters samples in a profile: whose memory each wave's PC is in, which instruction is there, and which shader. */
#pragma once
#include "core/waves/wave_probe.h"
#include "decode/profile/profile.h"
#include "decode/shaders/code_object.h"

struct profile_builder;

struct wave_sample {
	struct wave wave;
	double weight;
};

/* Loads the disassembler, which takes a while. Both arguments must outlive the result. */
struct profile_builder *profile_builder_new(struct wave_probe *probe, struct profile *profile);
/* One burst, just after it was read. `group` is for hits_add(). */
void profile_builder_add(struct profile_builder *profile_builder, const struct wave_sample *samples, size_t count,
			 unsigned group);
/* Reads the rings and queues for their shaders, if new code has been seen since the last time. */
void profile_builder_read_packets(struct profile_builder *profile_builder);
/* Finds the shaders and symbols, ranks the profile, and frees the ledger. `objects` may be NULL. */
void profile_builder_close(struct profile_builder *profile_builder, const struct code_objects *objects);
