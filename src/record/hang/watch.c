#include "record/hang/watch.h"

#include <stdlib.h>

#include "base/memory.h"
#include "core/hang/dumps.h"
#include "core/hang/status_freeze.h"
#include "core/hang/wave_progress.h"
#include "metric/hold_times.h"
#include "record/hang/incident.h"

#define HANG_NS (2 * SECOND)
#define PROGRESS_GAP_NS (400 * MILLISECOND) /* Between the two reads of the waves. */
#define RECHECK_NS (1500 * MILLISECOND)
#define HOLD_PERIOD_NS (10 * SECOND) /* Bounds the cost of a stream of long jobs. */
/* A reset signals the fences first, and other signs of it come later. */
#define GRACE_NS SECOND
#define LONG_JOB_NS (300 * MILLISECOND)

#define FENCE_PERIOD_NS (100 * MILLISECOND)
#define RETRY_PERIOD_NS (2 * SECOND)
#define DUMP_PERIOD_NS (500 * MILLISECOND)
#define STATUS_PERIOD_NS (40 * MILLISECOND) /* Short enough to keep GFXOFF steadily off. */
/* Once the registers seem frozen, sample faster so that a steady load is not mistaken for a hang. */
#define STATUS_BURST_PERIOD_NS (4 * MILLISECOND)
#define COPY_SLICE_NS (100 * MILLISECOND)
#define LAST_COPY_NS (5 * SECOND)

struct hang_watch {
	struct hang_watch_setup setup;
	struct task *task;
	struct stalls stalls;
	struct status_freeze status_freeze;
	struct wave_progress wave_progress;
	struct evidence scratch;
	struct incident incident;

	int64_t fences_due_ns, dumps_due_ns, verdict_due_ns, recheck_due_ns, hold_due_ns;
	int64_t work_ns; /* When the card last had work. */
	int64_t ended_ns; /* When the incident's job was first seen finished; NEVER while it is hung. */
	int64_t reset_ns; /* The last sign of one; 0 if none. */
	uint64_t frozen_stretch; /* Identifies the freeze, if the incident was detected from status registers. */
	uint64_t dump; /* The last that was seen. */
};

static int64_t now_of(const struct hang_watch *watch)
{
	return host_now(watch->setup.gpu->host);
}

/* If jobs are finishing, an unchanging status is only a steady load. */
static int64_t frozen_since(const struct hang_watch *watch)
{
	return MAX(watch->status_freeze.frozen_ns, watch->stalls.progress_ns);
}

static bool still_hung(const struct hang_watch *watch)
{
	const struct hang_record *record = &watch->incident.capture.evidence.record;

	if (watch->incident.state == INCIDENT_NONE || watch->ended_ns != NEVER)
		return false;
	for (size_t i = 0; i < record->job_count; i++)
		if (stalls_has_job(&watch->stalls, record->job[i].ring, (uint32_t)record->job[i].fence))
			return true;
	return record->sign == SIGN_STATUS && watch->status_freeze.changes == watch->frozen_stretch;
}

static bool is_undecided(const struct hang_watch *watch)
{
	return watch->incident.state == INCIDENT_HELD || watch->incident.state == INCIDENT_PROVISIONAL;
}

/* One reset gives several signs. `from_ns` is the earliest time that it could have happened. */
static void see_reset(struct hang_watch *watch, int64_t from_ns, uint64_t dump)
{
	struct incident *incident = &watch->incident;
	bool new_dump = dump && dump != watch->dump;
	bool known = incident->state == INCIDENT_CONFIRMED && !(new_dump && incident->has_dump) &&
		     (still_hung(watch) || from_ns - watch->reset_ns <= SAME_RESET_NS);

	if (!known)
		incident_confirm(incident, OUTCOME_RESET);
	if (new_dump)
		incident_add_dump(incident, dump);
	else if (dump && !known)
		incident_note(incident,
			      "no devcoredump: the kernel creates none while the card's previous one is pending");
	watch->reset_ns = now_of(watch);
	watch->verdict_due_ns = NEVER;
	stalls_restart(&watch->stalls, watch->reset_ns);
}

static void check_resets(struct hang_watch *watch, bool last)
{
	int64_t row_ns = recent_rows_take_reset(watch->setup.recent_rows);
	bool reset = status_freeze_saw_reset(&watch->status_freeze);

	/* A long row can arrive after its reset was handled, when another job has stalled. */
	if (row_ns <= watch->reset_ns && watch->incident.state != INCIDENT_CONFIRMED)
		row_ns = NEVER;
	if (!reset && row_ns == NEVER && !last && now_of(watch) < watch->dumps_due_ns)
		return;

	uint64_t dump = dump_find(watch->setup.gpu);

	if (reset || row_ns != NEVER || (dump && dump != watch->dump))
		see_reset(watch, MIN(row_ns, now_of(watch)), dump);
	watch->dump = dump ?: watch->dump;
	watch->dumps_due_ns = now_of(watch) + DUMP_PERIOD_NS;
}

/* Use the node only while other work keeps the card awake, and the registers only while it keeps gfx powered. */
static void sample_status(struct hang_watch *watch)
{
	int64_t now = now_of(watch), stall_ns = stalls_since(&watch->stalls),
		row_ns = recent_rows_busy_ns(watch->setup.recent_rows);
	bool busy = suspects_keep_busy(watch->setup.suspects, watch->setup.card) ||
		    (row_ns && now - row_ns < WORK_HOLDS_NS) || watch->status_freeze.frozen_ns != NEVER;

	if (busy || stall_ns <= now - LONG_JOB_NS)
		watch->work_ns = now;
	if (watch->work_ns == now)
		status_freeze_open(&watch->status_freeze);
	if (busy)
		status_freeze_sample(&watch->status_freeze);
}

static void read_fences(struct hang_watch *watch)
{
	struct error err;

	if (now_of(watch) < watch->fences_due_ns)
		return;

	bool known = stalls_read(&watch->stalls, watch->setup.gpu, &err) == 0 || watch->stalls.count;

	watch->fences_due_ns = now_of(watch) + (known ? FENCE_PERIOD_NS : RETRY_PERIOD_NS);
}

/* Only gfx and compute rings have waves, so only they can show progress. */
static bool all_jobs_progress(const struct hang_watch *watch, const struct hang_record *record)
{
	for (const struct hang_job *job = record->job; job < record->job + record->job_count; job++)
		if (!ring_runs_shaders(job->ring) || !wave_progress_seen(&watch->wave_progress, job->vmid))
			return false;
	return watch->wave_progress.moved;
}

static void judge(struct hang_watch *watch, int64_t since_ns)
{
	const struct gpu *gpu = watch->setup.gpu;
	struct evidence *evidence = &watch->scratch;
	int64_t before_ns = now_of(watch) - (HANG_NS - PROGRESS_GAP_NS);
	bool by_fences = stalls_since(&watch->stalls) <= before_ns;

	wave_progress_end(&watch->wave_progress, gpu);
	/* With neither a job nor a wave, it is only a stuck busy bit. */
	if (!by_fences && watch->wave_progress.known && (watch->wave_progress.moved || !watch->wave_progress.seen))
		return;
	evidence_begin(evidence, gpu, by_fences ? SIGN_FENCES : SIGN_STATUS);
	evidence_add_jobs(evidence, &watch->stalls, before_ns);

	bool holds = now_of(watch) >= watch->hold_due_ns && !still_hung(watch);

	/* Which job has which waves matters only if some move and some do not. */
	if (holds || watch->wave_progress.moved != watch->wave_progress.seen ||
	    !all_jobs_progress(watch, &evidence->record))
		evidence_read_state(evidence, gpu);

	bool moves = all_jobs_progress(watch, &evidence->record);

	if (!moves || holds) {
		watch->hold_due_ns = now_of(watch) + HOLD_PERIOD_NS;
		watch->frozen_stretch = watch->status_freeze.changes;
		watch->ended_ns = NEVER;
		incident_open(&watch->incident, evidence, by_fences ? stalls_since(&watch->stalls) : since_ns, moves);
	}
	evidence_clear(evidence);
}

static void check_hang(struct hang_watch *watch)
{
	int64_t now = now_of(watch), since_ns = MIN(stalls_since(&watch->stalls), frozen_since(watch));
	bool captured = watch->incident.state == INCIDENT_PROVISIONAL ||
			(watch->incident.state == INCIDENT_CONFIRMED && still_hung(watch));

	if (captured || since_ns > now - (HANG_NS - PROGRESS_GAP_NS)) {
		watch->verdict_due_ns = NEVER;
	} else if (watch->verdict_due_ns == NEVER && now >= watch->recheck_due_ns) {
		wave_progress_begin(&watch->wave_progress, watch->setup.gpu);
		watch->verdict_due_ns = MAX(since_ns + HANG_NS, now + PROGRESS_GAP_NS - FENCE_PERIOD_NS);
	} else if (now >= watch->verdict_due_ns) {
		watch->verdict_due_ns = NEVER;
		judge(watch, since_ns);
		watch->recheck_due_ns = now_of(watch) + RECHECK_NS;
	}
}

static void follow_incident(struct hang_watch *watch, bool last)
{
	if (watch->ended_ns == NEVER && !still_hung(watch))
		watch->ended_ns = now_of(watch);
	if (!is_undecided(watch) || watch->ended_ns == NEVER || (!last && now_of(watch) - watch->ended_ns < GRACE_NS))
		return;
	/* Without fences, any steady load has a capture. */
	if (watch->incident.state == INCIDENT_PROVISIONAL &&
	    watch->incident.capture.evidence.record.sign == SIGN_FENCES &&
	    reset_may_go_unseen(&watch->status_freeze.resets, watch->setup.gpu))
		incident_keep(&watch->incident);
	else
		incident_dismiss(&watch->incident);
}

/* False if the card is asleep or gone. A sleeping card has no job, since any job keeps it awake. */
static bool poll_card(struct hang_watch *watch, bool last)
{
	enum gpu_presence presence = gpu_presence(watch->setup.gpu);

	if (presence == GPU_GONE && is_undecided(watch))
		incident_confirm(&watch->incident, OUTCOME_LOST);
	if (presence == GPU_AWAKE) {
		sample_status(watch);
		read_fences(watch);
	} else {
		stalls_forget(&watch->stalls);
		watch->fences_due_ns = 0;
		status_freeze_close(&watch->status_freeze);
	}
	check_resets(watch, last);
	follow_incident(watch, last);
	if (!is_undecided(watch) && now_of(watch) - watch->work_ns >= GRACE_NS && watch->status_freeze.node >= 0)
		status_freeze_close(&watch->status_freeze);
	return presence == GPU_AWAKE;
}

static int64_t step(void *context)
{
	struct hang_watch *watch = context;

	if (!poll_card(watch, false))
		return now_of(watch) + 2 * FENCE_PERIOD_NS;
	check_hang(watch);
	/* Each read asks the card for its rings' pointers, so none is made while it sleeps. */
	incident_copy_dump(&watch->incident, now_of(watch) + COPY_SLICE_NS);

	int64_t now = now_of(watch), frozen_ns = frozen_since(watch) == NEVER ? 0 : now - frozen_since(watch);
	bool burst = watch->incident.capture.copying || (frozen_ns >= LONG_JOB_NS && frozen_ns < HANG_NS);
	int64_t period_ns = burst			     ? STATUS_BURST_PERIOD_NS
			    : watch->status_freeze.registers ? STATUS_PERIOD_NS
							     : FENCE_PERIOD_NS;

	return MIN(now + period_ns, watch->verdict_due_ns);
}

int hang_watch_start(const struct hang_watch_setup *setup, struct hang_watch **out, struct error *err)
{
	struct hang_watch *watch = *out = memory_new(1, sizeof(*watch));

	watch->setup = *setup;
	watch->incident = (struct incident){ .parent = setup->parent,
					     .gpu = setup->gpu,
					     .card = setup->card,
					     .recent_rows = setup->recent_rows,
					     .suspects = setup->suspects,
					     .kept = json_object_new_array() };
	watch->verdict_due_ns = NEVER;
	watch->dump = dump_find(setup->gpu);
	status_freeze_init(&watch->status_freeze, setup->gpu, !setup->passive);
	return timebase_start_task(setup->gpu->host->time, "hang", step, watch, &watch->task, err);
}

void hang_watch_finish(struct hang_watch *watch, struct json_object *kept)
{
	timebase_stop_task(watch->setup.gpu->host->time, &watch->task);
	watch->fences_due_ns = 0;
	if (poll_card(watch, true))
		incident_copy_dump(&watch->incident, now_of(watch) + LAST_COPY_NS);
	incident_close(&watch->incident);
	status_freeze_close(&watch->status_freeze);
	for (size_t i = 0; i < json_object_array_length(watch->incident.kept); i++)
		json_push(kept, json_object_get(json_object_array_get_idx(watch->incident.kept, i)));
	json_object_put(watch->incident.kept);
	free(watch);
}
