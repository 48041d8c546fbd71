#include "record/hang/watch/watch.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "record/hang/watch/examine.h"
#include "record/hang/watch/outcomes.h"

#define INCIDENTS_MAX 8 /* Each holds a scan of the waves. */
#define ASLEEP_PERIOD_NS (200 * MILLISECOND)
#define COPY_PAUSE_NS (4 * MILLISECOND)
#define LAST_COPY_NS (5 * SECOND)

struct hang_watch {
	const struct hang_setup *setup;
	struct task *task;
	struct stall_signs signs;
	struct patience patience;
	struct outcomes open;
	bool unfenced_unread;
};

static int64_t now_of(const struct hang_watch *watch)
{
	return host_now(watch->setup->gpu->host);
}

/* False if the card is asleep or gone. A sleeping card has no job, since any job keeps it awake. */
static bool poll_card(struct hang_watch *watch, bool last)
{
	enum gpu_presence presence = gpu_presence(watch->setup->gpu);

	if (presence == GPU_AWAKE)
		stall_signs_poll(&watch->signs);
	else
		stall_signs_forget(&watch->signs);
	watch->patience.only_rocm = watch->signs.stalls.count && !watch->signs.work.user_queues;
	outcomes_update(&watch->open, presence, last);
	if (!outcomes_pending(&watch->open))
		stall_signs_let_rest(&watch->signs);
	return presence == GPU_AWAKE;
}

static bool has_incident(const struct hang_watch *watch, const struct stalled_job *job)
{
	for (size_t i = 0; i < watch->open.count; i++) {
		const struct hang_incident *incident = watch->open.incident[i];

		if (!incident->ended && !strcmp(incident->job.ring, job->ring) && incident->job.fence == job->fence)
			return true;
	}
	return false;
}

static void read_evidence(struct hang_watch *watch, struct hang_incident *incident)
{
	examine_read(incident, &watch->signs,
		     patience_timeout(&watch->patience, patience_kind(incident->job.ring), now_of(watch)));
}

/* Opens at most one incident, for the job that is most overdue. Returns when the next will be due. */
static int64_t open_incident(struct hang_watch *watch)
{
	struct stalled_job jobs[STALLED_JOBS_MAX], *first = NULL;
	size_t count = stall_signs_list(&watch->signs, jobs);
	int64_t now = now_of(watch), first_ns = NEVER;

	for (struct stalled_job *job = jobs; job < jobs + count; job++) {
		int64_t due_ns = job->since_ns + patience_read_after(&watch->patience, patience_kind(job->ring), now);

		if (due_ns < first_ns && !has_incident(watch, job)) {
			first = job;
			first_ns = due_ns;
		}
	}
	watch->unfenced_unread = count && !*jobs[count - 1].ring && !has_incident(watch, &jobs[count - 1]);
	if (watch->open.count >= INCIDENTS_MAX)
		return NEVER;
	if (first && first_ns <= now)
		read_evidence(watch, outcomes_add(&watch->open, first));
	return first_ns;
}

/* One hang stalls the jobs of other rings too. They get no capture unless they outlast it, or are reset themselves. */
static int64_t free_to_run_since(const struct hang_watch *watch, const struct hang_incident *incident)
{
	int64_t since_ns = incident->ran_ns, judged_ns = now_of(watch) - 4 * watch->signs.fence_period_ns;
	bool older = true;

	for (size_t i = 0; i < watch->open.count; i++) {
		const struct hang_incident *other = watch->open.incident[i];

		older &= other != incident;
		/* An older job goes first, and its waves take a moment to judge. */
		if (older && !other->ended && !other->seemed_to_move && other->progress.marked_ns > judged_ns)
			return NEVER;
		if (other != incident && other->state != INCIDENT_HELD)
			since_ns = MAX(since_ns, other->ended ? other->hung_ns : NEVER);
	}
	return since_ns;
}

static bool needs_rereading(const struct hang_watch *watch, const struct hang_incident *incident, enum verdict verdict)
{
	const struct evidence *evidence = &incident->capture.evidence;
	int64_t now = now_of(watch),
		timeout_ns = patience_timeout(&watch->patience, patience_kind(incident->job.ring), now);

	if (now - incident->progress.marked_ns < incident->reread_gap_ns)
		return false;
	/* The timeout has turned out to be longer than was assumed. */
	if (evidence->hurried)
		return incident->hung_ns - incident->job.since_ns - GRACE_NS > timeout_ns;
	return verdict == VERDICT_STALE;
}

static void judge(struct hang_watch *watch, struct hang_incident *incident)
{
	enum verdict verdict = examine_progress(incident, &watch->signs);
	int64_t free_ns = free_to_run_since(watch, incident);

	if (needs_rereading(watch, incident, verdict)) {
		read_evidence(watch, incident);
		if (incident->state == INCIDENT_PROVISIONAL)
			incident_suspect(incident);
	} else if (verdict == VERDICT_STUCK && free_ns != NEVER) {
		if (incident->state == INCIDENT_HELD)
			incident_suspect(incident);
		if (!incident->announced && incident->hung_ns - free_ns >= HANG_NS)
			incident_announce(incident);
	} else if (verdict == VERDICT_RUNS && incident->state == INCIDENT_PROVISIONAL && !incident->announced) {
		incident_dismiss(incident, "the job runs again");
	}
}

static int64_t step(void *context)
{
	struct hang_watch *watch = context;

	if (!poll_card(watch, false))
		return now_of(watch) + ASLEEP_PERIOD_NS;

	int64_t due_ns = open_incident(watch);
	bool urgent = watch->unfenced_unread;

	/* The disk waits until every job that is due has been read. */
	if (due_ns <= now_of(watch))
		return due_ns;
	for (size_t i = 0; i < watch->open.count; i++) {
		struct hang_incident *incident = watch->open.incident[i];

		if (incident->ended || incident->state == INCIDENT_CONFIRMED)
			continue;
		judge(watch, incident);
		urgent |= !incident->capture.evidence.has_waves && !*incident->job.ring && !incident->announced;
	}
	outcomes_copy_dump(&watch->open, MIN(now_of(watch) + watch->signs.fence_period_ns, due_ns));
	return MIN(now_of(watch) + (watch->open.copy.path ? COPY_PAUSE_NS : stall_signs_period(&watch->signs, urgent)),
		   due_ns);
}

int hang_watch_start(const struct hang_setup *setup, struct hang_watch **out, struct error *err)
{
	struct hang_watch *watch = *out = memory_new(1, sizeof(*watch));

	watch->setup = setup;
	watch->patience.timeouts = job_timeouts_read(setup->gpu->host);
	stall_signs_init(&watch->signs, setup, job_timeouts_shortest(&watch->patience.timeouts));
	outcomes_init(&watch->open, &watch->signs, &watch->patience);
	return timebase_start_task(setup->gpu->host->time, "hang", step, watch, &watch->task, err);
}

void hang_watch_finish(struct hang_watch *watch, struct json_object *kept)
{
	timebase_stop_task(watch->setup->gpu->host->time, &watch->task);
	watch->signs.fences_due_ns = 0;
	if (poll_card(watch, true))
		outcomes_copy_dump(&watch->open, now_of(watch) + LAST_COPY_NS);
	outcomes_finish(&watch->open, kept);
	stall_signs_forget(&watch->signs);
	free(watch);
}
