#include "record/hang/watch/examine.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* In fence periods, so that they shrink with the timeout. */
#define STUCK_AFTER 2
#define STOPPED_AFTER 4 /* For waves that have moved before. */
#define RUNNING_CHECK_PERIOD 3

#define SAME_CODE_BYTES 4096
#define ELSEWHERE_NS (750 * MILLISECOND)

struct reading {
	struct hang_incident *incident;
	struct stall_signs *signs;
};

/* A scan can outlast the job, and must not count as part of its time. */
static void follow_job(void *context)
{
	const struct reading *reading = context;
	struct hang_incident *incident = reading->incident;

	stall_signs_read_fences(reading->signs);
	if (*incident->job.ring && stall_signs_has(reading->signs, &incident->job))
		incident->hung_ns = MAX(incident->hung_ns, reading->signs->stalls.read_ns);
}

/* Its own comes first. The others are those that have waited at least half as long. */
static void add_jobs(struct evidence *evidence, const struct stalled_job *job, const struct stalls *stalls)
{
	int64_t before_ns = (job->since_ns + stalls->read_ns) / 2;

	for (size_t i = 0; i < stalls->count; i++)
		if (!strcmp(stalls->ring[i].fences.name, job->ring))
			evidence_add_job(evidence, &stalls->ring[i].fences);
	for (size_t i = 0; i < stalls->count; i++)
		if (stalls->ring[i].since_ns <= before_ns)
			evidence_add_job(evidence, &stalls->ring[i].fences);
}

void examine_read(struct hang_incident *incident, struct stall_signs *signs, int64_t timeout_ns)
{
	const struct gpu *gpu = incident->setup->gpu;
	const struct stalled_job *job = &incident->job;
	struct evidence *evidence = memory_new(1, sizeof(*evidence));
	struct evidence_request request = {
		.xcc = (unsigned)(status_freeze_longest(&signs->status) - signs->status.xcc),
		.meanwhile = follow_job,
		.context = &(struct reading){ incident, signs },
	};
	int64_t left_ns = timeout_ns - (host_now(gpu->host) - job->since_ns);

	/* A job that has outlived its timeout has a longer one. */
	if (timeout_ns != NEVER && left_ns > 0)
		request.scan_until_ns = host_now(gpu->host) + left_ns * 3 / 4;
	evidence_begin(evidence, gpu, *job->ring ? SIGN_FENCES : SIGN_STATUS);
	if (*job->ring)
		add_jobs(evidence, job, &signs->stalls);
	evidence_read(evidence, gpu, &request);
	if (!*job->ring)
		evidence_blame_queue(evidence, UNKNOWN);
	signs->fences_due_ns = 0;
	follow_job(request.context);

	bool ended = !stall_signs_has(signs, job);

	if (ended)
		hang_record_note(&evidence->record, "the job ended while it was read: some of this may be from later");
	if (!ended || incident->capture.evidence.record.sign == SIGN_RESET)
		incident_set_evidence(incident, evidence);
	evidence_clear(evidence);
	free(evidence);
}

static bool is_near(int64_t pc, int64_t other)
{
	return llabs(pc - other) <= SAME_CODE_BYTES;
}

static bool has_code_at(const struct wave_capture *waves, const struct wave_mark *mark)
{
	for (size_t i = 0; i < waves->group_count; i++)
		if (waves->group[i].vmid == mark->vmid && is_near(waves->group[i].pc, mark->pc))
			return true;
	return shader_map_find(&waves->shaders, mark->vmid, mark->pc).fit == FIT_INSIDE;
}

/* Whether the waves have settled in code that the evidence lacks, as when one kernel of many never ends. */
static bool stays_elsewhere(struct hang_incident *incident, const struct wave_mark *mark)
{
	int64_t now_ns = incident->progress.checked_ns;

	if (!is_near(mark->pc, incident->elsewhere_pc) || has_code_at(&incident->capture.evidence.waves, mark)) {
		incident->elsewhere_pc = mark->pc;
		incident->elsewhere_ns = now_ns;
	}
	return now_ns - incident->elsewhere_ns >= ELSEWHERE_NS;
}

static enum verdict judge_without_waves(const struct hang_incident *incident, const struct stall_signs *signs)
{
	if (*incident->job.ring)
		return VERDICT_STUCK;
	/* With neither a job nor a wave, it is only a stuck busy bit. */
	if (incident->capture.evidence.has_waves)
		return xcc_status_has_waves(status_freeze_longest(&signs->status)) ? VERDICT_STALE : VERDICT_OPEN;
	return stall_signs_frozen(signs) <= incident->hung_ns - HANG_NS ? VERDICT_STUCK : VERDICT_OPEN;
}

static enum verdict judge_waves(struct hang_incident *incident, const struct stall_signs *signs)
{
	const struct wave_progress *progress = &incident->progress;
	struct evidence *evidence = &incident->capture.evidence;
	int64_t moved_ns = 0;
	const struct wave_mark *mark = wave_progress_stillest(progress, &moved_ns);

	if (*incident->job.ring || !mark)
		moved_ns = wave_progress_of(progress, *incident->job.ring ? evidence->record.job->vmid : UNKNOWN);

	int64_t still_ns = progress->checked_ns - MAX(moved_ns, progress->marked_ns);

	incident->seemed_to_move = moved_ns != 0;
	incident->ran_ns = MAX(incident->ran_ns, moved_ns);
	if (moved_ns == 0 && still_ns < STUCK_AFTER * signs->fence_period_ns)
		return VERDICT_OPEN;
	if (moved_ns == 0 && mark && !*incident->job.ring && incident->state == INCIDENT_HELD)
		evidence_blame_queue(evidence, mark->vmid);
	if (moved_ns == 0)
		return VERDICT_STUCK;
	return still_ns >= STOPPED_AFTER * signs->fence_period_ns || (mark && stays_elsewhere(incident, mark))
		       ? VERDICT_STALE
		       : VERDICT_RUNS;
}

enum verdict examine_progress(struct hang_incident *incident, const struct stall_signs *signs)
{
	struct wave_progress *progress = &incident->progress;
	int64_t now_ns = host_now(incident->setup->gpu->host), moved_ns = 0;

	/* The job has outlived the last check, so it was no reset that changed its waves. */
	incident->capture.evidence.record.waves_moved = incident->seemed_to_move;
	/* Only gfx and compute rings have waves, so only they can show progress. */
	if (*incident->job.ring && !ring_runs_shaders(incident->job.ring))
		return VERDICT_STUCK;
	if (!progress->count)
		return judge_without_waves(incident, signs);
	wave_progress_stillest(progress, &moved_ns);

	/* Waves that all run, and those of a job that is already called a hang, need few checks. */
	bool settled = incident->announced || moved_ns == progress->checked_ns;

	if (now_ns - progress->checked_ns >= (settled ? RUNNING_CHECK_PERIOD : 1) * signs->fence_period_ns) {
		wave_progress_check(progress, incident->setup->gpu);
		return judge_waves(incident, signs);
	}
	return !incident->seemed_to_move && incident->state == INCIDENT_PROVISIONAL ? VERDICT_STUCK : VERDICT_OPEN;
}
