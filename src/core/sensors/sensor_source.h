/* Internals of the sensors module. A source is one way to get one metric. A metric's sources are tried in the order
 * they were added, and files are read lazily. */
#pragma once
#include "base/number.h"
#include "core/sensors/file.h"
#include "core/sensors/sensors.h"

#define NUMBER_FILE_MAX 32
#define PAGE_FILE_MAX 4096
/* How long a setting is cached: it seldom changes, and reading it may interrupt the firmware. */
#define SETTING_AGE_NS (10 * SECOND)

struct sensor_source;
/* NAN, after sensor_source_fail(), if there is no value. */
typedef double sensor_source_reader(struct sensors *sensors, struct sensor_source *source);

/* A counter's last value. */
struct rate {
	uint64_t count, reading;
	int64_t at_ns;
};

struct sensor_source {
	char key[METRIC_KEY_MAX];
	sensor_source_reader *read;
	struct sensor_file *file; /* Or NULL. */
	int64_t max_age_ns; /* How old the file's data may be; 0 for this reading's. */
	double scale;
	size_t which; /* Private to the reader. */
	struct rate rate;

	int column; /* -1 unless it is chosen. */
	const char *why; /* Static text: why there was no value. */
	int error; /* Or a negative errno instead. */
};

struct sensors {
	const struct gpu *gpu;
	struct host *host;
	char hwmon[HOST_PATH_MAX], link[HOST_PATH_MAX], debugfs[HOST_PATH_MAX]; /* Directories, or empty. */
	struct error no_debugfs;
	struct sensor_file *files;
	struct sensor_source *source;
	size_t source_count, source_capacity;
	bool details;

	/* Per-module state; NULL if the card lacks the source. */
	struct ecc *ecc;
	struct firmware *firmware;
	struct partitions *partitions;
	struct resets *resets;
	struct rings *rings;
	struct traffic *traffic;
	struct text_sensors *text;
	struct tuning *tuning;

	/* The reading in progress. */
	uint64_t reading;
	const struct sensors_request *request;
	int answered, refused; /* Firmware queries that succeeded and failed. */
	bool vanished;
};

/* A file in the card's sysfs directory or in one of those above. NULL if there is none. */
struct sensor_file *sensors_file(struct sensors *sensors, const char *dir, const char *name, enum file_cost cost,
				 size_t capacity);
/* Whether something that wakes the card may be done now. */
bool sensors_may_wake(const struct sensors *sensors);
/* The device node; -EAGAIN if it may not be used now, or -EBADF if it is closed. */
int sensors_node(const struct sensors *sensors);
/* Rereads the file unless its data is from this reading, or at most `max_age_ns` old. Returns 0, a negative errno, or
 * -EAGAIN if it may not be read now. */
int sensors_fetch(struct sensors *sensors, struct sensor_file *file, int64_t max_age_ns);
/* Call before reading a file whose handler may touch the hardware without checking for a reset. Returns 0, or a
 * negative errno if the firmware is unavailable in this reading. */
int sensors_check_card(struct sensors *sensors);

/* The result is valid until the next source is added. */
struct sensor_source *sensor_source_add(struct sensors *sensors, const char *key, sensor_source_reader *read,
					struct sensor_file *file);
/* Adds a source for the number in a file, times `scale`. Does nothing if there is no such file. */
void sensor_source_add_number(struct sensors *sensors, const char *key, struct sensor_file *file, double scale,
			      int64_t max_age_ns);
/* The reader of such a source. */
double sensor_source_read_number(struct sensors *sensors, struct sensor_source *source);
/* The first value from the metric's sources, chosen or not, with no range check. NAN if there is none. */
double sensors_read_metric(struct sensors *sensors, enum metric_id id);
/* sensors_fetch() of the source's file. False, with the reason in the source, if that fails. */
bool sensor_source_fetch(struct sensors *sensors, struct sensor_source *source);
/* Returns NAN. */
double sensor_source_fail(struct sensor_source *source, const char *why);
/* Counts per second since the previous reading, times the source's scale. `count` wraps after `max`. */
double sensor_source_rate(struct sensors *sensors, struct sensor_source *source, uint64_t count, uint64_t max,
			  int64_t at_ns);
