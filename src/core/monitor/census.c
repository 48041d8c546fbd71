#include "core/monitor/census.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "core/processes/scanner.h"

struct census {
	const struct gpu_list *gpus;
	struct probe *const *probes;
	const struct columns *columns;
	struct monitor_config config;
	struct occupancy_guard guard;
	struct scanner *scanner;
	struct cadence cadence;
	int64_t due_ns, scanned_ns;
	bool continuous; /* The last scan was one period ago, so that shares since then are news. */
	bool *unread; /* By card: the last scan was passed over while it worked, so the next holds old work. */

	pthread_mutex_t task_lock; /* Probes wake the task until they are stopped. */
	struct task *task;
};

static struct timebase *time_of(const struct census *census)
{
	return census->gpus->gpu[0].host->time;
}

struct census *census_new(const struct gpu_list *gpus, struct probe *const *probes, const struct columns *columns,
			  const struct monitor_config *config, struct occupancy_guard guard)
{
	struct census *census = memory_new(1, sizeof(*census));

	*census = (struct census){
		.gpus = gpus, .probes = probes, .columns = columns, .config = *config, .guard = guard
	};
	census->unread = memory_new(gpus->count, sizeof(*census->unread));
	pthread_mutex_init(&census->task_lock, NULL);
	return census;
}

void census_free(struct census *census)
{
	if (!census)
		return;
	census_stop(census);
	if (census->scanner)
		scanner_free(census->scanner);
	pthread_mutex_destroy(&census->task_lock);
	free(census->unread);
	free(census);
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

static void report(struct census *census, size_t card, int64_t now)
{
	struct process_list *list = scanner_list(census->scanner, card);

	if (census->continuous && !census->unread[card])
		probe_see_processes(census->probes[card], list);
	if (census->config.processes || census->config.follow_pid) {
		struct row *reading = row_new(census->columns);

		reading->mono_ns = now;
		reading->interval_ns = now - census->scanned_ns;
		if (census->continuous)
			set_command_use(reading, list);
		if (census->config.processes) {
			reading->processes = list;
			list = NULL;
		}
		probe_queue(census->probes[card], reading);
	}
	process_list_free(list);
}

/* The most that the rows or any card's policy ask for. */
static enum search search_asked(const struct census *census)
{
	enum search most = census->config.processes || census->config.follow_pid ? SEARCH_FULL : SEARCH_NONE;

	for (size_t i = 0; i < census->gpus->count && most != SEARCH_FULL; i++) {
		enum search search = probe_search(census->probes[i]);

		most = MAX(most, search);
	}
	return most;
}

/* The probes may not have seen it yet. */
static bool a_card_has_woken(const struct census *census)
{
	for (size_t i = 0; i < census->gpus->count; i++)
		if (probe_search(census->probes[i]) == SEARCH_ON_WAKING &&
		    gpu_presence(&census->gpus->gpu[i]) != GPU_ASLEEP)
			return true;
	return false;
}

/* False if nothing had to be read. */
static bool scan(struct census *census, enum search search)
{
	if (!census->scanner) {
		census->scanner = scanner_new(census->gpus->gpu[0].host, census->gpus);
		scanner_read_occupancy(census->scanner, census->guard);
		if (census->config.follow_pid)
			scanner_follow(census->scanner, census->config.follow_pid);
	}
	if (search == SEARCH_ON_WAKING && census->continuous && !a_card_has_woken(census)) {
		scanner_pass(census->scanner);
		return false;
	}
	scanner_scan(census->scanner);
	return true;
}

static int64_t step(void *context)
{
	struct census *census = context;
	int64_t now = timebase_now(time_of(census));
	enum search search = search_asked(census);

	if (search == SEARCH_NONE) {
		census->continuous = false;
		return NEVER;
	}
	if (now < census->due_ns)
		return census->due_ns;

	bool scanned = scan(census, search);
	int64_t scanned_ns = timebase_now(time_of(census));

	for (size_t card = 0; card < census->gpus->count; card++) {
		report(census, card, scanned_ns);
		census->unread[card] = !scanned && probe_search(census->probes[card]) == SEARCH_NONE;
	}
	census->due_ns = cadence_next(census->cadence, MAX(scanned_ns, (census->continuous ? census->due_ns : now) +
									       READING_PERIOD_MIN_NS - 1));
	census->scanned_ns = scanned_ns;
	census->continuous = true;
	return census->due_ns;
}

int census_start(struct census *census, struct cadence cadence, struct error *err)
{
	census->cadence = cadence;
	census->scanned_ns = timebase_now(time_of(census));
	pthread_mutex_lock(&census->task_lock);

	int ret = timebase_start_task(time_of(census), "processes", step, census, &census->task, err);

	pthread_mutex_unlock(&census->task_lock);
	return ret;
}

void census_stop(struct census *census)
{
	pthread_mutex_lock(&census->task_lock);

	struct task *task = census->task;

	census->task = NULL;
	pthread_mutex_unlock(&census->task_lock);
	timebase_stop_task(time_of(census), &task);
}

void census_wake(void *context)
{
	struct census *census = context;

	pthread_mutex_lock(&census->task_lock);
	if (census->task)
		time_of(census)->task_wake(census->task);
	pthread_mutex_unlock(&census->task_lock);
}
