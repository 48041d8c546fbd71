#include "core/monitor/policy.h"

#include "base/memory.h"
#include "base/number.h"
#include "core/monitor/ticks.h"
#include "metric/hold_times.h"

#define WINDOW_NS SECOND
#define WINDOW_SAMPLES_MIN 50
/* Not 0, or the terminal's redrawing of wavetop itself would keep the GPU polled. */
#define WORK_PCT 1.0
#define LIGHT_LOAD_PCT 5.0
#define FIRMWARE_WORK_PCT 2.0
#define FALSE_ALARM_MARGIN_PCT 5.0
#define SUSPEND_GRACE_NS (2 * SECOND)
/* An idle desktop's figure flickers below this, and missing the start of so light a load costs little. */
#define FIRMWARE_CHECK_PCT 20.0
/* After a longer gap, noticing the work a quarter of a second late costs the mean under two points. */
#define RECURRING_GAP_MAX_NS (15 * SECOND)
/* Powers of two, so that two wavetops pause at the same time, and do not take turns keeping the card awake. */
#define RETRY_PERIOD_MIN_NS (16 * SECOND)
#define RETRY_PERIOD_MAX_NS (128 * SECOND)
/* Without a reliable firmware load, only the registers can show work that fdinfo misses. */
#define BLIND_POLL_NS (3 * SECOND)
#define BLIND_POLL_WITH_GFXOFF_NS (30 * SECOND)

static bool can_suspend(const struct policy *policy)
{
	return policy->autosuspend_ns >= 0 && !policy->rocm_holds_card && !policy->stays_awake;
}

static bool may_poll(const struct policy *policy)
{
	return policy->has_registers && policy->mode != POWER_PASSIVE;
}

static bool samples_could_decide(const struct policy *policy)
{
	return may_poll(policy) && policy->samples_show_work;
}

/* Waiting for samples that never come would keep reading the sensors, and so keep the card awake. */
static bool samples_decide(const struct policy *policy)
{
	return samples_could_decide(policy) && !policy->samples_fail;
}

/* Monitoring that does not affect the card's power need never pause. */
static bool may_rest(const struct policy *policy)
{
	return policy->mode != POWER_ALWAYS &&
	       ((may_poll(policy) && !policy->samples_miss_work) || can_suspend(policy));
}

/* Also while something else keeps the card awake: once that ends, our sensor reads must not keep it awake. */
static bool needs_idle_detection(const struct policy *policy)
{
	return may_rest(policy) || (policy->mode != POWER_ALWAYS && policy->autosuspend_ns >= 0);
}

struct rest_times policy_rest_times(const struct policy *policy, int64_t until_ns)
{
	enum row_state state = until_ns >= policy->since_ns ? policy->state : policy->state_before;
	struct rest_times times = policy->rested;

	if (state == STATE_IDLE)
		times.idle_ns += until_ns - policy->since_ns;
	else if (state == STATE_ASLEEP)
		times.asleep_ns += until_ns - policy->since_ns;
	return times;
}

static void enter(struct policy *policy, enum row_state state, int64_t now)
{
	if (policy->state == state)
		return;
	now = MAX(now, policy->since_ns);
	policy->rested = policy_rest_times(policy, now);
	policy->state_before = policy->state;
	policy->state = state;
	policy->since_ns = policy->touched_ns = policy->window_ns = now;
	policy->firmware_triggered = false;
	if (state == STATE_ASLEEP || state == STATE_LOST) {
		policy->worked_ns = policy->linger_ns = policy->retry_period_ns = 0;
		policy->stays_awake = policy->rocm_holds_card = false;
	}
}

void policy_begin(struct policy *policy, enum gpu_presence presence, int64_t now)
{
	policy->state = STATE_LOST;
	policy->firmware_pct = policy->false_alarm_pct = NAN;
	policy_see_presence(policy, presence, now);
}

static void schedule_retry(struct policy *policy, int64_t now)
{
	policy->retry_ns = ticks_next((struct ticks){ 0, policy->retry_period_ns }, now + RETRY_PERIOD_MIN_NS / 2);
}

/* No file shows a user queue, or the card's audio function in use. The only test is to leave the card idle. */
static void detect_failed_suspend(struct policy *policy, int64_t now)
{
	if (!can_suspend(policy) || now - policy->touched_ns < policy->autosuspend_ns + SUSPEND_GRACE_NS)
		return;
	policy->stays_awake = true;
	policy->retry_period_ns = CLAMP(2 * policy->retry_period_ns, RETRY_PERIOD_MIN_NS, RETRY_PERIOD_MAX_NS);
	schedule_retry(policy, now);
}

static void retry_suspend(struct policy *policy, int64_t now)
{
	if (!policy->stays_awake || now < policy->retry_ns)
		return;
	/* Not while work may return: the card is not monitored during a retry. */
	policy->stays_awake = policy->worked_ns && now - policy->worked_ns < RECURRING_GAP_MAX_NS;
	schedule_retry(policy, now);
}

void policy_see_presence(struct policy *policy, enum gpu_presence presence, int64_t now)
{
	if (presence == GPU_GONE)
		enter(policy, STATE_LOST, now);
	else if (presence == GPU_ASLEEP && policy->mode != POWER_ALWAYS)
		enter(policy, STATE_ASLEEP, now);
	/* A card is most often woken by work, and waking has restarted its suspend timer anyway. */
	else if (policy->state != STATE_IDLE || !may_rest(policy) || now < policy->work_until_ns)
		enter(policy, STATE_ACTIVE, now);
	else
		detect_failed_suspend(policy, now);
	/* A card that is not polled has nothing to pause while it stays awake, so it is never idle. */
	if (policy->state == STATE_IDLE || !may_rest(policy))
		retry_suspend(policy, now);
}

/* Keep polling through the gaps of recurring work, unless the card could have slept in such a gap. */
static void note_work(struct policy *policy, double work_pct, int64_t now)
{
	if (!(work_pct >= LIGHT_LOAD_PCT))
		return;

	int64_t gap_ns = policy->worked_ns ? now - policy->worked_ns : NEVER;
	int64_t gap_max_ns = can_suspend(policy) ? policy->autosuspend_ns + SUSPEND_GRACE_NS + WINDOW_NS : NEVER;

	if (gap_ns > MIN(gap_max_ns, RECURRING_GAP_MAX_NS))
		policy->linger_ns = 0;
	else if (gap_ns > WORK_HOLDS_NS)
		policy->linger_ns = MAX(policy->linger_ns, gap_ns * 3 / 2 + WINDOW_NS);
	policy->worked_ns = now;
}

/* NAN if the window has too little data. */
static double window_work_pct(const struct policy *policy, struct sampler_counts counts)
{
	uint64_t taken = counts.taken - policy->window_counts.taken;

	if (!samples_decide(policy))
		return isnan(policy->firmware_pct) && !can_suspend(policy) ? NAN : 0;
	if (taken < WINDOW_SAMPLES_MIN && (taken == 0 || counts.working == policy->window_counts.working))
		return NAN;
	return 100.0 * (double)(counts.working - policy->window_counts.working) / (double)taken;
}

void policy_see_samples(struct policy *policy, struct sampler_counts counts, int64_t now)
{
	/* A failed read does not mean idle: allow time to check the firmware and fdinfo. */
	if (counts.failing && !policy->samples_fail && policy->state == STATE_ACTIVE) {
		policy->work_until_ns = now + WORK_HOLDS_NS;
		policy->firmware_triggered = false;
	}
	policy->samples_fail = counts.failing;
	if (policy->state != STATE_ACTIVE)
		policy->window_counts = counts;

	if (now < policy_deadline(policy))
		return;

	double work_pct = window_work_pct(policy, counts);

	policy->window_ns = now;
	if (isnan(work_pct))
		return;
	policy->window_counts = counts;
	policy->light_load = work_pct < LIGHT_LOAD_PCT;
	note_work(policy, work_pct, now);
	if (work_pct < WORK_PCT && now >= MAX(policy->work_until_ns, policy->worked_ns + policy->linger_ns)) {
		if (policy->firmware_triggered)
			policy->false_alarm_pct = policy->firmware_pct;
		enter(policy, STATE_IDLE, now);
	}
	policy->firmware_triggered = false;
}

void policy_see_processes(struct policy *policy, const struct process_list *list, int64_t now)
{
	double work_pct = 0, video_pct = 0;

	/* kfd_bind_process_to_device() keeps the card awake until the process ends. */
	policy->rocm_holds_card = false;
	for (const struct process *process = list->process; process < list->process + list->count; process++) {
		const double *pct = process->engine_pct;

		/* fmax() ignores NAN. ROCm's waves are work, though no engine time shows them. */
		work_pct += fmax(pct[ENGINE_GFX], 0) + fmax(pct[ENGINE_COMPUTE], 0) + fmax(pct[ENGINE_DMA], 0);
		work_pct += process->compute_units > 0 ? 100 : 0;
		video_pct += fmax(process_video_pct(process), 0);
		policy->rocm_holds_card |= process->rocm;
	}
	note_work(policy, work_pct, now);
	if (video_pct >= WORK_PCT)
		policy->video_until_ns = now + WORK_HOLDS_NS;
	if (work_pct >= WORK_PCT || (video_pct >= WORK_PCT && policy->samples_show_video)) {
		policy->work_until_ns = now + WORK_HOLDS_NS;
		if (policy->state == STATE_IDLE)
			enter(policy, STATE_ACTIVE, now);
	}
}

static bool is_blind(const struct policy *policy)
{
	return isnan(policy->firmware_pct) || policy->false_alarm_pct + FALSE_ALARM_MARGIN_PCT > 100;
}

static bool is_blind_poll_due(const struct policy *policy, int64_t now)
{
	return is_blind(policy) &&
	       now - policy->since_ns >= (policy->has_gfxoff ? BLIND_POLL_WITH_GFXOFF_NS : BLIND_POLL_NS);
}

void policy_see_firmware(struct policy *policy, double busy_pct, int64_t now)
{
	/* Some firmware reports busy when idle. After such a false alarm, the load must rise to count again. */
	bool busy = busy_pct >= FIRMWARE_WORK_PCT && !(busy_pct < policy->false_alarm_pct + FALSE_ALARM_MARGIN_PCT);

	policy->touched_ns = now;
	if (busy_pct < FIRMWARE_WORK_PCT)
		policy->false_alarm_pct = NAN;
	if (!policy_needs_firmware(policy))
		return;
	policy->firmware_pct = busy_pct;
	if (busy && !samples_decide(policy)) {
		policy->work_until_ns = now + WORK_HOLDS_NS;
		note_work(policy, busy_pct, now);
	}
	if (policy->state == STATE_IDLE && (busy || (samples_could_decide(policy) && is_blind_poll_due(policy, now)))) {
		enter(policy, STATE_ACTIVE, now);
		policy->firmware_triggered = busy && samples_decide(policy);
	}
}

void policy_see_firmware_check(struct policy *policy, double busy_pct, int64_t now)
{
	if (busy_pct >= FIRMWARE_CHECK_PCT)
		policy_see_firmware(policy, busy_pct, now);
}

bool policy_polls(const struct policy *policy)
{
	return policy->state == STATE_ACTIVE && may_poll(policy);
}

bool policy_follows_samples(const struct policy *policy)
{
	return policy->state == STATE_ACTIVE && samples_decide(policy);
}

bool policy_reads_sensors(const struct policy *policy, int64_t now)
{
	if (policy->state != STATE_IDLE)
		return policy->state == STATE_ACTIVE;
	return !can_suspend(policy) || now < policy->video_until_ns;
}

bool policy_holds_node(const struct policy *policy)
{
	return policy->state == STATE_ACTIVE || (policy->state == STATE_IDLE && !can_suspend(policy));
}

bool policy_needs_firmware(const struct policy *policy)
{
	return needs_idle_detection(policy) && (policy->state == STATE_IDLE || !samples_decide(policy));
}

bool policy_checks_firmware(const struct policy *policy)
{
	return policy->state == STATE_IDLE && !can_suspend(policy) && samples_could_decide(policy) && !is_blind(policy);
}

enum search policy_search(const struct policy *policy)
{
	/* Only a scan shows that the last ROCm process has ended. */
	if (!may_rest(policy))
		return policy->rocm_holds_card && needs_idle_detection(policy) ? SEARCH_FULL : SEARCH_NONE;
	if (policy->state == STATE_LOST || (policy->state == STATE_ACTIVE && !policy->light_load))
		return SEARCH_NONE;
	return policy->state == STATE_ASLEEP ? SEARCH_ON_WAKING : SEARCH_FULL;
}

int64_t policy_deadline(const struct policy *policy)
{
	return policy->state == STATE_ACTIVE && may_rest(policy) ? policy->window_ns + WINDOW_NS : NEVER;
}
