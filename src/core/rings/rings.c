#include "core/rings/rings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/memory/gpu_memory.h"

#define FENCE_FILE "amdgpu_fence_info"
#define RING_FILE_PREFIX "amdgpu_ring_"

struct capture {
	const struct gpu *gpu;
	struct registers *registers;
	struct ring_list *list;
	size_t capacity;
	char dir[HOST_PATH_MAX];
	char *file; /* Read buffer, sized for the largest file. */
	size_t budget;
	bool named;
};

static bool add_ring(void *context, const char *file)
{
	struct capture *capture = context;
	struct ring_list *list = capture->list;
	const char *name = text_after(file, RING_FILE_PREFIX);

	if (name && strcmp(name, "cper") != 0) { /* That one holds records of RAS errors. */
		struct fence_ring *fences = &ARRAY_APPEND(list->ring, list->count, capture->capacity)->fences;

		text_clean(fences->name, sizeof(fences->name), name);
	}
	return list->count < FENCE_RINGS_MAX;
}

/* Graphics first, since that is where most hangs are. */
static int compare_rings(const void *left, const void *right)
{
	const char *a = ((const struct ring_capture *)left)->fences.name,
		   *b = ((const struct ring_capture *)right)->fences.name;

	return !text_after(a, "gfx") - !text_after(b, "gfx") ?: strverscmp(a, b);
}

static int keep_named(const struct gpu *gpu, struct ring_list *list, const char *name, struct error *err)
{
	char names[sizeof(err->text)] = "";
	bool exact = false;
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++) {
		exact |= !strcmp(list->ring[i].fences.name, name);
		text_append(names, sizeof(names), " %s", list->ring[i].fences.name);
	}
	for (size_t i = 0; i < list->count; i++) {
		const char *rest = text_after(list->ring[i].fences.name, name);

		if (rest && !(exact && *rest))
			list->ring[kept++] = list->ring[i];
	}
	list->count = kept;
	return kept ? 0 : error_set(err, -ENOENT, "%s has no ring '%.64s': it has%s", gpu->id, name, names);
}

static int list_rings(struct capture *capture, const char *name, struct error *err)
{
	const struct gpu *gpu = capture->gpu;
	struct ring_list *list = capture->list;

	if (gpu->driver != DRIVER_AMDGPU)
		return error_set(err, -ENOTSUP, "%s: only the amdgpu driver shows its rings, and this card has radeon",
				 gpu->id);

	int ret = driver_find_debugfs(gpu, capture->dir, err);

	if (ret < 0)
		return ret;
	ret = HOST_CALL(gpu->host, list, capture->dir, add_ring, capture);
	if (ret < 0 || !list->count)
		return error_set(err, ret < 0 ? ret : -ENOENT, "%s: no " RING_FILE_PREFIX "* files in %s: %s", gpu->id,
				 capture->dir, ret < 0 ? strerror(-ret) : "the driver has not started the card");
	qsort(list->ring, list->count, sizeof(*list->ring), compare_rings);
	return name ? keep_named(gpu, list, name, err) : 0;
}

static bool read_fences(struct capture *capture, const char *name, struct fence_ring *out)
{
	struct fence_ring fences[FENCE_RINGS_MAX];
	ssize_t got = host_read_text(capture->gpu->host, capture->dir, FENCE_FILE, capture->file, FENCE_TEXT_MAX);

	if (got < 0) {
		driver_explain_refusal(capture->gpu, FENCE_FILE, (int)got, &capture->list->why_no_fences);
		return false;
	}
	for (size_t i = fences_parse(capture->file, fences, ARRAY_SIZE(fences)); i--;) {
		if (!strcmp(fences[i].name, name)) {
			*out = fences[i];
			return true;
		}
	}
	return false;
}

static int read_words(struct capture *capture, struct ring_capture *ring, struct error *err)
{
	struct host *host = capture->gpu->host;
	char name[64];
	int fd = driver_open_debugfs(
		capture->gpu, text_format(name, sizeof(name), RING_FILE_PREFIX "%s", ring->fences.name), O_RDONLY, err);
	size_t size = 0;
	ssize_t got;

	if (fd < 0)
		return fd;
	registers_hold_power(capture->registers); /* Without a doorbell, the write pointer comes from a register. */
	while ((got = HOST_CALL(host, pread, fd, capture->file + size, RING_FILE_MAX + 4 - size, size)) > 0)
		size += (size_t)got;
	HOST_CALL(host, close, fd);
	if (got < 0)
		return error_set(err, (int)got, "%s/%s: cannot read: %s", capture->dir, name, strerror((int)-got));
	if (!ring_parse(ring, capture->file, size))
		return error_set(err, -EBADMSG, "%s/%s: %s", capture->dir, name, ring->problem);
	return 0;
}

static bool is_stalled(const struct ring_capture *ring)
{
	return ring->has_fences && fence_ring_pending(&ring->fences) && !ring->moved;
}

/* The video engines, VPE and their scheduler are powered only while they have jobs, yet the driver reads their ring
 * pointers from registers (vcn_v4_0_unified_ring_get_rptr). */
static bool may_be_off(const struct ring_capture *ring)
{
	enum asic_packet_format format;

	return ring->has_fences && !fence_ring_pending(&ring->fences) && !ring_format(ring, &format) &&
	       !text_after(ring->fences.name, "mes");
}

/* Read a ring and its buffers together: on a working card, a job's buffers last only milliseconds. */
static int capture_ring(struct capture *capture, struct ring_capture *ring, struct error *err)
{
	ring->has_fences = read_fences(capture, ring->fences.name, &ring->fences);
	if (!capture->named && may_be_off(ring)) {
		text_copy(ring->problem, sizeof(ring->problem), "idle, maybe off: `ring NAME` reads it");
		return 0;
	}

	int ret = read_words(capture, ring, err);

	if (ret < 0) {
		text_copy(ring->problem, sizeof(ring->problem), err->text);
		return ret;
	}

	struct gpu_memory *memory = gpu_memory_new(capture->gpu, capture->registers);
	struct vm_reader reader = gpu_memory_reader(memory);
	struct fence_ring now;

	gpu_memory_choose_hub(memory, ring_hub(ring, capture->gpu->asic.chip));
	ring_save_buffers(ring, &capture->gpu->asic, &reader, &capture->budget);
	gpu_memory_free(memory);
	if (is_stalled(ring) && read_fences(capture, ring->fences.name, &now))
		ring->moved = now.signaled != ring->fences.signaled;
	return 0;
}

static void watch_fences(struct capture *capture, int64_t watch_ns)
{
	struct timebase *time = capture->gpu->host->time;
	int64_t deadline = timebase_now(time) + watch_ns;

	for (size_t i = 0; i < capture->list->count; i++) {
		struct ring_capture *ring = &capture->list->ring[i];
		struct fence_ring now;

		if (!is_stalled(ring))
			continue;
		timebase_sleep_until(time, deadline);
		if (read_fences(capture, ring->fences.name, &now) && now.signaled == ring->fences.signaled)
			ring->stood_ns = watch_ns;
	}
}

int rings_capture(const struct gpu *gpu, struct registers *registers, const struct ring_request *request,
		  struct ring_list *list, struct error *err)
{
	struct capture capture = { gpu, registers, list, .budget = RINGS_BUFFER_BYTES_MAX, .named = request->name };
	struct error last = { 0 };
	size_t readable = 0;

	*list = (struct ring_list){ 0 };

	int ret = list_rings(&capture, request->name, err);

	capture.file = memory_new(RING_FILE_MAX + 4, 1);
	for (size_t i = 0; i < list->count && ret >= 0; i++)
		readable += capture_ring(&capture, &list->ring[i], &last) >= 0;
	if (ret >= 0 && !readable)
		ret = error_set(err, last.code, "%s", last.text);
	if (ret < 0)
		ring_list_clear(list);
	else if (request->watch_ns)
		watch_fences(&capture, request->watch_ns);
	free(capture.file);
	return ret;
}

void ring_list_clear(struct ring_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		ring_clear(&list->ring[i]);
	free(list->ring);
	*list = (struct ring_list){ 0 };
}

bool ring_runs_shaders(const char *name)
{
	return text_after(name, "gfx") || text_after(name, "comp");
}
