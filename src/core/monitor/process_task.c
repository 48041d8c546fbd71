#include "core/monitor/process_task.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/processes/cpu.h"
#include "core/processes/scanner.h"

/* While the processes are scanned only for their busiest thread, or for their totals. */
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
	bool continuous; /* The previous scan was one period ago, so usage deltas are valid. */
	bool *unread; /* Per card: the last scan was skipped while it was busy, so the next includes old work. */

	pthread_mutex_t task_lock; /* Sensor tasks wake this task until they are stopped. */
	struct task *task;
	struct ticks asked; /* Zeroed unless `ticks` is to change. */
};

static struct timebase *time_of(const struct process_task *self)
{
	return self->gpus->gpu[0].host->time;
}

static bool has_column(const struct process_task *self, enum metric_id id)
{
	return self->columns->column_of[id] >= 0;
}

/* Whether the processes of a card that is awake are scanned each second, though no row or policy asks for more. */
static bool scans_awake_cards(const struct process_task *self)
{
	return self->config.process_usage || has_column(self, METRIC_CPU_TOP_THREAD);
}

static bool rows_carry_lists(const struct process_task *self)
{
	return self->config.processes || self->config.process_usage;
}

static bool reads_cpu(const struct process_task *self)
{
	return has_column(self, METRIC_CPU_BUSY) || has_column(self, METRIC_CPU_TOP_THREAD);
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
	self->top_thread_pct = memory_new(gpus->count, sizeof(*self->top_thread_pct));
	for (size_t card = 0; card < gpus->count; card++)
		self->top_thread_pct[card] = NAN;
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
	free(self->top_thread_pct);
	free(self);
}

static double accounted_pct(const struct process *process, enum engine engine)
{
	return process_bypasses(process, engine) ? NAN : process->engine_pct[engine];
}

static void set_command_use(struct row *reading, const struct process_list *list, const char *why_unseen)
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
		row_set(reading, ids[i], !found && why_unseen ? NAN : sum[i]);
		if (!found && why_unseen)
			dict_set(&reading->absent, metrics[ids[i]].key, "%s", why_unseen);
		else if (gap && isnan(sum[i]))
			dict_set(&reading->absent, metrics[ids[i]].key, "the kernel does not time %s", gap);
	}
}

/* Hands the last scan to all that wait for it. */
static void report_scan(struct process_task *self, size_t card, bool scanned, struct row *reading)
{
	struct process_list *list = scanner_list(self->scanner, card);

	if (self->config.listener.see)
		self->config.listener.see(self->config.listener.context, card, list);
	if (self->continuous && !self->unread[card])
		sensor_task_see_processes(self->sensor_tasks[card], list);
	self->unread[card] = !scanned && sensor_task_search(self->sensor_tasks[card]) == SEARCH_NONE;
	self->top_thread_pct[card] = scanned ? process_list_top_thread_pct(list) : NAN;
	if (self->continuous && monitor_follows(&self->config))
		set_command_use(reading, list, scanner_why_followed_unseen(self->scanner));
	/* In a log, an empty list would say that nobody used the card. */
	if (rows_carry_lists(self) && !(self->config.process_usage && list->unlisted && !list->count))
		reading->processes = list;
	else
		process_list_free(list);
}

/* The highest scan level that the rows or any card's policy need. */
static enum search search_needed(const struct process_task *self)
{
	enum search most = self->config.processes || monitor_follows(&self->config) ? SEARCH_FULL : SEARCH_NONE;

	for (size_t i = 0; i < self->gpus->count && most != SEARCH_FULL; i++) {
		enum search search = sensor_task_search(self->sensor_tasks[i]);

		most = MAX(most, search);
	}
	return most;
}

/* Whether a card is awake whose processes are followed, or that its sensor task still believes is asleep. */
static bool any_watched_card_awake(const struct process_task *self)
{
	for (size_t i = 0; i < self->gpus->count; i++)
		if ((self->config.listener.see || scans_awake_cards(self) ||
		     sensor_task_search(self->sensor_tasks[i]) == SEARCH_ON_WAKING) &&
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
		if (self->config.processes || has_column(self, METRIC_CPU_TOP_THREAD))
			scanner_read_cpu(self->scanner);
		else if (self->config.process_usage)
			scanner_read_start_times(self->scanner);
		if (self->config.follow_pid)
			scanner_follow(self->scanner, self->config.follow_pid);
		if (self->config.follow_cgroup)
			scanner_follow_cgroup(self->scanner, self->config.follow_cgroup);
	}
	if (search != SEARCH_FULL && self->continuous && !any_watched_card_awake(self)) {
		scanner_pass(self->scanner);
		return false;
	}
	scanner_scan(self->scanner);
	return true;
}

static void take_new_ticks(struct process_task *self, int64_t now)
{
	pthread_mutex_lock(&self->task_lock);
	if (ticks_take(&self->ticks, &self->asked))
		self->due_ns = MIN(self->due_ns, ticks_next(self->ticks, now + READING_PERIOD_MIN_NS));
	pthread_mutex_unlock(&self->task_lock);
}

/* When the processes are next scanned, or NEVER. Short rows do not make the listener's or the threads' scans more
 * frequent. */
static int64_t scan_due_ns(const struct process_task *self, enum search search)
{
	const struct process_listener *listener = &self->config.listener;
	int64_t period_ns = listener->see ? listener->period_ns : NEVER;

	if (scans_awake_cards(self))
		period_ns = MIN(period_ns, THREAD_SCAN_PERIOD_NS);
	if (search == SEARCH_NONE && period_ns == NEVER)
		return NEVER;
	if (search != SEARCH_NONE || !self->continuous)
		return self->due_ns;
	return MAX(self->due_ns, ticks_next(self->ticks, self->scanned_ns + period_ns - self->ticks.period_ns));
}

static int64_t step(void *context)
{
	struct process_task *self = context;
	int64_t now = timebase_now(time_of(self));
	enum search search = search_needed(self);

	take_new_ticks(self, now);

	int64_t scan_ns = scan_due_ns(self, search);
	int64_t due_ns = reads_cpu(self) ? self->due_ns : scan_ns;

	if (scan_ns == NEVER)
		self->continuous = false;
	if (now < due_ns)
		return due_ns;

	bool scans = now >= scan_ns, scanned = scans && scan(self, search);
	int64_t done_ns = timebase_now(time_of(self));
	double cpu_pct =
		has_column(self, METRIC_CPU_BUSY) ? machine_cpu_busy_pct(&self->cpu, self->gpus->gpu[0].host) : NAN;

	for (size_t card = 0; card < self->gpus->count; card++) {
		struct row *reading = row_new(self->columns);

		reading->mono_ns = done_ns;
		/* A first scan is only a baseline, and must not weigh in a row's means as idle time. */
		reading->interval_ns = scans && !self->continuous ? 0 : done_ns - self->reported_ns;
		if (scans)
			report_scan(self, card, scanned, reading);
		row_set(reading, METRIC_CPU_BUSY, cpu_pct);
		row_set(reading, METRIC_CPU_TOP_THREAD, self->top_thread_pct[card]);
		if (rows_carry_lists(self) || monitor_follows(&self->config) || reads_cpu(self))
			sensor_task_queue(self->sensor_tasks[card], reading);
		else
			row_free(reading);
	}
	self->due_ns = ticks_next(self->ticks,
				  MAX(done_ns, (self->continuous ? self->due_ns : now) + READING_PERIOD_MIN_NS - 1));
	self->reported_ns = done_ns;
	if (scans) {
		self->scanned_ns = done_ns;
		self->continuous = true;
	}
	return self->due_ns;
}

int process_task_start(struct process_task *self, struct ticks ticks, struct error *err)
{
	self->ticks = ticks;
	self->scanned_ns = self->reported_ns = timebase_now(time_of(self));
	pthread_mutex_lock(&self->task_lock);

	int ret = timebase_start_task(time_of(self), "processes", step, self, &self->task, err);

	pthread_mutex_unlock(&self->task_lock);
	return ret;
}

void process_task_set_ticks(struct process_task *self, struct ticks ticks)
{
	pthread_mutex_lock(&self->task_lock);
	self->asked = ticks;
	pthread_mutex_unlock(&self->task_lock);
	process_task_wake(self);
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

	pthread_mutex_lock(&self->task_lock);
	if (self->task)
		time_of(self)->task_wake(self->task);
	pthread_mutex_unlock(&self->task_lock);
}
