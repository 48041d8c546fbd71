/* The task that reads one card's sensors, and keeps the power policy that also starts and stops the card's sampler.
 * Every call but the first four is safe on any thread. */
#pragma once
#include "core/monitor/cadence.h"
#include "core/monitor/policy.h"
#include "core/sensors/sensors.h"

/* No sensor, and no process's fdinfo, is read more often: each read interrupts the firmware or locks the client. */
#define READING_PERIOD_MIN_NS INT64_C(100000000)

struct probe_setup {
	const struct gpu *gpu;
	struct sensors *sensors; /* Taken over. */
	const struct columns *columns; /* Of its readings. */
	bool details;
	struct sampler *sampler; /* NULL if no register is read. */
	struct policy policy;
	/* Called, on any thread, when probe_search() has ceased to be SEARCH_NONE. */
	void (*on_needs_processes)(void *context);
	void *context;
};

struct probe;

struct probe *probe_new(const struct probe_setup *setup);
void probe_free(struct probe *probe);
/* Takes a reading at once, then at each time of `cadence`. */
int probe_start(struct probe *probe, struct cadence cadence, struct error *err);
void probe_stop(struct probe *probe);

void probe_set_mode(struct probe *probe, enum power_mode mode);
enum search probe_search(struct probe *probe);
/* What the card's processes did since the scan before. */
void probe_see_processes(struct probe *probe, const struct process_list *list);

const struct columns *probe_columns(const struct probe *probe);
/* Queues a reading, and takes it over. Its mono_ns says when it was made, and its interval_ns what time it stands for.
 */
void probe_queue(struct probe *probe, struct row *reading);
/* The oldest reading made by `until_ns`, to be freed; else NULL. */
struct row *probe_take(struct probe *probe, int64_t until_ns);

struct probe_status {
	enum row_state state;
	bool polling;
};

struct probe_status probe_status(struct probe *probe);
/* From the start to `until_ns`, which is at most a moment ago. */
struct rest_times probe_rest_times(struct probe *probe, int64_t until_ns);
