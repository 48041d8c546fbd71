/* The buffers and images that a waiting wave has asked memory for, from the descriptors in its SGPRs. */
#pragma once
#include "base/json.h"
#include "decode/waves/state.h"

#define WAVE_DESCRIPTORS_MAX 4
#define DESCRIPTOR_TEXT_MAX 128

struct descriptor {
	const struct code_line *user; /* The instruction that names it. */
	unsigned first_sgpr, sgpr_count;
	enum { DESCRIPTOR_NULL, DESCRIPTOR_INVALID, DESCRIPTOR_BUFFER, DESCRIPTOR_IMAGE } kind;
	uint64_t address;
	uint32_t stride, records; /* Of a buffer. */
	uint32_t width, height; /* Of an image. */
	const char *image_type; /* "2D array" */
};

/* Those of the accesses just before the PC, latest first. None unless the wave waits for memory, its SGPRs were read
 * and `code`, which may be NULL, is disassembled. One that the shader has overwritten since is left out. */
size_t wave_descriptors(const struct wave_model *model, const struct wave *wave, const struct code_listing *code,
			struct descriptor out[WAVE_DESCRIPTORS_MAX]);

/* "s[8:11] is a buffer of 4096 bytes at 3@0x800100004000". Returns `out`. */
char *descriptor_text(char out[DESCRIPTOR_TEXT_MAX], const struct descriptor *descriptor, int64_t vmid);
struct json_object *descriptor_to_json(const struct descriptor *descriptor);
