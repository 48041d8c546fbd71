#include "record/hang/watch.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/hang/dumps.h"
#include "core/hang/kernel_messages.h"
#include "metric/hold_times.h"
#include "record/hang/dump_copy.h"
#include "record/hang/examine.h"
#include "record/hang/patience.h"
#include "record/hang/reset_tally.h"

#define INCIDENTS_MAX 8 /* Each holds a scan of the waves. */
/* A reset signals the fences first, and other signs of it come later. */
#define GRACE_NS SECOND
/* How far back the kernel's messages and the process scans can belong to a reset that came with no stalled job. */
#define UNSEEN_JOB_NS (5 * SECOND)

#define ASLEEP_PERIOD_NS (200 * MILLISECOND)
#define DUMP_PERIOD_NS (500 * MILLISECOND)
#define COPY_PAUSE_NS (4 * MILLISECOND)
#define LAST_COPY_NS (5 * SECOND)

struct hang_watch {
	const struct hang_setup *setup;
	struct task *task;
	struct stall_signs signs;
	struct patience patience;
	struct kernel_messages messages;
	size_t messages_seen;
	struct reset_tally resets;

	struct hang_incident **incident; /* Oldest first. */
	size_t count, capacity;
	struct hang_incident *last_reset; /* Among them. It stays until the next, to receive the devcoredump. */
	int64_t reset_ns; /* When that was seen. */
	bool lost, unfenced_unread;
	struct json_object *kept;

	uint64_t dump; /* The last that was seen. */
	int64_t dumps_due_ns;
	struct dump_copy copy;
};

static int64_t now_of(const struct hang_watch *watch)
{
	return host_now(watch->setup->gpu->host);
}

static unsigned kind_of(const struct stalled_job *job)
{
	return *job->ring ? ring_kind_of(job->ring) : WORK_UNFENCED;
}

static struct hang_incident *add_incident(struct hang_watch *watch, const struct stalled_job *job)
{
	struct hang_incident *incident = incident_new(watch->setup, job);

	*ARRAY_APPEND(watch->incident, watch->count, watch->capacity) = incident;
	incident->messages_ns = job->since_ns == NEVER ? now_of(watch) - UNSEEN_JOB_NS : job->since_ns;
	if (job->since_ns == NEVER && watch->last_reset)
		incident->messages_ns = MAX(incident->messages_ns, watch->reset_ns + 1);
	return incident;
}

static void take_messages(struct hang_watch *watch, struct hang_incident *incident)
{
	if (incident->messages_ns != NEVER)
		incident_set_messages(incident, kernel_messages_since(&watch->messages, incident->messages_ns));
}

/* Each in turn: the kernel names its ring, it ended just now, it is being reset already, it is stuck. 0 rules it out.
 */
static int likelihood(const struct hang_incident *incident, const char *ring)
{
	bool confirmed = incident->state == INCIDENT_CONFIRMED;

	if ((confirmed && incident->ended) || (ring && strcmp(ring, incident->job.ring) && *incident->job.ring))
		return 0;
	if (ring && !strcmp(ring, incident->job.ring))
		return 6;
	if (incident->ended)
		return incident->state == INCIDENT_PROVISIONAL ? 5 : 4;
	return confirmed ? 3 : incident->state == INCIDENT_PROVISIONAL ? 2 : 1;
}

/* `ring` is the one that the kernel names, "" for a ROCm queue, or NULL. */
static struct hang_incident *find_victim(const struct hang_watch *watch, const char *ring)
{
	struct hang_incident *best = NULL;

	for (size_t i = 0; i < watch->count; i++)
		if (likelihood(watch->incident[i], ring) > (best ? likelihood(best, ring) : 0))
			best = watch->incident[i];
	return best;
}

static void see_reset(struct hang_watch *watch, enum reset_sign sign, int64_t at_ns, const char *ring)
{
	struct hang_incident *victim = find_victim(watch, ring);
	bool another_job = victim && victim->state != INCIDENT_CONFIRMED;

	/* A job that outlives one attempt at a reset gets others. */
	if (!reset_tally_add(&watch->resets, sign, at_ns, another_job) || (victim && !another_job))
		return;
	if (!victim) {
		victim = add_incident(watch, &(struct stalled_job){ .since_ns = NEVER });
		capture_guess_process(&victim->capture, watch->setup, victim->messages_ns);
	}
	if (watch->last_reset)
		watch->last_reset->messages_ns = NEVER;
	watch->last_reset = victim;
	watch->reset_ns = now_of(watch);
	take_messages(watch, victim);
	if (watch->dump && dump_find(watch->setup->gpu) == watch->dump)
		incident_note(victim,
			      "no devcoredump: the kernel creates none while the card's previous one is pending");
	incident_confirm(victim, OUTCOME_RESET);
}

static void check_dump(struct hang_watch *watch)
{
	uint64_t dump = dump_find(watch->setup->gpu);
	struct error err;

	watch->dumps_due_ns = now_of(watch) + DUMP_PERIOD_NS;
	if (!dump || dump == watch->dump)
		return;
	see_reset(watch, RESET_SIGN_DUMP, now_of(watch), NULL);
	watch->dump = dump;

	struct hang_incident *incident = watch->last_reset;

	if (!incident || incident->has_dump || !incident->capture.path)
		return;
	incident->has_dump = true;
	if (dump_copy_begin(&watch->copy, watch->setup->gpu, dump, incident->capture.path, &err) < 0)
		incident_complain(incident, err.text);
}

/* The kernel's log comes first, since it names the ring. */
static void check_resets(struct hang_watch *watch, bool last)
{
	unsigned counted = status_freeze_count_resets(&watch->signs.status), before = watch->resets.resets;
	struct kernel_hangs logged;
	int64_t row_ns;

	kernel_messages_read(&watch->messages, &logged);
	for (size_t i = 0; i < logged.count; i++)
		see_reset(watch, RESET_SIGN_LOG, now_of(watch), logged.ring[i]);
	if (counted)
		see_reset(watch, RESET_SIGN_DRIVER, now_of(watch), NULL);
	if ((row_ns = recent_rows_take_reset(watch->setup->recent_rows)) != NEVER)
		see_reset(watch, RESET_SIGN_ROW, row_ns, NULL);
	if (last || watch->resets.resets != before || now_of(watch) >= watch->dumps_due_ns)
		check_dump(watch);
}

static void follow_job(struct hang_watch *watch, struct hang_incident *incident)
{
	struct stall_signs *signs = &watch->signs;
	bool fenced = *incident->job.ring;

	if (incident->ended)
		return;
	/* Other work may keep the GPU busy across a reset, which then shows only as a change. */
	if (!fenced && incident->state == INCIDENT_CONFIRMED && stall_signs_frozen(signs) > watch->reset_ns)
		signs->reset_ns = now_of(watch);
	incident->ended = !stall_signs_has(signs, &incident->job);
	if (incident->ended)
		return;
	incident->hung_ns = MAX(incident->hung_ns, fenced ? signs->stalls.read_ns : signs->status.sampled_ns);
	if (incident->state != INCIDENT_CONFIRMED)
		capture_guess_process(&incident->capture, watch->setup, incident->job.since_ns);
}

/* A zombie has no command line. */
static bool has_exited(const struct hang_watch *watch, const struct culprit *process)
{
	char dir[HOST_PATH_MAX], text[8];

	return process->pid != NOT_GIVEN &&
	       host_read_file(watch->setup->gpu->host,
			      text_format(dir, sizeof(dir), "/proc/%d/cmdline", (int)process->pid), text,
			      sizeof(text)) <= 0;
}

/* For a job that has ended with no sign of a reset. Without waves, any steady load looks stuck. */
static void settle(struct hang_watch *watch, struct hang_incident *incident)
{
	const struct evidence *evidence = &incident->capture.evidence;
	bool fenced = *incident->job.ring, stuck_queue = incident->announced && !fenced && evidence->has_waves;

	if (incident->announced && fenced && reset_may_go_unseen(&watch->signs.status.resets, watch->setup->gpu) &&
	    watch->messages.fd < 0) {
		incident_note(
			incident,
			"on this kernel only a new devcoredump reveals a ring reset, and the previous one was still pending");
		incident_confirm(incident, OUTCOME_UNKNOWN);
	} else if (stuck_queue && has_exited(watch, &evidence->record.suspect)) {
		incident_confirm(incident, OUTCOME_EXITED);
	} else if (stuck_queue && watch->messages.fd < 0) {
		incident_note(incident,
			      "only the kernel's log reveals the reset of a ROCm queue, and it cannot be read");
		incident_confirm(incident, OUTCOME_UNKNOWN);
	} else {
		incident_dismiss(incident, "the job ended normally");
		/* One that waited behind a hang says nothing about healthy jobs. */
		if (incident->job.since_ns > watch->reset_ns)
			patience_learn(&watch->patience, kind_of(&incident->job),
				       incident->hung_ns - incident->job.since_ns, now_of(watch));
	}
}

static void retire_incidents(struct hang_watch *watch, bool last)
{
	size_t left = 0;

	for (size_t i = 0; i < watch->count; i++) {
		struct hang_incident *incident = watch->incident[i];
		bool over = incident->ended && (last || now_of(watch) - incident->hung_ns >= GRACE_NS);

		if (over && incident->state != INCIDENT_CONFIRMED)
			settle(watch, incident);
		if (over && incident != watch->last_reset)
			incident_free(incident, watch->kept);
		else
			watch->incident[left++] = incident;
	}
	watch->count = left;
}

/* The last lines of a reset come after its job has ended, but before the next job runs. */
static bool reset_is_over(const struct hang_watch *watch, const struct hang_incident *reset)
{
	const struct stalls *stalls = &watch->signs.stalls;
	int64_t after_ns = reset->hung_ns + 3 * watch->signs.fence_period_ns, job_ns = stalls_since(stalls);

	return reset->ended && (now_of(watch) - reset->hung_ns > SAME_RESET_NS || stalls->progress_ns > after_ns ||
				(job_ns != NEVER && job_ns > after_ns));
}

static void pass_on_messages(struct hang_watch *watch)
{
	if (watch->messages.total == watch->messages_seen)
		return;
	watch->messages_seen = watch->messages.total;
	if (watch->last_reset && reset_is_over(watch, watch->last_reset))
		watch->last_reset->messages_ns = NEVER;
	for (size_t i = 0; i < watch->count; i++)
		take_messages(watch, watch->incident[i]);
}

/* False if the card is asleep or gone. A sleeping card has no job, since any job keeps it awake. */
static bool poll_card(struct hang_watch *watch, bool last)
{
	enum gpu_presence presence = gpu_presence(watch->setup->gpu);
	struct hang_incident *victim = presence == GPU_GONE ? find_victim(watch, NULL) : NULL;

	if (victim && victim->state != INCIDENT_CONFIRMED && !watch->lost)
		incident_confirm(victim, OUTCOME_LOST);
	watch->lost = presence == GPU_GONE;
	if (presence == GPU_AWAKE)
		stall_signs_poll(&watch->signs);
	else
		stall_signs_forget(&watch->signs);
	watch->patience.only_rocm = watch->signs.stalls.count && !watch->signs.work.user_queues;
	for (size_t i = 0; i < watch->count; i++)
		follow_job(watch, watch->incident[i]);
	check_resets(watch, last);
	pass_on_messages(watch);
	retire_incidents(watch, last);
	if (!find_victim(watch, NULL))
		stall_signs_let_rest(&watch->signs);
	return presence == GPU_AWAKE;
}

static bool has_incident(const struct hang_watch *watch, const struct stalled_job *job)
{
	for (size_t i = 0; i < watch->count; i++) {
		const struct hang_incident *incident = watch->incident[i];

		if (!incident->ended && !strcmp(incident->job.ring, job->ring) && incident->job.fence == job->fence)
			return true;
	}
	return false;
}

static void read_evidence(struct hang_watch *watch, struct hang_incident *incident)
{
	examine_read(incident, &watch->signs,
		     patience_timeout(&watch->patience, kind_of(&incident->job), now_of(watch)));
	take_messages(watch, incident);
}

/* Opens at most one incident, for the job that is most overdue. Returns when the next will be due. */
static int64_t open_incident(struct hang_watch *watch)
{
	struct stalled_job jobs[STALLED_JOBS_MAX], *first = NULL;
	size_t count = stall_signs_list(&watch->signs, jobs);
	int64_t now = now_of(watch), first_ns = NEVER;

	for (struct stalled_job *job = jobs; job < jobs + count; job++) {
		int64_t due_ns = job->since_ns + patience_read_after(&watch->patience, kind_of(job), now);

		if (due_ns < first_ns && !has_incident(watch, job)) {
			first = job;
			first_ns = due_ns;
		}
	}
	watch->unfenced_unread = count && !*jobs[count - 1].ring && !has_incident(watch, &jobs[count - 1]);
	if (watch->count >= INCIDENTS_MAX)
		return NEVER;
	if (first && first_ns <= now)
		read_evidence(watch, add_incident(watch, first));
	return first_ns;
}

/* One hang stalls the jobs of other rings too. They get no capture unless they outlast it, or are reset themselves. */
static int64_t free_to_run_since(const struct hang_watch *watch, const struct hang_incident *incident)
{
	int64_t since_ns = incident->job.since_ns;

	for (size_t i = 0; i < watch->count; i++) {
		const struct hang_incident *other = watch->incident[i];

		if (other != incident && other->state != INCIDENT_HELD)
			since_ns = MAX(since_ns, other->ended ? other->hung_ns : NEVER);
	}
	return since_ns;
}

static bool needs_rereading(const struct hang_watch *watch, const struct hang_incident *incident, enum verdict verdict)
{
	const struct evidence *evidence = &incident->capture.evidence;
	int64_t now = now_of(watch), timeout_ns = patience_timeout(&watch->patience, kind_of(&incident->job), now);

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

static void copy_dump(struct hang_watch *watch, int64_t deadline_ns)
{
	struct error err;

	if (dump_copy_continue(&watch->copy, watch->setup->gpu, deadline_ns, &err) < 0)
		incident_complain(watch->last_reset, err.text);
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
	for (size_t i = 0; i < watch->count; i++) {
		struct hang_incident *incident = watch->incident[i];

		if (incident->ended || incident->state == INCIDENT_CONFIRMED)
			continue;
		judge(watch, incident);
		urgent |= !incident->capture.evidence.has_waves && !*incident->job.ring && !incident->announced;
	}
	/* Each read asks the card for its rings' pointers, so none is made while it sleeps. */
	copy_dump(watch, MIN(now_of(watch) + watch->signs.fence_period_ns, due_ns));
	return MIN(now_of(watch) + (watch->copy.path ? COPY_PAUSE_NS : stall_signs_period(&watch->signs, urgent)),
		   due_ns);
}

int hang_watch_start(const struct hang_setup *setup, struct hang_watch **out, struct error *err)
{
	struct hang_watch *watch = *out = memory_new(1, sizeof(*watch));

	watch->setup = setup;
	watch->kept = json_object_new_array();
	watch->dump = dump_find(setup->gpu);
	watch->patience.timeouts = job_timeouts_read(setup->gpu->host);
	kernel_messages_open(&watch->messages, setup->gpu);
	stall_signs_init(&watch->signs, setup, job_timeouts_shortest(&watch->patience.timeouts));
	return timebase_start_task(setup->gpu->host->time, "hang", step, watch, &watch->task, err);
}

void hang_watch_finish(struct hang_watch *watch, struct json_object *kept)
{
	timebase_stop_task(watch->setup->gpu->host->time, &watch->task);
	watch->signs.fences_due_ns = 0;
	if (poll_card(watch, true))
		copy_dump(watch, now_of(watch) + LAST_COPY_NS);
	if (watch->copy.path)
		incident_note(watch->last_reset, "a devcoredump is cut off: the copy timed out");
	dump_copy_end(&watch->copy, watch->setup->gpu);
	for (size_t i = 0; i < watch->count; i++) {
		struct hang_incident *incident = watch->incident[i];

		if (incident->state == INCIDENT_PROVISIONAL && incident->announced)
			incident_confirm(incident, OUTCOME_UNDECIDED);
		else if (incident->state == INCIDENT_PROVISIONAL)
			incident_dismiss(incident, "the log ended");
		incident_free(incident, watch->kept);
	}
	stall_signs_forget(&watch->signs);
	kernel_messages_close(&watch->messages);
	for (size_t i = 0; i < json_object_array_length(watch->kept); i++)
		json_push(kept, json_object_get(json_object_array_get_idx(watch->kept, i)));
	json_object_put(watch->kept);
	free(watch->incident);
	free(watch);
}
