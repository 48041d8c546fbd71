#include "core/monitor/process_task.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/processes/scanner.h"

struct process_task {
	const struct gpu_list *gpus;
	struct sensor_task *const *sensor_tasks;
	const struct columns *columns;
	struct monitor_config config;
	struct occupancy_guard guard;
	struct scanner *scanner;
	struct ticks ticks;
	int64_t due_ns, scanned_ns;
	bool continuous; /* The last scan was one period ago, so that shares since then are news. */
	bool *unread; /* By card: the last scan was passed over while it worked, so the next holds old work. */

	pthread_mutex_t task_lock; /* Probes wake the task until they are stopped. */
	struct task *task;
	struct ticks asked; /* Zeroed unless `ticks` is to change. */
};

static struct timebase *time_of(const struct process_task *process_task)
{
	return process_task->gpus->gpu[0].host->time;
}

struct process_task *process_task_new(const struct gpu_list *gpus, struct sensor_task *const *sensor_tasks,
				      const struct columns *columns, const struct monitor_config *config,
				      struct occupancy_guard guard)
{
	struct process_task *process_task = memory_new(1, sizeof(*process_task));

	*process_task = (struct process_task){
		.gpus = gpus, .sensor_tasks = sensor_tasks, .columns = columns, .config = *config, .guard = guard
	};
	process_task->unread = memory_new(gpus->count, sizeof(*process_task->unread));
	pthread_mutex_init(&process_task->task_lock, NULL);
	return process_task;
}

void process_task_free(struct process_task *process_task)
{
	if (!process_task)
		return;
	process_task_stop(process_task);
	if (process_task->scanner)
		scanner_free(process_task->scanner);
	pthread_mutex_destroy(&process_task->task_lock);
	free(process_task->unread);
	free(process_task);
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

static void report(struct process_task *process_task, size_t card, int64_t now)
{
	struct process_list *list = scanner_list(process_task->scanner, card);

	if (process_task->config.listener.see)
		process_task->config.listener.see(process_task->config.listener.context, card, list);
	if (process_task->continuous && !process_task->unread[card])
		sensor_task_see_processes(process_task->sensor_tasks[card], list);
	if (process_task->config.processes || process_task->config.follow_pid) {
		struct row *reading = row_new(process_task->columns);

		reading->mono_ns = now;
		reading->interval_ns = now - process_task->scanned_ns;
		if (process_task->continuous)
			set_command_use(reading, list);
		if (process_task->config.processes) {
			reading->processes = list;
			list = NULL;
		}
		sensor_task_queue(process_task->sensor_tasks[card], reading);
	}
	process_list_free(list);
}

/* The most that the rows or any card's policy ask for. */
static enum search search_asked(const struct process_task *process_task)
{
	enum search most =
		process_task->config.processes || process_task->config.follow_pid ? SEARCH_FULL : SEARCH_NONE;

	for (size_t i = 0; i < process_task->gpus->count && most != SEARCH_FULL; i++) {
		enum search search = sensor_task_search(process_task->sensor_tasks[i]);

		most = MAX(most, search);
	}
	return most;
}

/* Whether a card is awake that the listener follows, or that its sensor task still takes to be asleep. */
static bool a_watched_card_is_awake(const struct process_task *process_task)
{
	for (size_t i = 0; i < process_task->gpus->count; i++)
		if ((process_task->config.listener.see ||
		     sensor_task_search(process_task->sensor_tasks[i]) == SEARCH_ON_WAKING) &&
		    gpu_presence(&process_task->gpus->gpu[i]) != GPU_ASLEEP)
			return true;
	return false;
}

/* False if nothing had to be read. */
static bool scan(struct process_task *process_task, enum search search)
{
	if (!process_task->scanner) {
		process_task->scanner = scanner_new(process_task->gpus->gpu[0].host, process_task->gpus);
		scanner_read_occupancy(process_task->scanner, process_task->guard);
		if (process_task->config.follow_pid)
			scanner_follow(process_task->scanner, process_task->config.follow_pid);
	}
	if (search != SEARCH_FULL && process_task->continuous && !a_watched_card_is_awake(process_task)) {
		scanner_pass(process_task->scanner);
		return false;
	}
	scanner_scan(process_task->scanner);
	return true;
}

static void take_new_ticks(struct process_task *process_task, int64_t now)
{
	pthread_mutex_lock(&process_task->task_lock);
	if (ticks_take(&process_task->ticks, &process_task->asked))
		process_task->due_ns =
			MIN(process_task->due_ns, ticks_next(process_task->ticks, now + READING_PERIOD_MIN_NS));
	pthread_mutex_unlock(&process_task->task_lock);
}

static int64_t step(void *context)
{
	struct process_task *process_task = context;
	int64_t now = timebase_now(time_of(process_task));
	enum search search = search_asked(process_task);
	const struct process_listener *listener = &process_task->config.listener;

	take_new_ticks(process_task, now);

	int64_t due_ns = process_task->due_ns;

	if (search == SEARCH_NONE && !listener->see) {
		process_task->continuous = false;
		return NEVER;
	}
	/* Short rows do not make the listener's own scans more frequent. */
	if (search == SEARCH_NONE && process_task->continuous)
		due_ns = MAX(due_ns, ticks_next(process_task->ticks, process_task->scanned_ns + listener->period_ns -
									     process_task->ticks.period_ns));
	if (now < due_ns)
		return due_ns;

	bool scanned = scan(process_task, search);
	int64_t scanned_ns = timebase_now(time_of(process_task));

	for (size_t card = 0; card < process_task->gpus->count; card++) {
		report(process_task, card, scanned_ns);
		process_task->unread[card] =
			!scanned && sensor_task_search(process_task->sensor_tasks[card]) == SEARCH_NONE;
	}
	process_task->due_ns = ticks_next(
		process_task->ticks,
		MAX(scanned_ns, (process_task->continuous ? process_task->due_ns : now) + READING_PERIOD_MIN_NS - 1));
	process_task->scanned_ns = scanned_ns;
	process_task->continuous = true;
	return process_task->due_ns;
}

int process_task_start(struct process_task *process_task, struct ticks ticks, struct error *err)
{
	process_task->ticks = ticks;
	process_task->scanned_ns = timebase_now(time_of(process_task));
	pthread_mutex_lock(&process_task->task_lock);

	int ret = timebase_start_task(time_of(process_task), "processes", step, process_task, &process_task->task, err);

	pthread_mutex_unlock(&process_task->task_lock);
	return ret;
}

void process_task_set_ticks(struct process_task *process_task, struct ticks ticks)
{
	pthread_mutex_lock(&process_task->task_lock);
	process_task->asked = ticks;
	pthread_mutex_unlock(&process_task->task_lock);
	process_task_wake(process_task);
}

void process_task_stop(struct process_task *process_task)
{
	pthread_mutex_lock(&process_task->task_lock);

	struct task *task = process_task->task;

	process_task->task = NULL;
	pthread_mutex_unlock(&process_task->task_lock);
	timebase_stop_task(time_of(process_task), &task);
}

void process_task_wake(void *context)
{
	struct process_task *process_task = context;

	pthread_mutex_lock(&process_task->task_lock);
	if (process_task->task)
		time_of(process_task)->task_wake(process_task->task);
	pthread_mutex_unlock(&process_task->task_lock);
}
