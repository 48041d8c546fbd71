#include "core/sensors/sensor_source.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct sensor_file *sensors_file(struct sensors *sensors, const char *dir, const char *name, enum file_cost cost,
				 size_t capacity)
{
	return sensor_file_find(&sensors->files, sensors->host, dir, name, cost, capacity);
}

bool sensors_may_wake(const struct sensors *sensors)
{
	const struct sensors_request *request = sensors->request;

	return request->may_wake && !(request->cancelled && atomic_load(request->cancelled));
}

int sensors_node(const struct sensors *sensors)
{
	if (!sensors_may_wake(sensors))
		return -EAGAIN;
	return sensors->request->node < 0 ? -EBADF : sensors->request->node;
}

int sensors_fetch(struct sensors *sensors, struct sensor_file *file, int64_t max_age_ns)
{
	if (file->reading == sensors->reading)
		return (int)MIN(file->size, 0);
	if (file->cost != COST_NONE && !sensors_may_wake(sensors))
		return -EAGAIN;
	if (max_age_ns && file->reading && file->size >= 0 && host_now(sensors->host) - file->read_ns < max_age_ns)
		return 0;

	ssize_t got = sensor_file_refresh(file, sensors->host);

	file->reading = sensors->reading;
	/* In a reset the driver answers EPERM (amdgpu_pm.c); newer kernels answer EBUSY. */
	if (file->cost == COST_FIRMWARE) {
		sensors->answered += got >= 0;
		sensors->refused += got == -EPERM || got == -EBUSY;
	}
	sensors->vanished |= got == -ENODEV || got == -ENOENT;
	return (int)MIN(got, 0);
}

int sensors_check_card(struct sensors *sensors)
{
	if (!sensors_may_wake(sensors))
		return -EAGAIN;
	if (!sensors->answered && !sensors->refused) {
		struct sensor_file *busy =
			sensors_file(sensors, sensors->gpu->sysfs, "gpu_busy_percent", COST_FIRMWARE, NUMBER_FILE_MAX);

		if (busy)
			sensors_fetch(sensors, busy, 0);
	}
	return sensors->refused && !sensors->answered ? -EBUSY : 0;
}

struct sensor_source *sensor_source_add(struct sensors *sensors, const char *key, sensor_source_reader *read,
					struct sensor_file *file)
{
	struct sensor_source *source = ARRAY_APPEND(sensors->source, sensors->source_count, sensors->source_capacity);

	*source = (struct sensor_source){ .read = read, .file = file, .scale = 1, .column = -1 };
	text_copy(source->key, sizeof(source->key), key);
	return source;
}

double sensor_source_read_number(struct sensors *sensors, struct sensor_source *source)
{
	if (!sensor_source_fetch(sensors, source))
		return NAN;

	double number = sensor_file_number(source->file);

	return isnan(number) ? sensor_source_fail(source, "it holds no valid number") : number * source->scale;
}

void sensor_source_add_number(struct sensors *sensors, const char *key, struct sensor_file *file, double scale,
			      int64_t max_age_ns)
{
	if (!file)
		return;

	struct sensor_source *source = sensor_source_add(sensors, key, sensor_source_read_number, file);

	source->scale = scale;
	source->max_age_ns = max_age_ns;
}

double sensors_read_metric(struct sensors *sensors, enum metric_id id)
{
	double value = NAN;

	for (size_t i = 0; i < sensors->source_count && isnan(value); i++)
		if (!strcmp(sensors->source[i].key, metrics[id].key))
			value = sensors->source[i].read(sensors, &sensors->source[i]);
	return value;
}

bool sensor_source_fetch(struct sensors *sensors, struct sensor_source *source)
{
	source->error = sensors_fetch(sensors, source->file, source->max_age_ns);
	return source->error == 0;
}

double sensor_source_fail(struct sensor_source *source, const char *why)
{
	source->why = why;
	source->error = 0;
	return NAN;
}

double sensor_source_rate(struct sensors *sensors, struct sensor_source *source, uint64_t count, uint64_t max,
			  int64_t at_ns)
{
	struct rate last = source->rate;
	uint64_t growth = (count - last.count) & max;

	source->rate = (struct rate){ count, sensors->reading, at_ns };
	if (!last.reading || last.reading + 1 != sensors->reading || at_ns <= last.at_ns)
		return sensor_source_fail(source, "a rate takes two readings");
	if (growth > max / 2)
		return sensor_source_fail(source, "the counter went backwards");
	return (double)growth * source->scale / seconds_of(at_ns - last.at_ns);
}
