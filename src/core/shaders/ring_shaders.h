/* The shaders of the jobs on a live card's graphics and compute rings. */
#pragma once
#include "core/device/registers.h"
#include "decode/shaders/launches.h"

struct fence_list {
	struct fence_ring ring[FENCE_RINGS_MAX];
	size_t count; /* 0 if the kernel does not tell. */
};

void fence_list_read(const struct gpu *gpu, struct fence_list *list);

/* Fails unless the card has a ring that `name` chooses, as for rings_capture(), and that runs shaders. */
int shader_jobs_check_ring(const struct gpu *gpu, const char *name, struct error *err);

/* Adds the shaders of the rings that `name` chooses; with NULL, of all that have work. `before`, which may be NULL, is
 * from when the waves were read, and tells which launches are late. The fault begins with its ring's name. */
struct launch_survey shader_jobs_read(const struct gpu *gpu, struct registers *registers, const char *name,
				      const struct fence_list *before, struct shader_map *map);
