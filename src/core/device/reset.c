/* A reset has three signs. A context is told of every kind, but is not safe on every kernel. amdgpu's counter has only
 * those that lost video memory. A devcoredump follows a job's timeout, unless the card still has an earlier one. */
#include "core/device/reset.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <radeon_drm.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/device/driver.h"
#include "core/hang/dumps.h"
#include "metric/hold_times.h"

/* "Add context ioctl stable pstate interface", in amdgpu_drv.c. */
#define DRIVER_MINOR_STABLE_PSTATE 45

enum { SIGN_CONTEXT = 1 << 0, SIGN_COUNTER = 1 << 1, SIGN_DUMP = 1 << 2 };

/* The releases whose source is known to have "drm/amdgpu: Fix context pstate override handling". */
static bool kernel_has_pstate_fix(struct host *host)
{
	char release[96] = "", *at = release;
	long part[3] = { 0 };

	/* Only a driver built outside the kernel, as by DKMS, has a version. The kernel's says nothing of it. */
	if (host_exists(host, "/sys/module/amdgpu", "version"))
		return false;
	host_kernel_release(host, release, sizeof(release));
	for (size_t i = 0; i < 3 && (i == 0 || *at++ == '.'); i++)
		part[i] = strtol(at, &at, 10);
	return part[0] > 7 || (part[0] == 7 && part[1] >= 3) || (part[0] == 6 && part[1] == 12 && part[2] >= 122);
}

/* Before that fix, freeing any context puts back the profile_* performance level of the time when it was made, even if
 * its process is killed. No query shows the fix, so this goes by the release, and a backport only costs a sign. */
static bool context_is_safe(const struct gpu *gpu, int node)
{
	int minor = gpu->driver == DRIVER_AMDGPU ? driver_minor_version(gpu, node) : -ENOTSUP;

	return minor >= 0 && (minor < DRIVER_MINOR_STABLE_PSTATE || kernel_has_pstate_fix(gpu->host));
}

/* 1 if there was a reset since the last call, or 0; negative if no context was watching. One ends with its node. */
static int ask_context(struct reset_detector *detector, const struct gpu *gpu, int node)
{
	union drm_amdgpu_ctx call = { .in = { .op = AMDGPU_CTX_OP_QUERY_STATE, .ctx_id = detector->context } };

	if (detector->context_use == CONTEXT_UNDECIDED)
		detector->context_use = context_is_safe(gpu, node) ? CONTEXT_SAFE : CONTEXT_UNSAFE;
	if (detector->context_use == CONTEXT_UNSAFE)
		return -ENOTSUP;
	if (detector->context && HOST_CALL(gpu->host, ioctl, node, DRM_IOCTL_AMDGPU_CTX, &call) == 0)
		return call.out.state.reset_status != AMDGPU_CTX_NO_RESET;
	call = (union drm_amdgpu_ctx){ .in.op = AMDGPU_CTX_OP_ALLOC_CTX };
	detector->context = HOST_CALL(gpu->host, ioctl, node, DRM_IOCTL_AMDGPU_CTX, &call) ? 0 : call.out.alloc.ctx_id;
	return -ENOENT;
}

/* How far it rose, or a negative errno. */
static int64_t ask_counter(struct reset_detector *detector, const struct gpu *gpu, int node)
{
	struct drm_amdgpu_info request = { .query = AMDGPU_INFO_VRAM_LOST_COUNTER };
	uint32_t before = detector->counter, counter = 0;
	int ret = gpu->driver == DRIVER_RADEON ? driver_query_radeon(gpu, node, RADEON_INFO_GPU_RESET_COUNTER, &counter)
					       : driver_query(gpu, node, &request, &counter, sizeof(counter));

	if (ret < 0)
		return ret;
	detector->counter = counter;
	return detector->started && counter > before ? counter - before : 0;
}

static bool has_new_dump(struct reset_detector *detector, const struct gpu *gpu)
{
	uint64_t before = detector->dump;

	detector->dump = dump_find(gpu) ?: before;
	return detector->started && detector->dump != before;
}

bool reset_signs_add(struct reset_signs *signs, unsigned bits, int64_t at_ns)
{
	bool another = !signs->seen || bits & signs->seen || at_ns - signs->last_ns > SAME_RESET_NS;

	*signs = (struct reset_signs){ another ? bits : signs->seen | bits, MAX(signs->last_ns, at_ns) };
	return another;
}

int reset_check(struct reset_detector *detector, const struct gpu *gpu, int node, struct reset_news *news)
{
	int64_t counted = node < 0 ? node : ask_counter(detector, gpu, node);

	*news = (struct reset_news){ 0 };
	if (counted < 0)
		return (int)counted;

	int told = ask_context(detector, gpu, node);
	unsigned signs = (told > 0 ? SIGN_CONTEXT : 0u) | (counted ? SIGN_COUNTER : 0u) |
			 (has_new_dump(detector, gpu) ? SIGN_DUMP : 0u);
	bool another = signs && reset_signs_add(&detector->signs, signs, host_now(gpu->host));

	detector->started = true;
	news->begun = told >= 0 ? (unsigned)told : another + (unsigned)MAX(counted - 1, 0);
	news->counted = counted;
	news->vram_lost = counted && gpu->driver == DRIVER_AMDGPU;
	return 0;
}

bool reset_may_go_unseen(const struct reset_detector *detector, const struct gpu *gpu)
{
	return detector->context_use == CONTEXT_UNSAFE && dump_find(gpu);
}
