#include "core/monitor/sensor_task.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "core/device/runtime_pm.h"
#include "metric/row_queue.h"

#define QUEUE_MAX 64u
/* Whether the card can suspend changes with its displays, and when a laptop's power manager sees the charger go. */
#define AUTOSUSPEND_AGE_NS (5 * SECOND)
/* A card at rest is checked for work this often. */
#define REST_CHECK_NS (250 * MILLISECOND)

struct sensor_task {
	struct sensor_task_setup setup;
	struct task *task;
	atomic_bool cancelled;

	/* The task's own. */
	struct ticks ticks;
	int64_t due_ns, check_due_ns, last_reading_ns, autosuspend_read_ns;
	int node;
	bool node_refused, was_lost;

	pthread_mutex_t lock; /* Never held across I/O. */
	struct ticks asked; /* Zeroed unless `ticks` is to change. */
	struct policy policy;
	bool resetting, needed_processes;
	struct row_queue readings;
};

static void lock(struct sensor_task *sensor_task)
{
	pthread_mutex_lock(&sensor_task->lock);
}

static void unlock(struct sensor_task *sensor_task)
{
	pthread_mutex_unlock(&sensor_task->lock);
}

/* Starts or stops the sampler, and wakes the process scan, as the policy has decided meanwhile. */
static void apply_policy_and_unlock(struct sensor_task *sensor_task)
{
	bool needed = sensor_task->needed_processes, needs = policy_search(&sensor_task->policy) != SEARCH_NONE;

	sensor_task->needed_processes = needs;
	if (sensor_task->setup.sampler)
		sampler_set_polling(sensor_task->setup.sampler, policy_polls(&sensor_task->policy));
	unlock(sensor_task);
	if (needs && !needed)
		sensor_task->setup.on_needs_processes(sensor_task->setup.context);
}

struct sensor_task *sensor_task_new(const struct sensor_task_setup *setup)
{
	struct sensor_task *sensor_task = memory_new(1, sizeof(*sensor_task));

	sensor_task->setup = *setup;
	sensor_task->policy = setup->policy;
	sensor_task->node = -1;
	sensor_task->readings =
		row_queue_new(QUEUE_MAX, "sensor readings were dropped because no row was made in time");
	pthread_mutex_init(&sensor_task->lock, NULL);
	sensors_choose(setup->sensors, setup->columns, setup->details);
	lock(sensor_task);
	policy_begin(&sensor_task->policy, gpu_presence(setup->gpu), host_now(setup->gpu->host));
	apply_policy_and_unlock(sensor_task);
	return sensor_task;
}

void sensor_task_free(struct sensor_task *sensor_task)
{
	if (!sensor_task)
		return;
	sensor_task_stop(sensor_task);
	row_queue_free(&sensor_task->readings);
	sensors_free(sensor_task->setup.sensors);
	pthread_mutex_destroy(&sensor_task->lock);
	free(sensor_task);
}

static void close_node(struct sensor_task *sensor_task)
{
	if (sensor_task->node >= 0)
		HOST_CALL(sensor_task->setup.gpu->host, close, sensor_task->node);
	sensor_task->node = -1;
}

/* A card that comes back has new files. */
static void note_return(struct sensor_task *sensor_task, bool lost)
{
	if (sensor_task->was_lost && !lost) {
		sensors_free(sensor_task->setup.sensors);
		sensor_task->setup.sensors = sensors_new(sensor_task->setup.gpu);
		sensors_choose(sensor_task->setup.sensors, sensor_task->setup.columns, sensor_task->setup.details);
		sensor_task->node_refused = false;
	}
	sensor_task->was_lost = lost;
}

static void take_reading(struct sensor_task *sensor_task, const struct policy *decided, int64_t now)
{
	const struct sensor_task_setup *setup = &sensor_task->setup;
	struct sensors_request request = { .may_wake = policy_reads_sensors(decided, now),
					   .cancelled = &sensor_task->cancelled };
	struct row *reading = row_new(setup->columns);

	if (policy_holds_node(decided) && sensor_task->node < 0 && !sensor_task->node_refused) {
		sensor_task->node = driver_open_node(setup->gpu, NULL);
		sensor_task->node_refused = sensor_task->node == -EACCES;
	}
	request.node = sensor_task->node;
	request.polling = policy_polls(decided);

	int ret = sensors_read(setup->sensors, &request, reading);
	double busy_pct = row_get(reading, METRIC_DRIVER_BUSY);

	if (ret == 0 && request.may_wake && policy_needs_firmware(decided) &&
	    setup->columns->column_of[METRIC_DRIVER_BUSY] < 0)
		busy_pct = sensors_read_busy(setup->sensors);
	reading->readings = 1;
	reading->mono_ns = host_now(setup->gpu->host);
	reading->interval_ns =
		CLAMP(reading->mono_ns - sensor_task->last_reading_ns, 1, 2 * sensor_task->ticks.period_ns);
	sensor_task->last_reading_ns = reading->mono_ns;

	/* Newer kernels refuse a sleeping card's sensors with the same error as in a reset. */
	enum gpu_presence presence = ret == -ENODEV ? GPU_GONE : ret < 0 ? gpu_presence(setup->gpu) : GPU_AWAKE;

	lock(sensor_task);
	sensor_task->resetting = ret == -EBUSY && presence == GPU_AWAKE;
	if (presence != GPU_AWAKE)
		policy_see_presence(&sensor_task->policy, presence, reading->mono_ns);
	else if (ret == 0 && request.may_wake)
		policy_see_firmware(&sensor_task->policy, busy_pct, reading->mono_ns);
	apply_policy_and_unlock(sensor_task);
	sensor_task->was_lost = presence == GPU_GONE;
	reading->state = ret == -EBUSY && presence == GPU_AWAKE ? STATE_RESET : decided->state;
	sensor_task_queue(sensor_task, reading);
}

/* It decides nothing while the card is polled. */
static void follow_autosuspend(struct sensor_task *sensor_task, struct policy *decided, int64_t now)
{
	if (now - sensor_task->autosuspend_read_ns < AUTOSUSPEND_AGE_NS || policy_follows_samples(decided))
		return;

	int64_t autosuspend_ns = runtime_pm_delay_ns(sensor_task->setup.gpu);

	sensor_task->autosuspend_read_ns = now;
	lock(sensor_task);
	sensor_task->policy.autosuspend_ns = autosuspend_ns;
	*decided = sensor_task->policy;
	apply_policy_and_unlock(sensor_task);
}

static void check_firmware(struct sensor_task *sensor_task)
{
	double busy_pct = sensors_read_busy(sensor_task->setup.sensors);

	lock(sensor_task);
	policy_see_firmware_check(&sensor_task->policy, busy_pct, host_now(sensor_task->setup.gpu->host));
	apply_policy_and_unlock(sensor_task);
}

/* Never so near a reading that the firmware is asked more than ten times a second. */
static void schedule_check(struct sensor_task *sensor_task, int64_t now)
{
	bool fits = now + REST_CHECK_NS + READING_PERIOD_MIN_NS <= sensor_task->due_ns;

	sensor_task->check_due_ns = fits ? now + REST_CHECK_NS : NEVER;
}

static void take_new_ticks(struct sensor_task *sensor_task)
{
	int64_t earliest_ns = host_now(sensor_task->setup.gpu->host) + READING_PERIOD_MIN_NS;

	lock(sensor_task);
	if (ticks_take(&sensor_task->ticks, &sensor_task->asked)) {
		sensor_task->due_ns = MIN(sensor_task->due_ns, ticks_next(sensor_task->ticks, earliest_ns));
		sensor_task->check_due_ns = NEVER;
	}
	unlock(sensor_task);
}

static int64_t step(void *context)
{
	struct sensor_task *sensor_task = context;

	take_new_ticks(sensor_task);

	const struct gpu *gpu = sensor_task->setup.gpu;
	int64_t now = host_now(gpu->host);
	bool due = now >= sensor_task->due_ns, check_due = now >= sensor_task->check_due_ns;
	enum gpu_presence presence = due || check_due ? gpu_presence(gpu) : GPU_AWAKE;

	lock(sensor_task);
	/* A card that has just woken has no earlier reading that could stand for its power. */
	due |= check_due && presence == GPU_AWAKE && sensor_task->policy.state == STATE_ASLEEP;
	if (due || check_due)
		policy_see_presence(&sensor_task->policy, presence, now);
	policy_see_samples(&sensor_task->policy,
			   sensor_task->setup.sampler ? sampler_counts(sensor_task->setup.sampler)
						      : (struct sampler_counts){ 0 },
			   now);

	struct policy decided = sensor_task->policy;

	apply_policy_and_unlock(sensor_task);
	if (decided.state == STATE_ACTIVE || decided.state == STATE_IDLE)
		follow_autosuspend(sensor_task, &decided, now);
	/* Closing wakes a card too, so it is done at once, while the card is still awake. */
	if (!policy_holds_node(&decided))
		close_node(sensor_task);
	if (due) {
		int64_t began_ns = now;

		note_return(sensor_task, decided.state == STATE_LOST);
		if (decided.state != STATE_LOST)
			take_reading(sensor_task, &decided, now);
		now = host_now(gpu->host);
		sensor_task->due_ns = ticks_next(
			sensor_task->ticks, MAX(now, MIN(sensor_task->due_ns, began_ns) + READING_PERIOD_MIN_NS - 1));
	} else if (check_due && policy_checks_firmware(&decided)) {
		check_firmware(sensor_task);
	}
	if (due || check_due)
		schedule_check(sensor_task, now);

	lock(sensor_task);

	int64_t next_ns = MIN(sensor_task->due_ns, policy_deadline(&sensor_task->policy));

	if (row_state_is_rest(sensor_task->policy.state))
		next_ns = MIN(next_ns, sensor_task->check_due_ns);
	unlock(sensor_task);
	return next_ns;
}

int sensor_task_start(struct sensor_task *sensor_task, struct ticks ticks, struct error *err)
{
	struct host *host = sensor_task->setup.gpu->host;

	sensor_task->ticks = ticks;
	sensor_task->due_ns = sensor_task->last_reading_ns = sensor_task->autosuspend_read_ns = host_now(host);
	return timebase_start_task(host->time, "sensors", step, sensor_task, &sensor_task->task, err);
}

void sensor_task_set_ticks(struct sensor_task *sensor_task, struct ticks ticks)
{
	lock(sensor_task);
	sensor_task->asked = ticks;
	unlock(sensor_task);
	sensor_task->setup.gpu->host->time->task_wake(sensor_task->task);
}

void sensor_task_stop(struct sensor_task *sensor_task)
{
	atomic_store(&sensor_task->cancelled, true);
	timebase_stop_task(sensor_task->setup.gpu->host->time, &sensor_task->task);
	close_node(sensor_task);
}

void sensor_task_set_mode(struct sensor_task *sensor_task, enum power_mode mode)
{
	enum gpu_presence presence = gpu_presence(sensor_task->setup.gpu);

	lock(sensor_task);
	sensor_task->policy.mode = mode;
	policy_see_presence(&sensor_task->policy, presence, host_now(sensor_task->setup.gpu->host));
	apply_policy_and_unlock(sensor_task);
}

enum search sensor_task_search(struct sensor_task *sensor_task)
{
	lock(sensor_task);

	enum search search = policy_search(&sensor_task->policy);

	unlock(sensor_task);
	return search;
}

void sensor_task_see_processes(struct sensor_task *sensor_task, const struct process_list *list)
{
	lock(sensor_task);
	policy_see_processes(&sensor_task->policy, list, host_now(sensor_task->setup.gpu->host));
	apply_policy_and_unlock(sensor_task);
}

const struct columns *sensor_task_columns(const struct sensor_task *sensor_task)
{
	return sensor_task->setup.columns;
}

void sensor_task_queue(struct sensor_task *sensor_task, struct row *reading)
{
	lock(sensor_task);
	row_queue_put(&sensor_task->readings, reading);
	unlock(sensor_task);
}

struct row *sensor_task_take(struct sensor_task *sensor_task, int64_t until_ns)
{
	struct row *reading = NULL;

	lock(sensor_task);
	if (sensor_task->readings.count && row_queue_peek(&sensor_task->readings, 0)->mono_ns <= until_ns)
		reading = row_queue_take(&sensor_task->readings);
	unlock(sensor_task);
	return reading;
}

struct sensor_task_status sensor_task_status(struct sensor_task *sensor_task)
{
	lock(sensor_task);

	struct sensor_task_status status = { sensor_task->policy.state, policy_polls(&sensor_task->policy) };

	if (sensor_task->resetting && status.state != STATE_LOST)
		status.state = STATE_RESET;
	unlock(sensor_task);
	return status;
}

struct rest_times sensor_task_rest_times(struct sensor_task *sensor_task, int64_t until_ns)
{
	lock(sensor_task);

	struct rest_times times = policy_rest_times(&sensor_task->policy, until_ns);

	unlock(sensor_task);
	return times;
}
