#include "core/sensors/sensors.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

static const struct file {
	enum metric_id id;
	bool in_hwmon, wakes;
	const char *name;
	double scale;
} files[] = {
	{ METRIC_DRIVER_BUSY, false, true, "gpu_busy_percent", 1 },
	{ METRIC_CLOCK_GFX, true, true, "freq1_input", 1e-6 },
	{ METRIC_CLOCK_MEM, true, true, "freq2_input", 1e-6 },
	{ METRIC_POWER_GPU, true, true, "power1_input", 1e-6 },
	{ METRIC_POWER_GPU, true, true, "power1_average", 1e-6 },
	{ METRIC_POWER_CAP, true, true, "power1_cap", 1e-6 },
	{ METRIC_TEMP_EDGE, true, true, "temp1_input", 1e-3 },
	{ METRIC_TEMP_JUNCTION, true, true, "temp2_input", 1e-3 },
	{ METRIC_TEMP_MEM, true, true, "temp3_input", 1e-3 },
	{ METRIC_FAN_SPEED, true, true, "fan1_input", 1 },
	{ METRIC_VRAM_USED, false, false, "mem_info_vram_used", 1 / MIB },
	{ METRIC_VRAM_TOTAL, false, false, "mem_info_vram_total", 1 / MIB },
	{ METRIC_GTT_USED, false, false, "mem_info_gtt_used", 1 / MIB },
	{ METRIC_GTT_TOTAL, false, false, "mem_info_gtt_total", 1 / MIB },
};

struct sensors {
	const struct gpu *gpu;
	char hwmon[HOST_PATH_MAX];
	const struct columns *columns;
};

static bool take_hwmon(void *context, const char *name)
{
	struct sensors *sensors = context;

	text_format(sensors->hwmon, sizeof(sensors->hwmon), "%s/hwmon/%s", sensors->gpu->sysfs, name);
	return false;
}

struct sensors *sensors_new(const struct gpu *gpu)
{
	struct sensors *sensors = memory_new(1, sizeof(*sensors));
	char folder[HOST_PATH_MAX];

	sensors->gpu = gpu;
	HOST_CALL(gpu->host, list, text_format(folder, sizeof(folder), "%s/hwmon", gpu->sysfs), take_hwmon, sensors);
	return sensors;
}

void sensors_free(struct sensors *sensors)
{
	free(sensors);
}

static const char *folder_of(const struct sensors *sensors, const struct file *file)
{
	return file->in_hwmon ? sensors->hwmon : sensors->gpu->sysfs;
}

void sensors_offer(const struct sensors *sensors, struct columns *offered, struct card *card)
{
	for (const struct file *file = files; file < files + ARRAY_SIZE(files); file++)
		if (host_exists(sensors->gpu->host, folder_of(sensors, file), file->name))
			columns_add(offered, metrics[file->id].key);
	for (const struct file *file = files; file < files + ARRAY_SIZE(files); file++)
		if (offered->column_of[file->id] < 0)
			dict_set(&card->absent, metrics[file->id].key, "the driver has no %s", file->name);
}

void sensors_choose(struct sensors *sensors, const struct columns *columns, bool details)
{
	(void)details;
	sensors->columns = columns;
}

static double read_file(struct sensors *sensors, const struct file *file)
{
	uint64_t value;

	if (host_read_unsigned(sensors->gpu->host, folder_of(sensors, file), file->name, &value))
		return NAN;
	return (double)value * file->scale;
}

int sensors_read(struct sensors *sensors, const struct sensors_request *request, struct row *reading)
{
	for (const struct file *file = files; file < files + ARRAY_SIZE(files); file++) {
		if (sensors->columns->column_of[file->id] < 0 || (file->wakes && !request->may_wake))
			continue;

		double value = read_file(sensors, file);

		if (!isnan(value))
			row_set(reading, file->id, value);
	}
	return 0;
}

double sensors_read_busy(struct sensors *sensors)
{
	return read_file(sensors, &files[0]);
}
