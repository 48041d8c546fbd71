/* Metrics read by ioctl: the drivers' counters, and for radeon what amdgpu has in sysfs. */
#include <amdgpu_drm.h>
#include <radeon_drm.h>

#include "base/memory.h"
#include "core/device/driver.h"
#include "core/sensors/sources.h"

enum query_kind { QUERY_COUNTER, QUERY_LEVEL, QUERY_VRAM_SIZE, QUERY_GTT_SIZE };

static const struct query {
	enum gpu_driver driver;
	enum metric_id id;
	enum query_kind kind;
	uint32_t request, bytes;
	double scale;
} queries[] = {
	{ DRIVER_AMDGPU, METRIC_EVICTIONS, QUERY_COUNTER, AMDGPU_INFO_NUM_EVICTIONS, 8, 1 },
	{ DRIVER_AMDGPU, METRIC_BYTES_MOVED, QUERY_COUNTER, AMDGPU_INFO_NUM_BYTES_MOVED, 8, 1 / MIB },
	{ DRIVER_AMDGPU, METRIC_PAGE_FAULTS, QUERY_COUNTER, AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS, 8, 1 },
	{ DRIVER_RADEON, METRIC_BYTES_MOVED, QUERY_COUNTER, RADEON_INFO_NUM_BYTES_MOVED, 8, 1 / MIB },
	{ DRIVER_RADEON, METRIC_CLOCK_GFX, QUERY_LEVEL, RADEON_INFO_CURRENT_GPU_SCLK, 4, 1 },
	{ DRIVER_RADEON, METRIC_CLOCK_MEM, QUERY_LEVEL, RADEON_INFO_CURRENT_GPU_MCLK, 4, 1 },
	{ DRIVER_RADEON, METRIC_VRAM_USED, QUERY_LEVEL, RADEON_INFO_VRAM_USAGE, 8, 1 / MIB },
	{ DRIVER_RADEON, METRIC_GTT_USED, QUERY_LEVEL, RADEON_INFO_GTT_USAGE, 8, 1 / MIB },
	{ DRIVER_RADEON, METRIC_VRAM_TOTAL, QUERY_VRAM_SIZE, 0, 8, 1 / MIB },
	{ DRIVER_RADEON, METRIC_GTT_TOTAL, QUERY_GTT_SIZE, 0, 8, 1 / MIB },
};

static int ask_radeon(struct sensors *sensors, const struct query *query, void *result)
{
	struct drm_radeon_gem_info sizes = { 0 };

	if (query->request)
		return driver_query_radeon(sensors->gpu, sensors->request->node, query->request, result);

	int ret = HOST_CALL(sensors->host, ioctl, sensors->request->node, DRM_IOCTL_RADEON_GEM_INFO, &sizes);

	*(uint64_t *)result = query->kind == QUERY_VRAM_SIZE ? sizes.vram_size : sizes.gart_size;
	return ret;
}

static int ask(struct sensors *sensors, const struct query *query, uint64_t *value)
{
	struct drm_amdgpu_info info = { .query = query->request };
	union {
		uint64_t wide;
		uint32_t narrow;
	} result = { 0 };
	int node = sensors_node(sensors);

	if (node < 0)
		return node;

	int ret = query->driver == DRIVER_RADEON ? ask_radeon(sensors, query, &result)
						 : driver_query(sensors->gpu, node, &info, &result, query->bytes);

	*value = query->bytes == sizeof(result.wide) ? result.wide : result.narrow;
	return ret;
}

static double read_query(struct sensors *sensors, struct sensor_source *source)
{
	const struct query *query = &queries[source->which];
	uint64_t value = 0;

	source->error = ask(sensors, query, &value);
	if (source->error)
		return NAN;
	if (query->kind != QUERY_COUNTER)
		return (double)value * source->scale;
	return sensor_source_rate(sensors, source, value, UINT64_MAX, host_now(sensors->host));
}

void counters_add(struct sensors *sensors)
{
	if (sensors->host->saved)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++) {
		if (queries[i].driver != sensors->gpu->driver)
			continue;

		struct sensor_source *source = sensor_source_add(sensors, metrics[queries[i].id].key, read_query, NULL);

		source->which = i;
		source->scale = queries[i].scale;
	}
}
