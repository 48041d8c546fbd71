/* A decoder's access to GPU virtual memory, whether that is a live card or a test's array. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define VMID_COUNT 16
#define VM_PAGE_BYTES 4096

/* Packets and pointers carry the upper half of the 48-bit address space sign-extended. */
static inline uint64_t vm_address(uint64_t pointer)
{
	return pointer & ((UINT64_C(1) << 48) - 1);
}

/* The same where addresses may be `wide`, as asic_has_wide_addresses() says: those have 57 bits. */
static inline uint64_t vm_address_in(bool wide, uint64_t pointer)
{
	return wide ? pointer & ((UINT64_C(1) << 57) - 1) : vm_address(pointer);
}

struct vm_reader {
	/* Returns how many bytes from `address` on were read. If that is less than `size`, `err` says why. */
	size_t (*read)(void *context, unsigned vmid, uint64_t address, void *buffer, size_t size, struct error *err);
	void *context;
};

static inline size_t vm_read(const struct vm_reader *reader, unsigned vmid, uint64_t address, void *buffer, size_t size,
			     struct error *err)
{
	return reader->read(reader->context, vmid, address, buffer, size, err);
}
