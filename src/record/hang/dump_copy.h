/* Copies the kernel's devcoredump into a capture's directory. Linux 6.12 regenerates the whole dump for each page that
 * is read, so a large one can take minutes. */
#pragma once
#include "core/device/gpu.h"

/* Zeroed, it is idle. */
struct dump_copy {
	char *path; /* NULL unless a copy is under way. */
	int from, to;
	uint64_t bytes;
};

/* `number` is from dump_find(). */
int dump_copy_begin(struct dump_copy *copy, const struct gpu *gpu, uint64_t number, const char *dir, struct error *err);
/* Copies until the end, a failure or the deadline; only the last leaves it under way. */
int dump_copy_continue(struct dump_copy *copy, const struct gpu *gpu, int64_t deadline_ns, struct error *err);
void dump_copy_end(struct dump_copy *copy, const struct gpu *gpu);
