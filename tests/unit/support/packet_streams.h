/* Packets as the kernel's ring_emit functions write them, and a GPU memory of a few buffers. */
#pragma once
#include "decode/packets/walk.h"
#include "support/chips.h"

#define PACKET3(opcode, count) (3U << 30 | (count) << 16 | (opcode) << 8)
#define NOP PACKET3(0x10, 0x3fff)
#define CHAIN (1U << 20)
#define CALL(address, control) PACKET3(0x3f, 2), (uint32_t)(address), (uint32_t)((uint64_t)(address) >> 32), control
#define DISPATCH(x) PACKET3(0x15, 3), x, 1, 1, 1
#define RELEASE(select, address, value) PACKET3(0x49, 6), 0x514, select, address, 0, value, 0, 0
#define FENCE(value) RELEASE(0x22000000, 0x400040, value)
#define WORDS(...) (const uint32_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint32_t[]){ __VA_ARGS__ }))

static struct stored {
	unsigned vmid;
	uint64_t address;
	uint32_t words[64];
	size_t count;
} stored[8];
static size_t stored_count;

static inline void store(unsigned vmid, uint64_t address, const uint32_t *words, size_t count)
{
	stored[stored_count] = (struct stored){ vmid, address, .count = count };
	memcpy(stored[stored_count++].words, words, 4 * count);
}

static inline size_t read_stored(void *context, unsigned vmid, uint64_t address, void *out, size_t size,
				 struct error *err)
{
	(void)context;
	error_format(err, -EFAULT, "not mapped");
	for (struct stored *buffer = stored; buffer < stored + stored_count; buffer++) {
		if (buffer->vmid == vmid && buffer->address == address) {
			memcpy(out, buffer->words, MIN(size, 4 * buffer->count));
			return MIN(size, 4 * buffer->count);
		}
	}
	return 0;
}

static const struct vm_reader stored_memory = { read_stored, NULL };
