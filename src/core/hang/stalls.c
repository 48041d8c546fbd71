#include "core/hang/stalls.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/rings/rings.h"

#define FENCE_FILE "amdgpu_fence_info"
/* After a long wait between reads, a new job is more likely young than old. */
#define UNSEEN_AGE_MAX_NS (500 * MILLISECOND)

/* The driver's own queues have no jobs and no timeout. */
static bool has_jobs(const char *name)
{
	return !text_after(name, "kiq") && !text_after(name, "mes") && !text_after(name, "umsch");
}

static void see_ring(struct stalls *stalls, struct ring_stall *stall, const struct fence_ring *now, int64_t now_ns)
{
	bool same_ring = !strcmp(stall->fences.name, now->name);
	bool moved = same_ring && stall->fences.signaled != now->signaled;

	if (moved && ring_runs_shaders(now->name))
		stalls->progress_ns = now_ns;
	if (!fence_ring_pending(now) || !has_jobs(now->name))
		stall->since_ns = NEVER;
	else if (!same_ring || moved || stall->since_ns == NEVER)
		stall->since_ns = stalls->read_ns ? MAX(stalls->read_ns, now_ns - UNSEEN_AGE_MAX_NS) : now_ns;
	stall->fences = *now;
}

/* Opens the file again, to distinguish lockdown from permissions in the error. */
static int explain(const struct gpu *gpu, int cause, struct error *err)
{
	int fd = driver_open_debugfs(gpu, FENCE_FILE, O_RDONLY, err);

	if (fd < 0)
		return fd;
	HOST_CALL(gpu->host, close, fd);
	return error_set(err, cause, "%s: cannot read " FENCE_FILE ": %s", gpu->id, strerror(-cause));
}

int stalls_read(struct stalls *stalls, const struct gpu *gpu, struct error *err)
{
	struct fence_ring rings[FENCE_RINGS_MAX];

	if (gpu->driver != DRIVER_AMDGPU)
		return error_set(err, -ENOTSUP, "%s: only the amdgpu driver shows its fences", gpu->id);

	int ret = *stalls->dir ? 0 : driver_find_debugfs(gpu, stalls->dir, err);
	ssize_t got = ret < 0 ? ret : host_read_text(gpu->host, stalls->dir, FENCE_FILE, stalls->text, FENCE_TEXT_MAX);

	if (got < 0) {
		*stalls->dir = '\0';
		return ret < 0 ? ret : explain(gpu, (int)got, err);
	}
	stalls->count = fences_parse(stalls->text, rings, ARRAY_SIZE(rings));
	for (size_t i = 0; i < stalls->count; i++)
		see_ring(stalls, &stalls->ring[i], &rings[i], host_now(gpu->host));
	stalls->read_ns = host_now(gpu->host);
	return 0;
}

void stalls_forget(struct stalls *stalls)
{
	memset(stalls->ring, 0, sizeof(stalls->ring));
	stalls->count = 0;
}

int64_t stalls_since(const struct stalls *stalls)
{
	int64_t since_ns = NEVER;

	for (size_t i = 0; i < stalls->count; i++)
		since_ns = MIN(since_ns, stalls->ring[i].since_ns);
	return since_ns;
}

bool stalls_has_job(const struct stalls *stalls, const char *ring, uint32_t fence)
{
	for (const struct ring_stall *stall = stalls->ring; stall < stalls->ring + stalls->count; stall++)
		if (!strcmp(stall->fences.name, ring))
			return stall->since_ns != NEVER && stall->fences.signaled + 1 == fence;
	return false;
}
