/* What only root can read: the GFXOFF state, and each ring's fences. Nothing is written. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/device/driver.h"
#include "core/processes/accounting.h"
#include "core/processes/rocm.h"
#include "core/sensors/sources.h"
#include "decode/fences.h"

/* Documentation/gpu/amdgpu/thermal.rst; the others are "on" and the two transitions. */
enum { GFXOFF_STATUS_OFF, GFXOFF_STATUS_LAST = 3 };

struct rings {
	struct fence_ring named[FENCE_RINGS_MAX]; /* Names only, indexed by a source's `which`. */
	size_t named_count;
	uint64_t reading; /* The reading that `ring` was parsed in. */
	struct fence_ring ring[FENCE_RINGS_MAX];
	size_t count;
	bool has_moved[FENCE_RINGS_MAX]; /* Indexed like `named`. */
	enum user_queues user_queues;
	struct rocm rocm;
};

static double read_gfxoff(struct sensors *sensors, struct sensor_source *source)
{
	uint32_t status;

	if (!sensor_source_fetch(sensors, source)) {
		bool unsupported = source->error == -EINVAL || source->error == -EOPNOTSUPP;

		return unsupported ? sensor_source_fail(source, "the driver does not report it on this chip") : NAN;
	}
	memcpy(&status, source->file->data, sizeof(status));
	if (source->file->size != sizeof(status) || status > GFXOFF_STATUS_LAST)
		return sensor_source_fail(source, "it holds no valid state");
	return status == GFXOFF_STATUS_OFF ? 100 : 0;
}

/* If work can bypass the ring, its rate is unknown until its fence first advances. After that, zeros must be reported
 * for the mean to be right. */
static double rate_of_ring(struct sensors *sensors, struct sensor_source *source, const struct fence_ring *ring)
{
	struct rings *rings = sensors->rings;
	double rate = sensor_source_rate(sensors, source, ring->signaled, UINT32_MAX, source->file->read_ns);
	const char *why =
		accounting_why_ring_misses_work(ring->name, sensors->gpu, rings->user_queues, rings->rocm.count);

	rings->has_moved[source->which] |= rate > 0 || fence_ring_pending(ring);
	return why && !rings->has_moved[source->which] ? sensor_source_fail(source, why) : rate;
}

static double read_fences(struct sensors *sensors, struct sensor_source *source)
{
	struct rings *rings = sensors->rings;

	if (!sensor_source_fetch(sensors, source))
		return NAN;
	if (rings->reading != sensors->reading) {
		rings->count = fences_parse(source->file->data, rings->ring, FENCE_RINGS_MAX);
		rocm_update(&rings->rocm, sensors->host, &(struct gpu_list){ (struct gpu *)sensors->gpu, 1 });
	}
	rings->reading = sensors->reading;
	for (size_t i = 0; i < rings->count; i++)
		if (!strcmp(rings->ring[i].name, rings->named[source->which].name))
			return rate_of_ring(sensors, source, &rings->ring[i]);
	return sensor_source_fail(source, "it does not list this ring");
}

static bool take_ring(void *context, const char *file)
{
	struct rings *rings = context;
	const char *name = text_after(file, "amdgpu_ring_");

	if (name)
		text_clean(rings->named[rings->named_count++].name, sizeof(rings->named->name), name);
	return rings->named_count < FENCE_RINGS_MAX;
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(((const struct fence_ring *)a)->name, ((const struct fence_ring *)b)->name);
}

static void add_rings(struct sensors *sensors)
{
	struct sensor_file *file =
		sensors_file(sensors, sensors->debugfs, "amdgpu_fence_info", COST_WAKES, FENCE_TEXT_MAX);
	char key[METRIC_KEY_MAX];

	if (!file)
		return;

	struct rings *rings = sensors->rings = memory_new(1, sizeof(*rings));

	rings->user_queues = accounting_user_queues(sensors->host);
	HOST_CALL(sensors->host, list, sensors->debugfs, take_ring, rings);
	qsort(rings->named, rings->named_count, sizeof(*rings->named), by_name);
	for (size_t i = 0; i < rings->named_count; i++) {
		text_format(key, sizeof(key), "fences.%s_per_s", rings->named[i].name);
		sensor_source_add(sensors, key, read_fences, file)->which = i;
	}
}

void debugfs_add(struct sensors *sensors)
{
	const struct gpu *gpu = sensors->gpu;
	struct sensor_file *file;

	if (gpu->driver != DRIVER_AMDGPU || sensors->host->saved)
		return;
	if (driver_find_debugfs(gpu, sensors->debugfs, &sensors->no_debugfs)) {
		sensors->debugfs[0] = '\0';
		return;
	}
	file = sensors_file(sensors, sensors->debugfs, "amdgpu_gfxoff_status", COST_WAKES, sizeof(uint32_t));
	if (file && (!gpu->asic.chip || gpu->asic.chip->gfx_major >= 9))
		sensor_source_add(sensors, metrics[METRIC_GFXOFF].key, read_gfxoff, file);
	add_rings(sensors);
}

void rings_free(struct rings *rings)
{
	if (rings)
		rocm_clear(&rings->rocm);
	free(rings);
}
