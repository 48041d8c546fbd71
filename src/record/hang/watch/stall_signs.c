#include "record/hang/watch/stall_signs.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/hold_times.h"

#define FENCE_PERIOD_MIN_NS (5 * MILLISECOND)
#define FENCE_PERIOD_MAX_NS (100 * MILLISECOND)
#define POLLS_IN_TIMEOUT 20
#define RETRY_PERIOD_NS (2 * SECOND)
#define STATUS_PERIOD_NS (40 * MILLISECOND) /* Short enough to keep GFXOFF steadily off. */
/* Once the work seems unbroken, sample faster so that a steady load is not mistaken for one job. */
#define STATUS_BURST_PERIOD_NS (4 * MILLISECOND)
#define FIRMWARE_PERIOD_NS (300 * MILLISECOND)
#define FIRMWARE_BUSY_PCT 50
#define REST_AFTER_NS SECOND

static int64_t now_of(const struct stall_signs *signs)
{
	return host_now(signs->setup->gpu->host);
}

void stall_signs_init(struct stall_signs *signs, const struct hang_setup *setup, int64_t timeout_ns)
{
	signs->setup = setup;
	signs->fence_period_ns = CLAMP(timeout_ns / POLLS_IN_TIMEOUT, FENCE_PERIOD_MIN_NS, FENCE_PERIOD_MAX_NS);
	status_freeze_init(&signs->status, setup->gpu, !setup->passive);
}

void stall_signs_read_fences(struct stall_signs *signs)
{
	struct error err;

	if (now_of(signs) < signs->fences_due_ns)
		return;

	bool known = stalls_read(&signs->stalls, signs->setup->gpu, &err) == 0 || signs->stalls.count;

	signs->fences_due_ns = now_of(signs) + (known ? signs->fence_period_ns * 3 / 4 : RETRY_PERIOD_NS);
}

/* A user queue's work shows nowhere else before the next row, which can be after the timeout. The queue keeps the card
 * awake anyway. */
static bool user_queue_works(struct stall_signs *signs)
{
	const struct gpu *gpu = signs->setup->gpu;
	uint64_t pct;

	if (!signs->work.user_queues || signs->setup->passive || now_of(signs) < signs->firmware_due_ns)
		return false;
	signs->firmware_due_ns = now_of(signs) + FIRMWARE_PERIOD_NS;
	return host_read_unsigned(gpu->host, gpu->sysfs, "gpu_busy_percent", &pct) == 0 && pct >= FIRMWARE_BUSY_PCT;
}

static bool is_long(const struct stall_signs *signs, int64_t since_ns)
{
	return since_ns <= now_of(signs) - 3 * signs->fence_period_ns;
}

/* Use the node only while other work keeps the card awake, and the registers only while it keeps gfx powered. */
void stall_signs_poll(struct stall_signs *signs)
{
	int64_t now = now_of(signs), row_ns = recent_rows_busy_ns(signs->setup->recent_rows);

	signs->work = suspects_work(signs->setup->suspects, signs->setup->card);

	bool busy = signs->work.busy || (row_ns && now - row_ns < WORK_HOLDS_NS) ||
		    stall_signs_frozen(signs) != NEVER || user_queue_works(signs);

	if (busy || is_long(signs, stalls_since(&signs->stalls))) {
		signs->work_ns = now;
		status_freeze_open(&signs->status);
	}
	if (busy)
		status_freeze_sample(&signs->status);
	stall_signs_read_fences(signs);
}

void stall_signs_let_rest(struct stall_signs *signs)
{
	if (now_of(signs) - signs->work_ns >= REST_AFTER_NS && signs->status.node >= 0)
		status_freeze_close(&signs->status);
}

void stall_signs_forget(struct stall_signs *signs)
{
	stalls_forget(&signs->stalls);
	signs->fences_due_ns = 0;
	status_freeze_close(&signs->status);
}

int64_t stall_signs_frozen(const struct stall_signs *signs)
{
	return status_freeze_longest(&signs->status)->frozen_ns;
}

/* Without fences there are no waves to read either, and only frozen registers can tell a hang from a load. Jobs that
 * finish explain a busy GPU, unless a process has queues of its own. */
static int64_t unfenced_since(const struct stall_signs *signs)
{
	const struct xcc_status *xcc = status_freeze_longest(&signs->status);
	int64_t since_ns = MAX(signs->stalls.count ? xcc->unbroken_ns : xcc->frozen_ns, signs->reset_ns);

	return signs->work.bypasses_rings ? since_ns : MAX(since_ns, signs->stalls.progress_ns);
}

size_t stall_signs_list(const struct stall_signs *signs, struct stalled_job jobs[STALLED_JOBS_MAX])
{
	const struct stalls *stalls = &signs->stalls;
	bool explained = false;
	size_t count = 0;

	for (const struct ring_stall *stall = stalls->ring; stall < stalls->ring + stalls->count; stall++) {
		if (stall->since_ns == NEVER)
			continue;
		jobs[count] = (struct stalled_job){ .fence = stall->fences.signaled + 1, .since_ns = stall->since_ns };
		text_copy(jobs[count++].ring, sizeof(jobs->ring), stall->fences.name);
		explained |= ring_runs_shaders(stall->fences.name) &&
			     (!signs->work.bypasses_rings || is_long(signs, stall->since_ns));
	}
	if (!explained && unfenced_since(signs) != NEVER)
		jobs[count++] = (struct stalled_job){ .since_ns = unfenced_since(signs) };
	return count;
}

bool stall_signs_has(const struct stall_signs *signs, const struct stalled_job *job)
{
	return *job->ring ? stalls_has_job(&signs->stalls, job->ring, job->fence)
			  : unfenced_since(signs) <= job->since_ns;
}

int64_t stall_signs_period(const struct stall_signs *signs, bool urgent)
{
	if (urgent && is_long(signs, unfenced_since(signs)))
		return STATUS_BURST_PERIOD_NS;
	return signs->status.registers ? MIN(STATUS_PERIOD_NS, signs->fence_period_ns) : signs->fence_period_ns;
}
