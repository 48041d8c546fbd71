/* The text of debugfs amdgpu_fence_info (amdgpu_fence.c): how many jobs each ring was given, and has finished. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#define FENCE_RINGS_MAX 160 /* Above the kernel's AMDGPU_MAX_RINGS. */
#define FENCE_TEXT_MAX 65536 /* Holds the file of a card with that many. */

struct fence_ring {
	char name[32]; /* As in debugfs amdgpu_ring_NAME. Printable ASCII. */
	uint32_t signaled, emitted; /* Both wrap. */
};

/* Fills up to `capacity` rings and returns how many. A ring that lacks either number is left out. */
size_t fences_parse(const char *text, struct fence_ring *rings, size_t capacity);

/* Jobs submitted and not finished. The two numbers are not read atomically, so `signaled` can be ahead. */
static inline uint32_t fence_ring_pending(const struct fence_ring *ring)
{
	uint32_t pending = ring->emitted - ring->signaled;

	return pending > INT32_MAX ? 0 : pending;
}
