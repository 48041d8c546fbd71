/* GPU memory for the decoders' tests: every VMID has these bytes at FLAT_BASE, and nothing else. */
#pragma once
#include "decode/shaders/map.h"
#include "support/chips.h"

#define FLAT_BASE UINT64_C(0x7f1200000000)

static uint8_t flat[1 << 16];

static inline size_t flat_read(void *context, unsigned vmid, uint64_t address, void *out, size_t size,
			       struct error *err)
{
	uint64_t offset = address - FLAT_BASE;
	size_t got = offset < sizeof(flat) ? MIN(size, sizeof(flat) - offset) : 0;

	(void)context, (void)vmid;
	if (got)
		memcpy(out, flat + offset, got);
	if (got < size)
		error_format(err, -EFAULT, "not mapped");
	return got;
}

static const struct vm_reader flat_memory = { flat_read, NULL };

static inline void flat_put(size_t offset, uint64_t value, size_t bytes)
{
	memcpy(flat + offset, &value, bytes);
}
