/* Resets. amdgpu's only public counter is of those that lost video memory. Every other kind, a single ring's included,
 * shows only to a context, which is a note in the driver that touches no hardware (amdgpu_ctx.c). */
#include <amdgpu_drm.h>
#include <errno.h>
#include <radeon_drm.h>

#include "base/memory.h"
#include "core/device/driver.h"
#include "core/sensors/sources.h"

struct resets {
	uint64_t reading; /* The one that `error` and `news` are of. */
	int error;
	const char *news; /* As SENSORS_RESET has it; NULL if there was no reset. */
	uint64_t total;

	bool counter_known;
	uint32_t counter, context;
};

static int read_counter(struct sensors *sensors, uint32_t *counter)
{
	struct drm_amdgpu_info request = { .query = AMDGPU_INFO_VRAM_LOST_COUNTER };
	int node = sensors_node(sensors);

	if (node < 0)
		return node;
	return sensors->gpu->driver == DRIVER_RADEON
		       ? driver_query_radeon(sensors->gpu, node, RADEON_INFO_GPU_RESET_COUNTER, counter)
		       : driver_query(sensors->gpu, node, &request, counter, sizeof(*counter));
}

/* 1 if there was a reset since the last call, or 0; negative if no context was watching. One ends with its node. */
static int ask_context(struct sensors *sensors)
{
	uint32_t *context = &sensors->resets->context;
	union drm_amdgpu_ctx call = { .in = { .op = AMDGPU_CTX_OP_QUERY_STATE, .ctx_id = *context } };
	int node = sensors->request->node;

	if (sensors->gpu->driver != DRIVER_AMDGPU)
		return -ENOTSUP;
	if (*context && HOST_CALL(sensors->host, ioctl, node, DRM_IOCTL_AMDGPU_CTX, &call) == 0)
		return call.out.state.reset_status != AMDGPU_CTX_NO_RESET;
	call = (union drm_amdgpu_ctx){ .in.op = AMDGPU_CTX_OP_ALLOC_CTX };
	*context = HOST_CALL(sensors->host, ioctl, node, DRM_IOCTL_AMDGPU_CTX, &call) ? 0 : call.out.alloc.ctx_id;
	return -ENOENT;
}

static void look_once(struct sensors *sensors)
{
	struct resets *resets = sensors->resets;
	uint32_t counter = 0;

	if (resets->reading == sensors->reading)
		return;
	resets->reading = sensors->reading;
	resets->news = NULL;
	resets->error = read_counter(sensors, &counter);
	if (resets->error)
		return;

	uint32_t counted = resets->counter_known && counter > resets->counter ? counter - resets->counter : 0;
	int seen = ask_context(sensors);

	/* A context learns of a reset as it begins, and the counter as it ends. */
	resets->total += seen < 0 ? counted : (uint32_t)seen;
	if (counted && sensors->gpu->driver == DRIVER_AMDGPU)
		resets->news = "the contents of video memory were lost";
	else if (counted || seen > 0)
		resets->news = "";
	resets->counter = counter;
	resets->counter_known = true;
}

static double read_rate(struct sensors *sensors, struct feed *feed)
{
	look_once(sensors);
	feed->error = sensors->resets->error;
	return feed->error ? NAN
			   : feed_rate(sensors, feed, sensors->resets->total, UINT64_MAX, host_now(sensors->host));
}

void resets_add(struct sensors *sensors)
{
	if (sensors->host->saved)
		return;
	sensors->resets = memory_new(1, sizeof(*sensors->resets));
	feed_add(sensors, metrics[METRIC_RESETS].key, read_rate, NULL);
}

/* Whatever columns are chosen, and however long ago the last look was. */
void resets_report(struct sensors *sensors, struct row *reading)
{
	if (!sensors->resets)
		return;
	look_once(sensors);
	if (sensors->resets->news)
		dict_set(&reading->details, SENSORS_RESET, "%s", sensors->resets->news);
}
