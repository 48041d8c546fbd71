#include "core/monitor/sensor_task.h"

#include <errno.h>
#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/number.h"
#include "core/device/runtime_pm.h"
#include "metric/row_queue.h"

#define QUEUE_MAX 64u
/* Whether the card can suspend changes with its displays, and when a laptop is unplugged. */
#define AUTOSUSPEND_AGE_NS (5 * SECOND)
/* An idle or sleeping card is checked for work this often. */
#define REST_CHECK_NS (250 * MILLISECOND)

struct sensor_task {
	struct sensor_task_setup setup;
	struct task *task;
	atomic_bool cancelled;

	/* Used only by the task. */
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

/* Starts or stops the sampler, and wakes the process scan, to match the policy. */
static void apply_policy_and_unlock(struct sensor_task *self)
{
	bool needed = self->needed_processes, needs = policy_search(&self->policy) != SEARCH_NONE;

	self->needed_processes = needs;
	if (self->setup.sampler)
		sampler_set_polling(self->setup.sampler, policy_polls(&self->policy));
	pthread_mutex_unlock(&self->lock);
	if (needs && !needed)
		self->setup.on_needs_processes(self->setup.context);
}

struct sensor_task *sensor_task_new(const struct sensor_task_setup *setup)
{
	struct sensor_task *self = memory_new(1, sizeof(*self));

	self->setup = *setup;
	self->policy = setup->policy;
	self->node = -1;
	self->readings = row_queue_new(QUEUE_MAX, "sensor readings were dropped because no row was made in time");
	pthread_mutex_init(&self->lock, NULL);
	sensors_choose(setup->sensors, setup->columns, setup->details);
	pthread_mutex_lock(&self->lock);
	policy_begin(&self->policy, gpu_presence(setup->gpu), host_now(setup->gpu->host));
	apply_policy_and_unlock(self);
	return self;
}

void sensor_task_free(struct sensor_task *self)
{
	if (!self)
		return;
	sensor_task_stop(self);
	row_queue_free(&self->readings);
	sensors_free(self->setup.sensors);
	pthread_mutex_destroy(&self->lock);
	free(self);
}

static void close_node(struct sensor_task *self)
{
	if (self->node >= 0)
		HOST_CALL(self->setup.gpu->host, close, self->node);
	self->node = -1;
}

/* A replugged card has new files. */
static void reopen_if_replugged(struct sensor_task *self, bool lost)
{
	if (self->was_lost && !lost) {
		sensors_free(self->setup.sensors);
		self->setup.sensors = sensors_new(self->setup.gpu);
		sensors_choose(self->setup.sensors, self->setup.columns, self->setup.details);
		self->node_refused = false;
	}
	self->was_lost = lost;
}

static void take_reading(struct sensor_task *self, const struct policy *decided, int64_t now)
{
	const struct sensor_task_setup *setup = &self->setup;
	struct sensors_request request = { .may_wake = policy_reads_sensors(decided, now),
					   .cancelled = &self->cancelled };
	struct row *reading = row_new(setup->columns);

	if (policy_holds_node(decided) && self->node < 0 && !self->node_refused) {
		self->node = driver_open_node(setup->gpu, NULL);
		self->node_refused = self->node == -EACCES;
	}
	request.node = self->node;
	request.polling = policy_polls(decided);

	int ret = sensors_read(setup->sensors, &request, reading);
	double busy_pct = row_get(reading, METRIC_DRIVER_BUSY);

	if (ret == 0 && request.may_wake && policy_needs_firmware(decided) &&
	    setup->columns->column_of[METRIC_DRIVER_BUSY] < 0)
		busy_pct = sensors_read_busy(setup->sensors);
	reading->readings = 1;
	reading->mono_ns = host_now(setup->gpu->host);
	reading->interval_ns = CLAMP(reading->mono_ns - self->last_reading_ns, 1, 2 * self->ticks.period_ns);
	self->last_reading_ns = reading->mono_ns;

	/* Newer kernels refuse a sleeping card's sensors with the same error as in a reset. */
	enum gpu_presence presence = ret == -ENODEV ? GPU_GONE : ret < 0 ? gpu_presence(setup->gpu) : GPU_AWAKE;

	pthread_mutex_lock(&self->lock);
	self->resetting = ret == -EBUSY && presence == GPU_AWAKE;
	if (presence != GPU_AWAKE)
		policy_see_presence(&self->policy, presence, reading->mono_ns);
	else if (ret == 0 && request.may_wake)
		policy_see_firmware(&self->policy, busy_pct, reading->mono_ns);
	apply_policy_and_unlock(self);
	self->was_lost = presence == GPU_GONE;
	reading->state = ret == -EBUSY && presence == GPU_AWAKE ? STATE_RESET : decided->state;
	sensor_task_queue(self, reading);
}

/* Not needed while the card is polled. */
static void follow_autosuspend(struct sensor_task *self, struct policy *decided, int64_t now)
{
	if (now - self->autosuspend_read_ns < AUTOSUSPEND_AGE_NS || policy_follows_samples(decided))
		return;

	int64_t autosuspend_ns = runtime_pm_delay_ns(self->setup.gpu);

	self->autosuspend_read_ns = now;
	pthread_mutex_lock(&self->lock);
	self->policy.autosuspend_ns = autosuspend_ns;
	*decided = self->policy;
	apply_policy_and_unlock(self);
}

static void check_firmware(struct sensor_task *self)
{
	double busy_pct = sensors_read_busy(self->setup.sensors);

	pthread_mutex_lock(&self->lock);
	policy_see_firmware_check(&self->policy, busy_pct, host_now(self->setup.gpu->host));
	apply_policy_and_unlock(self);
}

/* Skip a check so close to a reading that the firmware would be queried more than ten times a second. */
static void schedule_check(struct sensor_task *self, int64_t now)
{
	bool fits = now + REST_CHECK_NS + READING_PERIOD_MIN_NS <= self->due_ns;

	self->check_due_ns = fits ? now + REST_CHECK_NS : NEVER;
}

static void take_new_ticks(struct sensor_task *self)
{
	int64_t earliest_ns = host_now(self->setup.gpu->host) + READING_PERIOD_MIN_NS;

	SCOPED_LOCK(&self->lock);
	if (ticks_take(&self->ticks, &self->asked)) {
		self->due_ns = MIN(self->due_ns, ticks_next(self->ticks, earliest_ns));
		self->check_due_ns = NEVER;
	}
}

static int64_t step(void *context)
{
	struct sensor_task *self = context;

	take_new_ticks(self);

	const struct gpu *gpu = self->setup.gpu;
	int64_t now = host_now(gpu->host);
	bool due = now >= self->due_ns, check_due = now >= self->check_due_ns;
	enum gpu_presence presence = due || check_due ? gpu_presence(gpu) : GPU_AWAKE;

	pthread_mutex_lock(&self->lock);
	/* A card that has just woken has no valid power reading, so take one now. */
	due |= check_due && presence == GPU_AWAKE && self->policy.state == STATE_ASLEEP;
	if (due || check_due)
		policy_see_presence(&self->policy, presence, now);
	policy_see_samples(&self->policy,
			   self->setup.sampler ? sampler_counts(self->setup.sampler) : (struct sampler_counts){ 0 },
			   now);

	struct policy decided = self->policy;

	apply_policy_and_unlock(self);
	if (decided.state == STATE_ACTIVE || decided.state == STATE_IDLE)
		follow_autosuspend(self, &decided, now);
	/* Closing wakes a card too, so it is done at once, while the card is still awake. */
	if (!policy_holds_node(&decided))
		close_node(self);
	if (due) {
		int64_t began_ns = now;

		reopen_if_replugged(self, decided.state == STATE_LOST);
		if (decided.state != STATE_LOST)
			take_reading(self, &decided, now);
		now = host_now(gpu->host);
		self->due_ns =
			ticks_next(self->ticks, MAX(now, MIN(self->due_ns, began_ns) + READING_PERIOD_MIN_NS - 1));
	} else if (check_due && policy_checks_firmware(&decided)) {
		check_firmware(self);
	}
	if (due || check_due)
		schedule_check(self, now);

	SCOPED_LOCK(&self->lock);

	int64_t next_ns = MIN(self->due_ns, policy_deadline(&self->policy));

	if (row_state_is_rest(self->policy.state))
		next_ns = MIN(next_ns, self->check_due_ns);
	return next_ns;
}

int sensor_task_start(struct sensor_task *self, struct ticks ticks, struct error *err)
{
	struct host *host = self->setup.gpu->host;

	self->ticks = ticks;
	self->due_ns = self->last_reading_ns = self->autosuspend_read_ns = host_now(host);
	return timebase_start_task(host->time, "sensors", step, self, &self->task, err);
}

void sensor_task_set_ticks(struct sensor_task *self, struct ticks ticks)
{
	pthread_mutex_lock(&self->lock);
	self->asked = ticks;
	pthread_mutex_unlock(&self->lock);
	self->setup.gpu->host->time->task_wake(self->task);
}

void sensor_task_stop(struct sensor_task *self)
{
	atomic_store(&self->cancelled, true);
	timebase_stop_task(self->setup.gpu->host->time, &self->task);
	close_node(self);
}

void sensor_task_set_mode(struct sensor_task *self, enum power_mode mode)
{
	enum gpu_presence presence = gpu_presence(self->setup.gpu);

	pthread_mutex_lock(&self->lock);
	self->policy.mode = mode;
	policy_see_presence(&self->policy, presence, host_now(self->setup.gpu->host));
	apply_policy_and_unlock(self);
}

enum search sensor_task_search(struct sensor_task *self)
{
	SCOPED_LOCK(&self->lock);
	return policy_search(&self->policy);
}

void sensor_task_see_processes(struct sensor_task *self, const struct process_list *list)
{
	pthread_mutex_lock(&self->lock);
	policy_see_processes(&self->policy, list, host_now(self->setup.gpu->host));
	apply_policy_and_unlock(self);
}

const struct columns *sensor_task_columns(const struct sensor_task *self)
{
	return self->setup.columns;
}

void sensor_task_queue(struct sensor_task *self, struct row *reading)
{
	SCOPED_LOCK(&self->lock);
	row_queue_put(&self->readings, reading);
}

struct row *sensor_task_take(struct sensor_task *self, int64_t until_ns)
{
	struct row *reading = NULL;

	SCOPED_LOCK(&self->lock);
	if (self->readings.count && row_queue_peek(&self->readings, 0)->mono_ns <= until_ns)
		reading = row_queue_take(&self->readings);
	return reading;
}

struct sensor_task_status sensor_task_status(struct sensor_task *self)
{
	SCOPED_LOCK(&self->lock);

	struct sensor_task_status status = { self->policy.state, policy_polls(&self->policy) };

	if (self->resetting && status.state != STATE_LOST)
		status.state = STATE_RESET;
	return status;
}

struct rest_times sensor_task_rest_times(struct sensor_task *self, int64_t until_ns)
{
	SCOPED_LOCK(&self->lock);
	return policy_rest_times(&self->policy, until_ns);
}
