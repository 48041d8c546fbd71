/* Shows the simulated machine to an unmodified program, under the C library: see docs/simulator.md. */
#pragma once
/* Both the plain and the 64-bit names are defined here, so the headers must not rename or wrap them. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>

#include "sim/sim.h"

#define EXPORT __attribute__((visibility("default")))
/* On a 64-bit machine, the only kind that this supports, NAME64 is NAME. */
#define ALIAS(name, other) __asm__(".globl " #other "\n.set " #other ", " #name)
_Static_assert(sizeof(off_t) == 8, "the preload needs a 64-bit machine");

/* The C library's own function. */
#define REAL(name) \
	({ \
		static __typeof__(name) *_Atomic real; \
		if (!real) \
			real = (__typeof__(name) *)dlsym(RTLD_NEXT, #name); \
		(__typeof__(name) *)real; \
	})

/* NULL in a process that was not asked to be simulated. */
extern struct host *machine;

bool is_simulated(const char *path);
/* Counts a call that read registers, and takes as long as it is supposed to. */
void note_register_read(const char *way, uint32_t first, uint32_t count);

/* From the host's way of failing to the C library's. */
static inline ssize_t to_errno(ssize_t result)
{
	if (result < 0)
		errno = (int)-result;
	return result < 0 ? -1 : result;
}
