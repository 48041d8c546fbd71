/* The task that reads one card's sensors, and keeps the power policy that also starts and stops the card's sampler.
 * Every call but the first four is safe on any thread. */
#pragma once
#include "core/monitor/policy.h"
#include "core/monitor/ticks.h"
#include "core/sensors/sensors.h"
#include "metric/hold_times.h"

struct sensor_task_setup {
	const struct gpu *gpu;
	struct sensors *sensors; /* Ownership passes to the task. */
	const struct columns *columns; /* Of its readings. */
	bool details;
	struct sampler *sampler; /* NULL if no register is read. */
	struct policy policy;
	/* Called, on any thread, when sensor_task_search() changes from SEARCH_NONE. */
	void (*on_needs_processes)(void *context);
	void *context;
};

struct sensor_task;

struct sensor_task *sensor_task_new(const struct sensor_task_setup *setup);
void sensor_task_free(struct sensor_task *self);
/* Takes a reading at once, then at each time of `ticks`. */
int sensor_task_start(struct sensor_task *self, struct ticks ticks, struct error *err);
void sensor_task_set_ticks(struct sensor_task *sensor_task, struct ticks ticks);
void sensor_task_stop(struct sensor_task *self);

void sensor_task_set_mode(struct sensor_task *self, enum power_mode mode);
enum search sensor_task_search(struct sensor_task *self);
/* The card's process usage since the previous scan. */
void sensor_task_see_processes(struct sensor_task *self, const struct process_list *list);

const struct columns *sensor_task_columns(const struct sensor_task *self);
/* Queues a reading, and takes ownership. Its mono_ns is when it was made, and its interval_ns the time that it
 * covers. */
void sensor_task_queue(struct sensor_task *self, struct row *reading);
/* The oldest reading made by `until_ns`, to be freed; else NULL. */
struct row *sensor_task_take(struct sensor_task *self, int64_t until_ns);

struct sensor_task_status {
	enum row_state state;
	bool polling;
};

struct sensor_task_status sensor_task_status(struct sensor_task *self);
/* From the start to `until_ns`, which is at most a moment ago. */
struct rest_times sensor_task_rest_times(struct sensor_task *self, int64_t until_ns);
