#include "core/monitor/process_task.h"

#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "core/processes/scanner.h"

struct process_task {
	const struct gpu_list *gpus;
	struct sensor_task *const *sensor_tasks;
	const struct columns *columns;
	struct monitor_config config;
	struct occupancy_guard guard;
	struct scanner *scanner;
	struct cadence cadence;
	int64_t due_ns, scanned_ns;
	bool continuous; /* The previous scan was one period ago, so usage deltas are valid. */
	bool *unread; /* Per card: the last scan was skipped while it was busy, so the next includes old work. */

	pthread_mutex_t task_lock; /* Sensor tasks wake this task until they are stopped. */
	struct task *task;
};

static struct timebase *time_of(const struct process_task *self)
{
	return self->gpus->gpu[0].host->time;
}

struct process_task *process_task_new(const struct gpu_list *gpus, struct sensor_task *const *sensor_tasks,
				      const struct columns *columns, const struct monitor_config *config,
				      struct occupancy_guard guard)
{
	struct process_task *self = memory_new(1, sizeof(*self));

	*self = (struct process_task){
		.gpus = gpus, .sensor_tasks = sensor_tasks, .columns = columns, .config = *config, .guard = guard
	};
	self->unread = memory_new(gpus->count, sizeof(*self->unread));
	pthread_mutex_init(&self->task_lock, NULL);
	return self;
}

void process_task_free(struct process_task *self)
{
	if (!self)
		return;
	process_task_stop(self);
	if (self->scanner)
		scanner_free(self->scanner);
	pthread_mutex_destroy(&self->task_lock);
	free(self->unread);
	free(self);
}

static double accounted_pct(const struct process *process, enum engine engine)
{
	return process_bypasses(process, engine) ? NAN : process->engine_pct[engine];
}

static void set_command_use(struct row *reading, const struct process_list *list)
{
	static const enum metric_id ids[] = { METRIC_CMD_GFX,	METRIC_CMD_COMPUTE, METRIC_CMD_DMA,
					      METRIC_CMD_VIDEO, METRIC_CMD_VRAM,    METRIC_CMD_GTT };
	double sum[ARRAY_SIZE(ids)] = { 0 };
	const char *gap = NULL;
	bool found = false;

	for (const struct process *process = list->process; process < list->process + list->count; process++) {
		if (!process->followed)
			continue;

		const double use[] = { accounted_pct(process, ENGINE_GFX),
				       accounted_pct(process, ENGINE_COMPUTE),
				       accounted_pct(process, ENGINE_DMA),
				       process_video_pct(process),
				       process->vram_mib,
				       process->gtt_mib };

		found = true;
		if (process_is_unaccounted(process))
			gap = process->rocm ? "ROCm queues" : "user queues";
		for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
			sum[i] += use[i];
	}
	for (size_t i = 0; (found || !*list->problem) && i < ARRAY_SIZE(ids); i++) {
		row_set(reading, ids[i], sum[i]);
		if (gap && isnan(sum[i]))
			dict_set(&reading->absent, metrics[ids[i]].key, "the kernel does not time %s", gap);
	}
}

static void report(struct process_task *self, size_t card, int64_t now)
{
	struct process_list *list = scanner_list(self->scanner, card);

	if (self->config.listener.see)
		self->config.listener.see(self->config.listener.context, card, list);
	if (self->continuous && !self->unread[card])
		sensor_task_see_processes(self->sensor_tasks[card], list);
	if (self->config.processes || self->config.follow_pid) {
		struct row *reading = row_new(self->columns);

		reading->mono_ns = now;
		reading->interval_ns = now - self->scanned_ns;
		if (self->continuous)
			set_command_use(reading, list);
		if (self->config.processes) {
			reading->processes = list;
			list = NULL;
		}
		sensor_task_queue(self->sensor_tasks[card], reading);
	}
	process_list_free(list);
}

/* The highest scan level that the rows or any card's policy need. */
static enum search search_needed(const struct process_task *self)
{
	enum search most = self->config.processes || self->config.follow_pid ? SEARCH_FULL : SEARCH_NONE;

	for (size_t i = 0; i < self->gpus->count && most != SEARCH_FULL; i++) {
		enum search search = sensor_task_search(self->sensor_tasks[i]);

		most = MAX(most, search);
	}
	return most;
}

/* Whether any card is awake that the listener follows, or that its sensor task still believes is asleep. */
static bool any_watched_card_awake(const struct process_task *self)
{
	for (size_t i = 0; i < self->gpus->count; i++)
		if ((self->config.listener.see || sensor_task_search(self->sensor_tasks[i]) == SEARCH_ON_WAKING) &&
		    gpu_presence(&self->gpus->gpu[i]) != GPU_ASLEEP)
			return true;
	return false;
}

/* False if nothing had to be read. */
static bool scan(struct process_task *self, enum search search)
{
	if (!self->scanner) {
		self->scanner = scanner_new(self->gpus->gpu[0].host, self->gpus);
		scanner_read_occupancy(self->scanner, self->guard);
		if (self->config.follow_pid)
			scanner_follow(self->scanner, self->config.follow_pid);
	}
	if (search != SEARCH_FULL && self->continuous && !any_watched_card_awake(self)) {
		scanner_pass(self->scanner);
		return false;
	}
	scanner_scan(self->scanner);
	return true;
}

static int64_t step(void *context)
{
	struct process_task *self = context;
	int64_t now = timebase_now(time_of(self));
	enum search search = search_needed(self);
	const struct process_listener *listener = &self->config.listener;
	int64_t due_ns = self->due_ns;

	if (search == SEARCH_NONE && !listener->see) {
		self->continuous = false;
		return NEVER;
	}
	/* Short rows do not make the listener's own scans more frequent. */
	if (search == SEARCH_NONE && self->continuous)
		due_ns = MAX(due_ns, cadence_next(self->cadence,
						  self->scanned_ns + listener->period_ns - self->cadence.period_ns));
	if (now < due_ns)
		return due_ns;

	bool scanned = scan(self, search);
	int64_t scanned_ns = timebase_now(time_of(self));

	for (size_t card = 0; card < self->gpus->count; card++) {
		report(self, card, scanned_ns);
		self->unread[card] = !scanned && sensor_task_search(self->sensor_tasks[card]) == SEARCH_NONE;
	}
	self->due_ns = cadence_next(
		self->cadence, MAX(scanned_ns, (self->continuous ? self->due_ns : now) + READING_PERIOD_MIN_NS - 1));
	self->scanned_ns = scanned_ns;
	self->continuous = true;
	return self->due_ns;
}

int process_task_start(struct process_task *self, struct cadence cadence, struct error *err)
{
	self->cadence = cadence;
	self->scanned_ns = timebase_now(time_of(self));
	SCOPED_LOCK(&self->task_lock);
	return timebase_start_task(time_of(self), "processes", step, self, &self->task, err);
}

void process_task_stop(struct process_task *self)
{
	pthread_mutex_lock(&self->task_lock);

	struct task *task = self->task;

	self->task = NULL;
	pthread_mutex_unlock(&self->task_lock);
	timebase_stop_task(time_of(self), &task);
}

void process_task_wake(void *context)
{
	struct process_task *self = context;

	SCOPED_LOCK(&self->task_lock);
	if (self->task)
		time_of(self)->task_wake(self->task);
}
