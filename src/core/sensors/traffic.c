/* pcie_bw. Each read sleeps for a second in the kernel, so it gets its own task. */
#include <errno.h>
#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "core/sensors/sources.h"

enum { RECEIVED, SENT, DIRECTIONS };

struct count {
	double packets[DIRECTIONS];
	int error; /* -EINPROGRESS until the first result. */
};

struct traffic {
	struct host *host;
	struct sensor_file *file; /* Used only by the task. */
	struct task *task; /* Started by the first reading that wants it. */
	uint64_t asked_in; /* The last reading that did. */
	atomic_bool wanted;
	pthread_mutex_t lock;
	struct count latest;
};

static void publish(struct traffic *traffic, struct count count)
{
	SCOPED_LOCK(&traffic->lock);
	traffic->latest = count;
}

/* "RECEIVED SENT LARGEST_PAYLOAD" */
static int64_t count_packets(void *context)
{
	struct traffic *traffic = context;
	char *at = traffic->file->data, *end;

	if (!atomic_load(&traffic->wanted))
		return NEVER;

	ssize_t got = sensor_file_refresh(traffic->file, traffic->host);
	struct count count = { .error = (int)MIN(got, 0) };

	sensor_files_close(traffic->file, traffic->host);
	for (size_t direction = 0; direction < DIRECTIONS && !count.error; direction++, at = end) {
		count.packets[direction] = (double)strtoull(at, &end, 10);
		count.error = end == at ? -EBADMSG : 0;
	}
	publish(traffic, count);
	/* Drop requests made during the read, so that the card can go idle soon after the last one. */
	atomic_store(&traffic->wanted, false);
	return NEVER;
}

static void ask_for_count(struct sensors *sensors)
{
	struct traffic *traffic = sensors->traffic;
	struct timebase *time = sensors->host->time;

	if (traffic->asked_in == sensors->reading)
		return;
	if (traffic->asked_in + 1 != sensors->reading || !traffic->task)
		publish(traffic, (struct count){ .error = -EINPROGRESS });
	traffic->asked_in = sensors->reading;
	atomic_store(&traffic->wanted, true);
	if (traffic->task)
		time->task_wake(traffic->task);
	else
		traffic->task = time->task_start(time, "pcie_bw", count_packets, traffic);
}

static double read_packets(struct sensors *sensors, struct sensor_source *source)
{
	struct traffic *traffic = sensors->traffic;

	if (!sensors_may_wake(sensors)) {
		source->error = -EAGAIN;
		return NAN;
	}
	ask_for_count(sensors);
	pthread_mutex_lock(&traffic->lock);

	struct count count = traffic->latest;

	pthread_mutex_unlock(&traffic->lock);
	if (count.error == -EINPROGRESS)
		return sensor_source_fail(source, "the first count takes a second");
	source->error = count.error;
	return count.error ? NAN : count.packets[source->which];
}

void traffic_add(struct sensors *sensors)
{
	struct sensor_file *own = NULL;

	if (!sensor_file_find(&own, sensors->host, sensors->gpu->sysfs, "pcie_bw", COST_WAKES, 2 * NUMBER_FILE_MAX))
		return;
	sensors->traffic = memory_new(1, sizeof(*sensors->traffic));
	sensors->traffic->host = sensors->host;
	sensors->traffic->file = own;
	pthread_mutex_init(&sensors->traffic->lock, NULL);
	sensor_source_add(sensors, metrics[METRIC_PCIE_RECEIVED].key, read_packets, own)->which = RECEIVED;
	sensor_source_add(sensors, metrics[METRIC_PCIE_SENT].key, read_packets, own)->which = SENT;
}

void traffic_free(struct traffic *traffic)
{
	if (!traffic)
		return;
	if (traffic->task)
		traffic->host->time->task_stop(traffic->task);
	sensor_files_free(traffic->file, traffic->host);
	pthread_mutex_destroy(&traffic->lock);
	free(traffic);
}
