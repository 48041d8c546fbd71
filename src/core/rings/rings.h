/* A live card's rings, from debugfs. Needs root. Nothing is written or halted. */
#pragma once
#include "base/number.h"
#include "core/device/registers.h"
#include "decode/packets/ring.h"

#define RINGS_BUFFER_BYTES_MAX ((size_t)16 << 20) /* For all rings together. */
#define RING_WATCH_NS (250 * MILLISECOND) /* Many frames, but barely noticeable. */

struct ring_list {
	struct ring_capture *ring;
	size_t count;
	struct error why_no_fences; /* Its code is 0 if amdgpu_fence_info could be read. */
};

struct ring_request {
	/* NULL for all; then only the fences of an idle video ring are read. Without an exact match it is a prefix:
	 * "gfx" also finds gfx_0.0.0. */
	const char *name;
	/* If a ring has a job, read its fence again after this long, for `stood_ns`. May be 0. */
	int64_t watch_ns;
};

/* The card must be awake, as it is once `registers` is open. A ring that cannot be read has its `problem` set, and the
 * call fails only if none can be read. `list` is empty after a failure. */
int rings_capture(const struct gpu *gpu, struct registers *registers, const struct ring_request *request,
		  struct ring_list *list, struct error *err);
void ring_list_clear(struct ring_list *list);

/* Whether `name` is a graphics or compute ring. */
bool ring_runs_shaders(const char *name);
