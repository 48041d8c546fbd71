/* How long the kernel lets a job run before it resets the ring: amdgpu.lockup_timeout. */
#pragma once
#include "base/host.h"
#include "base/number.h"

/* Linux 7.3's default. Older kernels wait longer, but no file says which default a kernel has. */
#define JOB_TIMEOUT_ASSUMED_NS (2 * SECOND)

/* In the parameter's order. */
enum ring_kind { RING_KIND_GFX, RING_KIND_COMPUTE, RING_KIND_DMA, RING_KIND_VIDEO, RING_KINDS };

enum ring_kind ring_kind_of(const char *ring);

/* The shortest that each can be; NEVER for no limit. */
struct job_timeouts {
	int64_t ns[RING_KINDS];
};

struct job_timeouts job_timeouts_parse(const char *parameter);
struct job_timeouts job_timeouts_read(struct host *host);
int64_t job_timeouts_shortest(const struct job_timeouts *timeouts);
