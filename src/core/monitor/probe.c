#include "core/monitor/probe.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "core/device/runtime_pm.h"

#define QUEUE_MAX 64u
/* Whether the card can suspend changes with its displays, and when a laptop's power manager sees the charger go. */
#define AUTOSUSPEND_AGE_NS (5 * SECOND)
/* A card at rest is checked for work this often. */
#define REST_CHECK_NS (250 * MILLISECOND)

struct probe {
	struct probe_setup setup;
	struct task *task;
	atomic_bool cancelled;

	/* The task's own. */
	struct cadence cadence;
	int64_t due_ns, check_due_ns, last_reading_ns, autosuspend_read_ns;
	int node;
	bool node_refused, was_lost;

	pthread_mutex_t lock; /* Never held across I/O. */
	struct policy policy;
	bool resetting, needed_processes;
	struct row *queue[QUEUE_MAX];
	unsigned head, tail;
};

static void lock(struct probe *probe)
{
	pthread_mutex_lock(&probe->lock);
}

static void unlock(struct probe *probe)
{
	pthread_mutex_unlock(&probe->lock);
}

/* Starts or stops the sampler, and wakes the process scan, as the policy has decided meanwhile. */
static void apply_policy_and_unlock(struct probe *probe)
{
	bool needed = probe->needed_processes, needs = policy_search(&probe->policy) != SEARCH_NONE;

	probe->needed_processes = needs;
	if (probe->setup.sampler)
		sampler_set_polling(probe->setup.sampler, policy_polls(&probe->policy));
	unlock(probe);
	if (needs && !needed)
		probe->setup.on_needs_processes(probe->setup.context);
}

struct probe *probe_new(const struct probe_setup *setup)
{
	struct probe *probe = memory_new(1, sizeof(*probe));

	probe->setup = *setup;
	probe->policy = setup->policy;
	probe->node = -1;
	pthread_mutex_init(&probe->lock, NULL);
	sensors_choose(setup->sensors, setup->columns, setup->details);
	lock(probe);
	policy_begin(&probe->policy, gpu_presence(setup->gpu), host_now(setup->gpu->host));
	apply_policy_and_unlock(probe);
	return probe;
}

void probe_free(struct probe *probe)
{
	if (!probe)
		return;
	probe_stop(probe);
	while (probe->tail != probe->head)
		row_free(probe->queue[probe->tail++ % QUEUE_MAX]);
	sensors_free(probe->setup.sensors);
	pthread_mutex_destroy(&probe->lock);
	free(probe);
}

static void close_node(struct probe *probe)
{
	if (probe->node >= 0)
		HOST_CALL(probe->setup.gpu->host, close, probe->node);
	probe->node = -1;
}

/* A card that comes back has new files. */
static void note_return(struct probe *probe, bool lost)
{
	if (probe->was_lost && !lost) {
		sensors_free(probe->setup.sensors);
		probe->setup.sensors = sensors_new(probe->setup.gpu);
		sensors_choose(probe->setup.sensors, probe->setup.columns, probe->setup.details);
		probe->node_refused = false;
	}
	probe->was_lost = lost;
}

static void take_reading(struct probe *probe, const struct policy *decided, int64_t now)
{
	const struct probe_setup *setup = &probe->setup;
	struct sensors_request request = { .may_wake = policy_reads_sensors(decided, now),
					   .cancelled = &probe->cancelled };
	struct row *reading = row_new(setup->columns);

	if (policy_holds_node(decided) && probe->node < 0 && !probe->node_refused) {
		probe->node = driver_open_node(setup->gpu, NULL);
		probe->node_refused = probe->node == -EACCES;
	}
	request.node = probe->node;
	request.polling = policy_polls(decided);

	int ret = sensors_read(setup->sensors, &request, reading);
	double busy_pct = row_get(reading, METRIC_DRIVER_BUSY);

	if (ret == 0 && request.may_wake && policy_needs_firmware(decided) &&
	    setup->columns->column_of[METRIC_DRIVER_BUSY] < 0)
		busy_pct = sensors_read_busy(setup->sensors);
	reading->readings = 1;
	reading->mono_ns = host_now(setup->gpu->host);
	reading->interval_ns = CLAMP(reading->mono_ns - probe->last_reading_ns, 1, 2 * probe->cadence.period_ns);
	probe->last_reading_ns = reading->mono_ns;

	/* Newer kernels refuse a sleeping card's sensors with the same error as in a reset. */
	enum gpu_presence presence = ret == -ENODEV ? GPU_GONE : ret < 0 ? gpu_presence(setup->gpu) : GPU_AWAKE;

	lock(probe);
	probe->resetting = ret == -EBUSY && presence == GPU_AWAKE;
	if (presence != GPU_AWAKE)
		policy_see_presence(&probe->policy, presence, reading->mono_ns);
	else if (ret == 0 && request.may_wake)
		policy_see_firmware(&probe->policy, busy_pct, reading->mono_ns);
	apply_policy_and_unlock(probe);
	probe->was_lost = presence == GPU_GONE;
	reading->state = ret == -EBUSY && presence == GPU_AWAKE ? STATE_RESET : decided->state;
	probe_queue(probe, reading);
}

/* It decides nothing while the card is polled. */
static void follow_autosuspend(struct probe *probe, struct policy *decided, int64_t now)
{
	if (now - probe->autosuspend_read_ns < AUTOSUSPEND_AGE_NS || policy_follows_samples(decided))
		return;

	int64_t autosuspend_ns = runtime_pm_delay_ns(probe->setup.gpu);

	probe->autosuspend_read_ns = now;
	lock(probe);
	probe->policy.autosuspend_ns = autosuspend_ns;
	*decided = probe->policy;
	apply_policy_and_unlock(probe);
}

static void check_firmware(struct probe *probe)
{
	double busy_pct = sensors_read_busy(probe->setup.sensors);

	lock(probe);
	policy_see_firmware_check(&probe->policy, busy_pct, host_now(probe->setup.gpu->host));
	apply_policy_and_unlock(probe);
}

/* Never so near a reading that the firmware is asked more than ten times a second. */
static void schedule_check(struct probe *probe, int64_t now)
{
	bool fits = now + REST_CHECK_NS + READING_PERIOD_MIN_NS <= probe->due_ns;

	probe->check_due_ns = fits ? now + REST_CHECK_NS : NEVER;
}

static int64_t step(void *context)
{
	struct probe *probe = context;
	const struct gpu *gpu = probe->setup.gpu;
	int64_t now = host_now(gpu->host);
	bool due = now >= probe->due_ns, check_due = now >= probe->check_due_ns;
	enum gpu_presence presence = due || check_due ? gpu_presence(gpu) : GPU_AWAKE;

	lock(probe);
	/* A card that has just woken has no earlier reading that could stand for its power. */
	due |= check_due && presence == GPU_AWAKE && probe->policy.state == STATE_ASLEEP;
	if (due || check_due)
		policy_see_presence(&probe->policy, presence, now);
	policy_see_samples(&probe->policy,
			   probe->setup.sampler ? sampler_counts(probe->setup.sampler) : (struct sampler_counts){ 0 },
			   now);

	struct policy decided = probe->policy;

	apply_policy_and_unlock(probe);
	if (decided.state == STATE_ACTIVE || decided.state == STATE_IDLE)
		follow_autosuspend(probe, &decided, now);
	/* Closing wakes a card too, so it is done at once, while the card is still awake. */
	if (!policy_holds_node(&decided))
		close_node(probe);
	if (due) {
		int64_t began_ns = now;

		note_return(probe, decided.state == STATE_LOST);
		if (decided.state != STATE_LOST)
			take_reading(probe, &decided, now);
		now = host_now(gpu->host);
		probe->due_ns = cadence_next(probe->cadence,
					     MAX(now, MIN(probe->due_ns, began_ns) + READING_PERIOD_MIN_NS - 1));
	} else if (check_due && policy_checks_firmware(&decided)) {
		check_firmware(probe);
	}
	if (due || check_due)
		schedule_check(probe, now);

	lock(probe);

	int64_t next_ns = MIN(probe->due_ns, policy_deadline(&probe->policy));

	if (row_state_is_rest(probe->policy.state))
		next_ns = MIN(next_ns, probe->check_due_ns);
	unlock(probe);
	return next_ns;
}

int probe_start(struct probe *probe, struct cadence cadence, struct error *err)
{
	struct host *host = probe->setup.gpu->host;

	probe->cadence = cadence;
	probe->due_ns = probe->last_reading_ns = probe->autosuspend_read_ns = host_now(host);
	return timebase_start_task(host->time, "probe", step, probe, &probe->task, err);
}

void probe_stop(struct probe *probe)
{
	atomic_store(&probe->cancelled, true);
	timebase_stop_task(probe->setup.gpu->host->time, &probe->task);
	close_node(probe);
}

void probe_set_mode(struct probe *probe, enum power_mode mode)
{
	enum gpu_presence presence = gpu_presence(probe->setup.gpu);

	lock(probe);
	probe->policy.mode = mode;
	policy_see_presence(&probe->policy, presence, host_now(probe->setup.gpu->host));
	apply_policy_and_unlock(probe);
}

enum search probe_search(struct probe *probe)
{
	lock(probe);

	enum search search = policy_search(&probe->policy);

	unlock(probe);
	return search;
}

void probe_see_processes(struct probe *probe, const struct process_list *list)
{
	lock(probe);
	policy_see_processes(&probe->policy, list, host_now(probe->setup.gpu->host));
	apply_policy_and_unlock(probe);
}

const struct columns *probe_columns(const struct probe *probe)
{
	return probe->setup.columns;
}

void probe_queue(struct probe *probe, struct row *reading)
{
	lock(probe);

	bool room = probe->head - probe->tail < QUEUE_MAX;

	if (room)
		probe->queue[probe->head++ % QUEUE_MAX] = reading;
	unlock(probe);
	if (!room)
		row_free(reading);
}

struct row *probe_take(struct probe *probe, int64_t until_ns)
{
	struct row *reading = NULL;

	lock(probe);
	if (probe->tail != probe->head && probe->queue[probe->tail % QUEUE_MAX]->mono_ns <= until_ns)
		reading = probe->queue[probe->tail++ % QUEUE_MAX];
	unlock(probe);
	return reading;
}

struct probe_status probe_status(struct probe *probe)
{
	lock(probe);

	struct probe_status status = { probe->policy.state, policy_polls(&probe->policy) };

	if (probe->resetting && status.state != STATE_LOST)
		status.state = STATE_RESET;
	unlock(probe);
	return status;
}

struct rest_times probe_rest_times(struct probe *probe, int64_t until_ns)
{
	lock(probe);

	struct rest_times times = policy_rest_times(&probe->policy, until_ns);

	unlock(probe);
	return times;
}
