#include "core/sensors/feed.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

struct sensor_file *sensors_file(struct sensors *sensors, const char *folder, const char *name, enum file_cost cost,
				 size_t capacity)
{
	return sensor_file_find(&sensors->files, sensors->host, folder, name, cost, capacity);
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

struct feed *feed_add(struct sensors *sensors, const char *key, feed_reader *read, struct sensor_file *file)
{
	struct feed *feed = ARRAY_APPEND(sensors->feed, sensors->feed_count, sensors->feed_capacity);

	*feed = (struct feed){ .read = read, .file = file, .scale = 1, .column = -1 };
	text_copy(feed->key, sizeof(feed->key), key);
	return feed;
}

double feed_read_number(struct sensors *sensors, struct feed *feed)
{
	if (!feed_fetch(sensors, feed))
		return NAN;

	double number = sensor_file_number(feed->file);

	return isnan(number) ? feed_fail(feed, "it holds no valid number") : number * feed->scale;
}

void feed_add_number(struct sensors *sensors, const char *key, struct sensor_file *file, double scale,
		     int64_t max_age_ns)
{
	if (!file)
		return;

	struct feed *feed = feed_add(sensors, key, feed_read_number, file);

	feed->scale = scale;
	feed->max_age_ns = max_age_ns;
}

double sensors_read_metric(struct sensors *sensors, enum metric_id id)
{
	double value = NAN;

	for (size_t i = 0; i < sensors->feed_count && isnan(value); i++)
		if (!strcmp(sensors->feed[i].key, metrics[id].key))
			value = sensors->feed[i].read(sensors, &sensors->feed[i]);
	return value;
}

bool feed_fetch(struct sensors *sensors, struct feed *feed)
{
	feed->error = sensors_fetch(sensors, feed->file, feed->max_age_ns);
	return feed->error == 0;
}

double feed_fail(struct feed *feed, const char *why)
{
	feed->why = why;
	feed->error = 0;
	return NAN;
}

double feed_rate(struct sensors *sensors, struct feed *feed, uint64_t count, uint64_t max, int64_t at_ns)
{
	struct rate last = feed->rate;
	uint64_t growth = (count - last.count) & max;

	feed->rate = (struct rate){ count, sensors->reading, at_ns };
	if (!last.reading || last.reading + 1 != sensors->reading || at_ns <= last.at_ns)
		return feed_fail(feed, "a rate takes two readings");
	if (growth > max / 2)
		return feed_fail(feed, "the counter stepped back");
	return (double)growth * feed->scale / seconds_of(at_ns - last.at_ns);
}
