#include "core/shaders/ring_shaders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/memory/gpu_memory.h"
#include "core/rings/rings.h"

void fence_list_read(const struct gpu *gpu, struct fence_list *list)
{
	char dir[HOST_PATH_MAX], *text = memory_new(FENCE_TEXT_MAX, 1);

	list->count = 0;
	if (!driver_find_debugfs(gpu, dir, NULL) &&
	    host_read_text(gpu->host, dir, "amdgpu_fence_info", text, FENCE_TEXT_MAX) >= 0)
		list->count = fences_parse(text, list->ring, ARRAY_SIZE(list->ring));
	free(text);
}

struct ring_search {
	const char *wanted;
	bool found, usable;
	char others[512];
};

static bool check_ring_file(void *context, const char *file)
{
	struct ring_search *search = context;
	const char *ring = text_after(file, "amdgpu_ring_");

	if (ring && ring_runs_shaders(ring))
		text_append(search->others, sizeof(search->others), " %s", ring);
	if (ring && *search->wanted && text_after(ring, search->wanted)) {
		search->found = true;
		search->usable |= ring_runs_shaders(ring);
	}
	return true;
}

int shader_jobs_check_ring(const struct gpu *gpu, const char *name, struct error *err)
{
	struct ring_search search = { .wanted = name };
	char dir[HOST_PATH_MAX];
	int ret = driver_find_debugfs(gpu, dir, err);

	if (ret)
		return ret;
	HOST_CALL(gpu->host, list, dir, check_ring_file, &search);
	if (!search.found)
		return error_set(
			err, -ENOENT,
			"%s: there is no ring %s: give uq, none, VMID@ADDR.SIZE or one of%s; for a file, use --from",
			gpu->id, name, search.others);
	return search.usable ? 0
			     : error_set(err, -EINVAL, "%s: ring %s runs no shaders: give one of%s", gpu->id, name,
					 search.others);
}

static bool is_late(const struct ring_capture *ring, const struct fence_list *before)
{
	for (size_t i = 0; before && ring->has_fences && i < before->count; i++)
		if (!strcmp(before->ring[i].name, ring->fences.name) &&
		    before->ring[i].signaled != ring->fences.signaled)
			return true;
	return before && ring->moved;
}

static void read_named(const struct gpu *gpu, struct registers *registers, const char *name,
		       const struct fence_list *before, struct shader_map *map, struct launch_survey *total)
{
	struct ring_list list;
	struct error err;

	if (rings_capture(gpu, registers, &(struct ring_request){ .name = name }, &list, &err) < 0 && !*total->fault)
		text_copy(total->fault, sizeof(total->fault), err.text);

	struct gpu_memory *memory = gpu_memory_new(gpu, registers);
	struct vm_reader reader = gpu_memory_reader(memory);

	for (size_t i = 0; i < list.count; i++) {
		const struct ring_capture *ring = &list.ring[i];
		struct launch_survey survey = launches_in_ring(map, &gpu->asic, ring, is_late(ring, before), &reader);

		total->launches += survey.launches;
		if (!*total->fault && (*ring->problem || *survey.fault))
			text_format(total->fault, sizeof(total->fault), "%s: %s", ring->fences.name,
				    *ring->problem ? ring->problem : survey.fault);
	}
	gpu_memory_free(memory);
	ring_list_clear(&list);
}

struct launch_survey shader_jobs_read(const struct gpu *gpu, struct registers *registers, const char *name,
				      const struct fence_list *before, struct shader_map *map)
{
	struct launch_survey total = { 0 };
	struct fence_list now;

	if (name) {
		read_named(gpu, registers, name, before, map, &total);
		return total;
	}
	fence_list_read(gpu, &now);
	for (size_t i = 0; i < now.count; i++)
		if (ring_runs_shaders(now.ring[i].name) && fence_ring_pending(&now.ring[i]))
			read_named(gpu, registers, now.ring[i].name, before, map, &total);
	if (!now.count) {
		read_named(gpu, registers, "gfx", before, map, &total);
		read_named(gpu, registers, "comp", before, map, &total);
	}
	return total;
}
