#include "core/monitor/process_task.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/processes/cpu.h"
#include "core/processes/scanner.h"

/* While the processes are scanned only for their busiest thread. */
#define THREAD_SCAN_PERIOD_NS SECOND

struct process_task {
	const struct gpu_list *gpus;
	struct sensor_task *const *sensor_tasks;
	const struct columns *columns;
	struct monitor_config config;
	struct occupancy_guard guard;
	struct scanner *scanner;
	struct ticks ticks;
	int64_t due_ns, scanned_ns, reported_ns;
	struct machine_cpu cpu;
	double *top_thread_pct; /* By card, from the last scan. */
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

static bool has_column(const struct process_task *process_task, enum metric_id id)
{
	return process_task->columns->column_of[id] >= 0;
}

static bool reads_cpu(const struct process_task *process_task)
{
	return has_column(process_task, METRIC_CPU_BUSY) || has_column(process_task, METRIC_CPU_TOP_THREAD);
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
	process_task->top_thread_pct = memory_new(gpus->count, sizeof(*process_task->top_thread_pct));
	for (size_t card = 0; card < gpus->count; card++)
		process_task->top_thread_pct[card] = NAN;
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
	free(process_task->top_thread_pct);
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

/* Hands the last scan to all that wait for it. */
static void report_scan(struct process_task *process_task, size_t card, bool scanned, struct row *reading)
{
	struct process_list *list = scanner_list(process_task->scanner, card);

	if (process_task->config.listener.see)
		process_task->config.listener.see(process_task->config.listener.context, card, list);
	if (process_task->continuous && !process_task->unread[card])
		sensor_task_see_processes(process_task->sensor_tasks[card], list);
	process_task->unread[card] = !scanned && sensor_task_search(process_task->sensor_tasks[card]) == SEARCH_NONE;
	process_task->top_thread_pct[card] = scanned ? process_list_top_thread_pct(list) : NAN;
	if (process_task->continuous && process_task->config.follow_pid)
		set_command_use(reading, list);
	if (process_task->config.processes)
		reading->processes = list;
	else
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

/* Whether a card is awake whose processes are followed, or that its sensor task still takes to be asleep. */
static bool a_watched_card_is_awake(const struct process_task *process_task)
{
	for (size_t i = 0; i < process_task->gpus->count; i++)
		if ((process_task->config.listener.see || has_column(process_task, METRIC_CPU_TOP_THREAD) ||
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
		if (process_task->config.processes || has_column(process_task, METRIC_CPU_TOP_THREAD))
			scanner_read_cpu(process_task->scanner);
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

/* When the processes are next scanned, or NEVER. Short rows do not make the listener's or the threads' scans more
 * frequent. */
static int64_t scan_due_ns(const struct process_task *process_task, enum search search)
{
	const struct process_listener *listener = &process_task->config.listener;
	int64_t period_ns = listener->see ? listener->period_ns : NEVER;

	if (has_column(process_task, METRIC_CPU_TOP_THREAD))
		period_ns = MIN(period_ns, THREAD_SCAN_PERIOD_NS);
	if (search == SEARCH_NONE && period_ns == NEVER)
		return NEVER;
	if (search != SEARCH_NONE || !process_task->continuous)
		return process_task->due_ns;
	return MAX(process_task->due_ns, ticks_next(process_task->ticks, process_task->scanned_ns + period_ns -
										 process_task->ticks.period_ns));
}

static int64_t step(void *context)
{
	struct process_task *process_task = context;
	int64_t now = timebase_now(time_of(process_task));
	enum search search = search_asked(process_task);

	take_new_ticks(process_task, now);

	int64_t scan_ns = scan_due_ns(process_task, search);
	int64_t due_ns = reads_cpu(process_task) ? process_task->due_ns : scan_ns;

	if (scan_ns == NEVER)
		process_task->continuous = false;
	if (now < due_ns)
		return due_ns;

	bool scans = now >= scan_ns, scanned = scans && scan(process_task, search);
	int64_t done_ns = timebase_now(time_of(process_task));
	double cpu_pct = has_column(process_task, METRIC_CPU_BUSY)
				 ? machine_cpu_busy_pct(&process_task->cpu, process_task->gpus->gpu[0].host)
				 : NAN;

	for (size_t card = 0; card < process_task->gpus->count; card++) {
		struct row *reading = row_new(process_task->columns);

		reading->mono_ns = done_ns;
		reading->interval_ns = done_ns - process_task->reported_ns;
		if (scans)
			report_scan(process_task, card, scanned, reading);
		row_set(reading, METRIC_CPU_BUSY, cpu_pct);
		row_set(reading, METRIC_CPU_TOP_THREAD, process_task->top_thread_pct[card]);
		if (process_task->config.processes || process_task->config.follow_pid || reads_cpu(process_task))
			sensor_task_queue(process_task->sensor_tasks[card], reading);
		else
			row_free(reading);
	}
	process_task->due_ns =
		ticks_next(process_task->ticks, MAX(done_ns, (process_task->continuous ? process_task->due_ns : now) +
								     READING_PERIOD_MIN_NS - 1));
	process_task->reported_ns = done_ns;
	if (scans) {
		process_task->scanned_ns = done_ns;
		process_task->continuous = true;
	}
	return process_task->due_ns;
}

int process_task_start(struct process_task *process_task, struct ticks ticks, struct error *err)
{
	process_task->ticks = ticks;
	process_task->scanned_ns = process_task->reported_ns = timebase_now(time_of(process_task));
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
