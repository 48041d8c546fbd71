#include "core/monitor/policy.h"

#include "base/memory.h"
#include "base/number.h"

#define WINDOW_NS SECOND
#define WINDOW_SAMPLES_MIN 50
/* Not 0, or the terminal's redrawing of wavetop itself would keep the GPU polled. */
#define WORK_PCT 1.0
#define LIGHT_LOAD_PCT 5.0
#define FIRMWARE_WORK_PCT 2.0
#define FALSE_ALARM_MARGIN_PCT 5.0
/* Longer than the time between two scans or readings. */
#define VOUCH_NS (1500 * MILLISECOND)
#define SUSPEND_GRACE_NS (2 * SECOND)
/* Without a firmware figure to trust, only the registers can show work that fdinfo hides. */
#define BLIND_LOOK_NS (3 * SECOND)
#define BLIND_LOOK_WITH_GFXOFF_NS (30 * SECOND)

static bool can_suspend(const struct policy *policy)
{
	return policy->autosuspend_ns >= 0;
}

static bool may_poll(const struct policy *policy)
{
	return policy->has_registers && policy->mode != POWER_PASSIVE;
}

static bool samples_could_decide(const struct policy *policy)
{
	return may_poll(policy) && policy->samples_show_work;
}

/* To wait for samples that never come would keep the sensors read, and so the card awake. */
static bool samples_decide(const struct policy *policy)
{
	return samples_could_decide(policy) && !policy->samples_fail;
}

/* Watching that costs the card nothing need never pause. */
static bool may_rest(const struct policy *policy)
{
	return policy->mode != POWER_ALWAYS && (may_poll(policy) || can_suspend(policy));
}

static void enter(struct policy *policy, enum row_state state, int64_t now)
{
	if (policy->state == state)
		return;
	policy->state = state;
	policy->since_ns = policy->touched_ns = policy->window_ns = now;
	policy->on_firmware_word = false;
}

void policy_begin(struct policy *policy, enum gpu_presence presence, int64_t now)
{
	policy->state = STATE_LOST;
	policy->firmware_pct = policy->false_alarm_pct = NAN;
	policy_see_presence(policy, presence, now);
}

void policy_see_presence(struct policy *policy, enum gpu_presence presence, int64_t now)
{
	if (presence == GPU_GONE)
		enter(policy, STATE_LOST, now);
	else if (presence == GPU_ASLEEP && policy->mode != POWER_ALWAYS)
		enter(policy, STATE_ASLEEP, now);
	else if (policy->state == STATE_LOST || !may_rest(policy) || now < policy->work_until_ns)
		enter(policy, STATE_ACTIVE, now);
	else if (policy->state == STATE_ASLEEP)
		enter(policy, STATE_IDLE, now);
}

/* NAN while the window cannot tell. */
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
	/* A failure says nothing of the work, and the firmware and fdinfo have yet to be asked. */
	if (counts.failing && !policy->samples_fail && policy->state == STATE_ACTIVE) {
		policy->work_until_ns = now + VOUCH_NS;
		policy->on_firmware_word = false;
	}
	policy->samples_fail = counts.failing;
	if (policy->state != STATE_ACTIVE)
		policy->window_counts = counts;

	double work_pct = window_work_pct(policy, counts);
	/* Plain work may end a window early, at a reading of the sensors, which saves a wake-up. */
	int64_t early_ns = work_pct >= LIGHT_LOAD_PCT ? WINDOW_NS / 2 : 0;

	if (now < policy_deadline(policy) - early_ns)
		return;
	policy->window_ns = now;
	if (isnan(work_pct))
		return;
	policy->window_counts = counts;
	policy->light_load = work_pct < LIGHT_LOAD_PCT;
	if (work_pct < WORK_PCT && now >= policy->work_until_ns) {
		if (policy->on_firmware_word)
			policy->false_alarm_pct = policy->firmware_pct;
		enter(policy, STATE_IDLE, now);
	}
	policy->on_firmware_word = false;
}

void policy_see_processes(struct policy *policy, double work_pct, double video_pct, int64_t now)
{
	if (video_pct >= WORK_PCT)
		policy->video_until_ns = now + VOUCH_NS;
	if (work_pct >= WORK_PCT || (video_pct >= WORK_PCT && policy->samples_show_video)) {
		policy->work_until_ns = now + VOUCH_NS;
		if (policy->state == STATE_IDLE)
			enter(policy, STATE_ACTIVE, now);
	}
}

static bool is_blind(const struct policy *policy)
{
	return isnan(policy->firmware_pct) || policy->false_alarm_pct + FALSE_ALARM_MARGIN_PCT > 100;
}

static bool is_blind_look_due(const struct policy *policy, int64_t now)
{
	return is_blind(policy) &&
	       now - policy->since_ns >= (policy->has_gfxoff ? BLIND_LOOK_WITH_GFXOFF_NS : BLIND_LOOK_NS);
}

void policy_see_firmware(struct policy *policy, double busy_pct, int64_t now)
{
	/* Some firmware says busy when it is not. A figure that the registers have refuted must rise to count again. */
	bool busy = busy_pct >= FIRMWARE_WORK_PCT && !(busy_pct < policy->false_alarm_pct + FALSE_ALARM_MARGIN_PCT);

	policy->touched_ns = now;
	if (busy_pct < FIRMWARE_WORK_PCT)
		policy->false_alarm_pct = NAN;
	if (!policy_needs_firmware(policy))
		return;
	policy->firmware_pct = busy_pct;
	if (busy && !samples_decide(policy))
		policy->work_until_ns = now + VOUCH_NS;
	if (policy->state == STATE_IDLE && (busy || (samples_could_decide(policy) && is_blind_look_due(policy, now)))) {
		enter(policy, STATE_ACTIVE, now);
		policy->on_firmware_word = busy && samples_decide(policy);
	}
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
	return !can_suspend(policy) || now < policy->video_until_ns ||
	       now - policy->touched_ns >= policy->autosuspend_ns + SUSPEND_GRACE_NS;
}

bool policy_holds_node(const struct policy *policy)
{
	return policy->state == STATE_ACTIVE || (policy->state == STATE_IDLE && !can_suspend(policy));
}

bool policy_needs_firmware(const struct policy *policy)
{
	return may_rest(policy) && (policy->state == STATE_IDLE || !samples_decide(policy));
}

enum search policy_search(const struct policy *policy)
{
	if (!may_rest(policy) || policy->state == STATE_LOST || (policy->state == STATE_ACTIVE && !policy->light_load))
		return SEARCH_NONE;
	if (policy->state == STATE_ASLEEP)
		return SEARCH_ON_WAKING;
	if (policy_follows_samples(policy))
		return SEARCH_UNHURRIED;
	return can_suspend(policy) || is_blind(policy) ? SEARCH_FULL : SEARCH_UNHURRIED;
}

int64_t policy_deadline(const struct policy *policy)
{
	return policy->state == STATE_ACTIVE && may_rest(policy) ? policy->window_ns + WINDOW_NS : NEVER;
}
