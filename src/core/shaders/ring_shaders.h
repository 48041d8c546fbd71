/* The shaders of the jobs on a live card's graphics and compute rings. */
#pragma once
#include "core/device/registers.h"
#include "decode/shaders/launches.h"

struct fence_list {
	struct fence_ring ring[FENCE_RINGS_MAX];
	size_t count; /* 0 if the fences cannot be read. */
};

void fence_list_read(const struct gpu *gpu, struct fence_list *list);

/* Fails unless `name` matches a ring that runs shaders. Names match as in rings_capture(). */
int shader_jobs_check_ring(const struct gpu *gpu, const char *name, struct error *err);

/* Adds the shaders of the rings that match `name`, or with NULL, of all busy rings. `before` (may be NULL) has the
 * fences from when the waves were read, to detect later launches. The fault text starts with the ring's name. */
struct launch_survey shader_jobs_read(const struct gpu *gpu, struct registers *registers, const char *name,
				      const struct fence_list *before, struct shader_map *map);
