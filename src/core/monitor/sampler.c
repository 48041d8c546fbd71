#include "core/monitor/sampler.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/random.h"
#include "base/text.h"
#include "core/monitor/jitter.h"
#include "core/monitor/reads.h"

#define RING_SAMPLES 4096u
/* A longer pause between reads would let the firmware enter and leave GFXOFF around each sample. */
#define KEEP_AWAKE_NS (60 * MILLISECOND)
/* A slower read was blocked by a reset or a resume, so its sample is discarded. */
#define READ_MAX_NS (100 * MILLISECOND)
#define FAILURES_BEFORE_BACKOFF 10
#define BACKOFF_NS SECOND

struct sampler {
	const struct gpu *gpu;
	const struct plan *plan;
	enum register_access access;
	int rate_hz;
	bool has_gfxoff;
	struct task *task;

	/* Used only by the task. */
	struct registers *registers;
	struct reads reads;
	bool probed, refused;
	bool engines_working; /* When their registers were last read. */
	int failures;
	struct jitter jitter;
	int64_t slot_ns, second_ns, due_ns, reopen_ns;
	int slot; /* The next to be scheduled, within the second that begins at second_ns. */
	struct sampler_counts counts;

	atomic_bool polling, light, failing, failure_pending;
	struct error failure; /* Owned by the task while failure_pending is false. */
	_Atomic int64_t blocked_since, taken_ns;
	_Atomic uint64_t taken, working, all_ones, skipped;

	char *ring;
	size_t stride;
	atomic_uint head, tail;
};

static struct sample *ring_at(const struct sampler *sampler, unsigned position)
{
	return (struct sample *)(sampler->ring + position % RING_SAMPLES * sampler->stride);
}

struct sampler *sampler_new(const struct gpu *gpu, enum register_access access, const struct plan *plan, int rate_hz)
{
	struct sampler *sampler = memory_new(1, sizeof(*sampler));

	sampler->gpu = gpu;
	sampler->plan = plan;
	sampler->access = access;
	sampler->rate_hz = rate_hz;
	sampler->has_gfxoff = gpu_may_have_gfxoff(gpu);
	sampler->slot_ns = SECOND / rate_hz;
	sampler->blocked_since = NEVER;
	sampler->stride = sizeof(struct sample) + (plan->count + 1) / 2 * sizeof(int64_t);
	sampler->ring = memory_new(RING_SAMPLES, sampler->stride);
	return sampler;
}

static void close_card(struct sampler *sampler)
{
	registers_close(sampler->registers);
	sampler->registers = NULL;
}

void sampler_free(struct sampler *sampler)
{
	if (!sampler)
		return;
	sampler_stop(sampler);
	free(sampler->ring);
	free(sampler);
}

static int open_card(struct sampler *sampler, struct error *err)
{
	int ret = registers_open(sampler->gpu, sampler->access, false, &sampler->registers, err);

	if (ret == 0 && !sampler->probed) {
		ret = reads_probe(&sampler->reads, sampler->plan, sampler->gpu, sampler->registers, err);
		sampler->probed = ret == 0;
		sampler->refused = ret == -ENOTSUP;
	}
	if (ret < 0)
		close_card(sampler);
	return ret;
}

int sampler_check(struct sampler *sampler, struct dict *absent, struct error *err)
{
	char key[METRIC_KEY_MAX];
	int ret = open_card(sampler, err);

	for (size_t i = 0; ret == 0 && i < sampler->plan->count; i++) {
		text_lower(text_format(key, sizeof(key), "%s.*", sampler->plan->registers[i].status->name));
		if (sampler->reads.why_left_out[i])
			dict_set(absent, key, "%s", sampler->reads.why_left_out[i]);
	}
	return ret;
}

/* Skip slots that are more than one slot overdue: a catch-up burst would count one moment many times. */
static void schedule_after(struct sampler *sampler, int64_t now)
{
	int64_t oldest_ns = now - sampler->slot_ns;

	do {
		if (oldest_ns - sampler->second_ns >= 2 * SECOND) {
			sampler->second_ns += (oldest_ns - sampler->second_ns) / SECOND * SECOND;
			sampler->slot = 0;
		}
		sampler->due_ns = sampler->second_ns + sampler->slot * SECOND / sampler->rate_hz +
				  jitter_next(&sampler->jitter, (uint32_t)sampler->slot_ns);
		if (++sampler->slot == sampler->rate_hz) {
			sampler->slot = 0;
			sampler->second_ns += SECOND;
		}
	} while (sampler->due_ns < oldest_ns);
}

static void back_off(struct sampler *sampler, const struct error *err, int64_t now)
{
	close_card(sampler);
	sampler->failures = 0;
	sampler->reopen_ns = sampler->refused ? NEVER : now + BACKOFF_NS;
	if (!sampler->failing && !atomic_load(&sampler->failure_pending)) {
		sampler->failure = *err;
		atomic_store(&sampler->failure_pending, true);
	}
	sampler->failing = true;
}

static void note_failed_read(struct sampler *sampler, int cause, int64_t now)
{
	struct error err;

	if (cause != -ENODEV && ++sampler->failures < FAILURES_BEFORE_BACKOFF)
		return;
	error_format(&err, cause, "%s: cannot read the status registers: %s", sampler->gpu->id, strerror(-cause));
	back_off(sampler, &err, now);
}

static void publish(struct sampler *sampler, const struct sample *sample, unsigned head, bool has_engines)
{
	const struct plan *plan = sampler->plan;
	bool working = false, known = false, engines_working = false;

	for (size_t i = 0; i < plan->count; i++) {
		bool at_work = plan_is_working(&plan->registers[i], sample->value[i]);

		working |= at_work;
		engines_working |= at_work && (int)i != plan->status_index;
		known |= sample->value[i] != VALUE_UNKNOWN;
	}
	if (!known || (plan->status_index >= 0 && sample->value[plan->status_index] == VALUE_UNKNOWN)) {
		atomic_store_explicit(&sampler->all_ones, ++sampler->counts.all_ones, memory_order_relaxed);
		return;
	}
	if (has_engines)
		sampler->engines_working = engines_working;
	working |= sampler->engines_working;
	atomic_store_explicit(&sampler->working, sampler->counts.working += working, memory_order_relaxed);
	atomic_store_explicit(&sampler->taken, ++sampler->counts.taken, memory_order_relaxed);
	atomic_store_explicit(&sampler->taken_ns, sample->time_ns, memory_order_relaxed);
	atomic_store_explicit(&sampler->head, head + 1, memory_order_release);
}

/* By chance, since every second sample would be a fixed rate again. */
static const struct read_runs *choose_runs(struct sampler *sampler)
{
	const struct reads *reads = &sampler->reads;

	if (!atomic_load_explicit(&sampler->light, memory_order_relaxed))
		return &reads->all;
	return random_unit(&sampler->jitter.random) < reads->light_share ? &reads->light : &reads->status_alone;
}

/* Returns the time afterwards. */
static int64_t take_sample(struct sampler *sampler, int64_t now)
{
	unsigned head = atomic_load_explicit(&sampler->head, memory_order_relaxed);
	struct sample *sample = ring_at(sampler, head);

	if (head - atomic_load_explicit(&sampler->tail, memory_order_acquire) == RING_SAMPLES) {
		atomic_fetch_add_explicit(&sampler->skipped, 1, memory_order_relaxed);
		return now;
	}
	/* Use the scheduled time if it is close, so that each row gets exactly its own slots. */
	sample->time_ns = now - sampler->due_ns < MILLISECOND ? sampler->due_ns : now;
	atomic_store_explicit(&sampler->blocked_since, now, memory_order_relaxed);
	for (size_t i = 0; i < sampler->plan->count; i++)
		sample->value[i] = VALUE_UNKNOWN;

	const struct read_runs *runs = choose_runs(sampler);
	int ret = reads_fetch(runs, sampler->registers, sample->value);
	int64_t after = host_now(sampler->gpu->host);

	atomic_store_explicit(&sampler->blocked_since, NEVER, memory_order_relaxed);
	if (ret < 0) {
		note_failed_read(sampler, ret, after);
	} else if (after - now < READ_MAX_NS) {
		sampler->failures = 0;
		atomic_store_explicit(&sampler->failing, false, memory_order_relaxed);
		publish(sampler, sample, head, runs != &sampler->reads.status_alone);
	}
	return after;
}

static int64_t step(void *context)
{
	struct sampler *sampler = context;
	int64_t now = host_now(sampler->gpu->host);
	struct error err;

	if (!atomic_load_explicit(&sampler->polling, memory_order_relaxed)) {
		close_card(sampler);
		return NEVER;
	}
	if (!sampler->registers) {
		if (now >= sampler->reopen_ns && open_card(sampler, &err) < 0)
			back_off(sampler, &err, now);
		return sampler->registers ? now : sampler->reopen_ns;
	}
	if (now >= sampler->due_ns) {
		if (now - sampler->due_ns <= sampler->slot_ns)
			now = take_sample(sampler, now);
		schedule_after(sampler, now);
	} else if (sampler->has_gfxoff) {
		registers_hold_power(sampler->registers);
	}
	return sampler->has_gfxoff ? MIN(sampler->due_ns, now + KEEP_AWAKE_NS) : sampler->due_ns;
}

int sampler_start(struct sampler *sampler, int64_t origin_ns, struct error *err)
{
	struct timebase *time = sampler->gpu->host->time;

	sampler->jitter = jitter_begin((uint64_t)time->now(time, CLOCK_REALTIME) + (uint64_t)sampler->gpu->index);
	sampler->second_ns = origin_ns;
	schedule_after(sampler, origin_ns);
	return timebase_start_task(time, "sampler", step, sampler, &sampler->task, err);
}

void sampler_stop(struct sampler *sampler)
{
	timebase_stop_task(sampler->gpu->host->time, &sampler->task);
	close_card(sampler);
}

void sampler_set_polling(struct sampler *sampler, bool polling)
{
	if (atomic_exchange(&sampler->polling, polling) != polling && sampler->task)
		sampler->gpu->host->time->task_wake(sampler->task);
}

void sampler_set_light(struct sampler *sampler, bool light)
{
	sampler->light = light;
}

struct sampler_counts sampler_counts(const struct sampler *sampler)
{
	return (struct sampler_counts){ sampler->taken, sampler->working, sampler->all_ones, sampler->skipped,
					sampler->failing };
}

int64_t sampler_last_taken(const struct sampler *sampler)
{
	return sampler->taken_ns;
}

int64_t sampler_blocked_since(const struct sampler *sampler)
{
	return sampler->blocked_since;
}

bool sampler_take_failure(struct sampler *sampler, struct error *err)
{
	if (!atomic_load(&sampler->failure_pending))
		return false;
	*err = sampler->failure;
	atomic_store(&sampler->failure_pending, false);
	return true;
}

const struct sample *sampler_peek(struct sampler *sampler)
{
	unsigned tail = atomic_load_explicit(&sampler->tail, memory_order_relaxed);

	return tail == atomic_load_explicit(&sampler->head, memory_order_acquire) ? NULL : ring_at(sampler, tail);
}

void sampler_pop(struct sampler *sampler)
{
	atomic_store_explicit(&sampler->tail, atomic_load_explicit(&sampler->tail, memory_order_relaxed) + 1,
			      memory_order_release);
}

int64_t sampler_drain_period(const struct sampler *sampler)
{
	return RING_SAMPLES / 3 * sampler->slot_ns;
}
