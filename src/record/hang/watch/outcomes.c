#include "record/hang/watch/outcomes.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/hang/dumps.h"
#include "metric/hold_times.h"

/* How far back the kernel's messages and the process scans can belong to a reset that came with no stalled job. */
#define UNSEEN_JOB_NS (5 * SECOND)
#define DUMP_PERIOD_NS (500 * MILLISECOND)

static int64_t now_of(const struct outcomes *outcomes)
{
	return host_now(outcomes->setup->gpu->host);
}

/* Whatever ended with that job has been seen to by then. */
static int64_t just_after(const struct outcomes *outcomes, const struct hang_incident *incident)
{
	return incident->hung_ns + 3 * outcomes->signs->fence_period_ns;
}

void outcomes_init(struct outcomes *outcomes, struct stall_signs *signs, struct patience *patience)
{
	outcomes->setup = signs->setup;
	outcomes->signs = signs;
	outcomes->patience = patience;
	outcomes->kept = json_object_new_array();
	outcomes->dump = dump_find(signs->setup->gpu);
	kernel_messages_open(&outcomes->messages, signs->setup->gpu);
}

struct hang_incident *outcomes_add(struct outcomes *outcomes, const struct stalled_job *job)
{
	struct hang_incident *incident = incident_new(outcomes->setup, job);

	*ARRAY_APPEND(outcomes->incident, outcomes->count, outcomes->capacity) = incident;
	incident->messages_ns = job->since_ns == NEVER ? now_of(outcomes) - UNSEEN_JOB_NS : job->since_ns;
	if (job->since_ns == NEVER && outcomes->last_reset)
		incident->messages_ns = MAX(incident->messages_ns, outcomes->reset_ns + 1);
	outcomes->messages_seen = 0; /* It has yet to get its share. */
	return incident;
}

static void take_messages(struct outcomes *outcomes, struct hang_incident *incident)
{
	if (incident->messages_ns != NEVER)
		incident_set_messages(incident, kernel_messages_since(&outcomes->messages, incident->messages_ns));
}

/* Likeliest first: the kernel names its ring, it has just ended, it is being reset, it is stuck. 0 rules it out. */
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
static struct hang_incident *find_victim(const struct outcomes *outcomes, const char *ring)
{
	struct hang_incident *best = NULL;

	for (size_t i = 0; i < outcomes->count; i++)
		if (likelihood(outcomes->incident[i], ring) > (best ? likelihood(best, ring) : 0))
			best = outcomes->incident[i];
	return best;
}

/* A job that waited behind a hang ends with it, and explains no late sign of that reset. */
static bool outlasted_last_hang(const struct outcomes *outcomes, const struct hang_incident *incident)
{
	return !outcomes->last_reset || incident->hung_ns > just_after(outcomes, outcomes->last_reset);
}

static void see_reset(struct outcomes *outcomes, enum reset_sign sign, int64_t at_ns, const char *ring)
{
	struct hang_incident *victim = find_victim(outcomes, ring);
	bool another_job = victim && victim->state != INCIDENT_CONFIRMED;
	bool stalled_since = another_job && outlasted_last_hang(outcomes, victim);

	/* A job that outlives one attempt at a reset gets others. */
	if (!reset_tally_add(&outcomes->resets, sign, at_ns, stalled_since) || (victim && !another_job))
		return;
	if (!victim) {
		victim = outcomes_add(outcomes, &(struct stalled_job){ .since_ns = NEVER });
		capture_guess_process(&victim->capture, outcomes->setup, victim->messages_ns);
	}
	if (outcomes->last_reset)
		outcomes->last_reset->messages_ns = NEVER;
	outcomes->last_reset = victim;
	outcomes->reset_ns = now_of(outcomes);
	take_messages(outcomes, victim);
	kernel_messages_note_absence(&outcomes->messages, &victim->capture.evidence.record);
	if (outcomes->dump && dump_find(outcomes->setup->gpu) == outcomes->dump)
		incident_note(victim,
			      "no devcoredump: the kernel creates none while the card's previous one is pending");
	incident_confirm(victim, OUTCOME_RESET);
}

static void check_dump(struct outcomes *outcomes)
{
	uint64_t dump = dump_find(outcomes->setup->gpu);
	struct error err;

	outcomes->dumps_due_ns = now_of(outcomes) + DUMP_PERIOD_NS;
	if (!dump || dump == outcomes->dump)
		return;
	see_reset(outcomes, RESET_SIGN_DUMP, now_of(outcomes), NULL);
	outcomes->dump = dump;

	struct hang_incident *incident = outcomes->last_reset;

	if (!incident || incident->has_dump || !incident->capture.path)
		return;
	incident->has_dump = true;
	if (dump_copy_begin(&outcomes->copy, outcomes->setup->gpu, dump, incident->capture.path, &err) < 0)
		incident_complain(incident, err.text);
}

/* The kernel's log comes first, since it names the ring. */
static void check_resets(struct outcomes *outcomes, bool last)
{
	unsigned counted = status_freeze_count_resets(&outcomes->signs->status), before = outcomes->resets.resets;
	struct kernel_hangs logged;
	int64_t row_ns;

	kernel_messages_read(&outcomes->messages, &logged);
	for (size_t i = 0; i < logged.count; i++)
		see_reset(outcomes, RESET_SIGN_LOG, now_of(outcomes), logged.ring[i]);
	if (counted)
		see_reset(outcomes, RESET_SIGN_DRIVER, now_of(outcomes), NULL);
	if ((row_ns = recent_rows_take_reset(outcomes->setup->recent_rows)) != NEVER)
		see_reset(outcomes, RESET_SIGN_ROW, row_ns, NULL);
	if (last || outcomes->resets.resets != before || now_of(outcomes) >= outcomes->dumps_due_ns)
		check_dump(outcomes);
}

static void follow_job(struct outcomes *outcomes, struct hang_incident *incident)
{
	struct stall_signs *signs = outcomes->signs;
	bool fenced = *incident->job.ring;

	if (incident->ended)
		return;
	/* Other work may keep the GPU busy across a reset, which then shows only as a change. */
	if (!fenced && incident->state == INCIDENT_CONFIRMED && stall_signs_frozen(signs) > outcomes->reset_ns)
		signs->reset_ns = now_of(outcomes);
	incident->ended = !stall_signs_has(signs, &incident->job);
	if (incident->ended)
		return;
	incident->hung_ns = MAX(incident->hung_ns, fenced ? signs->stalls.read_ns : signs->status.asked_ns);
	if (incident->state != INCIDENT_CONFIRMED)
		capture_guess_process(&incident->capture, outcomes->setup, incident->job.since_ns);
}

/* A zombie has no command line. */
static bool has_exited(const struct outcomes *outcomes, const struct culprit *process)
{
	char dir[HOST_PATH_MAX], text[8];

	return process->pid != NOT_GIVEN &&
	       host_read_file(outcomes->setup->gpu->host,
			      text_format(dir, sizeof(dir), "/proc/%d/cmdline", (int)process->pid), text,
			      sizeof(text)) <= 0;
}

/* For a job that has ended with no sign of a reset. Without waves, any steady load looks stuck. */
static void settle(struct outcomes *outcomes, struct hang_incident *incident)
{
	const struct evidence *evidence = &incident->capture.evidence;
	bool fenced = *incident->job.ring, stuck_queue = incident->announced && !fenced && evidence->has_waves;

	if (incident->announced && fenced &&
	    reset_may_go_unseen(&outcomes->signs->status.resets, outcomes->setup->gpu) && outcomes->messages.fd < 0) {
		incident_note(
			incident,
			"on this kernel only a new devcoredump reveals a ring reset, and the previous one was still pending");
		incident_confirm(incident, OUTCOME_UNKNOWN);
	} else if (stuck_queue && has_exited(outcomes, &evidence->record.suspect)) {
		incident_confirm(incident, OUTCOME_EXITED);
	} else if (stuck_queue && outcomes->messages.fd < 0) {
		incident_note(incident,
			      "only the kernel's log reveals the reset of a ROCm queue, and it cannot be read");
		incident_confirm(incident, OUTCOME_UNKNOWN);
	} else {
		incident_dismiss(incident, "the job ended normally");
		/* One that waited behind a hang says nothing about healthy jobs. */
		if (incident->job.since_ns > outcomes->reset_ns)
			patience_learn(outcomes->patience, patience_kind(incident->job.ring),
				       incident->hung_ns - incident->job.since_ns, now_of(outcomes));
	}
}

static void retire_incidents(struct outcomes *outcomes, bool last)
{
	size_t left = 0;

	for (size_t i = 0; i < outcomes->count; i++) {
		struct hang_incident *incident = outcomes->incident[i];
		bool over = incident->ended && (last || now_of(outcomes) - incident->hung_ns >= GRACE_NS);

		if (over && incident->state != INCIDENT_CONFIRMED)
			settle(outcomes, incident);
		if (over && incident != outcomes->last_reset)
			incident_free(incident, outcomes->kept);
		else
			outcomes->incident[left++] = incident;
	}
	outcomes->count = left;
}

/* The last lines of a reset come after its job has ended, but before the next job runs. */
static bool reset_is_over(const struct outcomes *outcomes, const struct hang_incident *reset)
{
	const struct stalls *stalls = &outcomes->signs->stalls;
	int64_t after_ns = just_after(outcomes, reset), job_ns = stalls_since(stalls);

	return reset->ended && (now_of(outcomes) - reset->hung_ns > SAME_RESET_NS || stalls->progress_ns > after_ns ||
				(job_ns != NEVER && job_ns > after_ns));
}

static void pass_on_messages(struct outcomes *outcomes)
{
	if (outcomes->messages.total == outcomes->messages_seen)
		return;
	outcomes->messages_seen = outcomes->messages.total;
	if (outcomes->last_reset && reset_is_over(outcomes, outcomes->last_reset))
		outcomes->last_reset->messages_ns = NEVER;
	for (size_t i = 0; i < outcomes->count; i++)
		take_messages(outcomes, outcomes->incident[i]);
}

void outcomes_update(struct outcomes *outcomes, enum gpu_presence presence, bool last)
{
	struct hang_incident *victim = presence == GPU_GONE && !outcomes->lost ? find_victim(outcomes, NULL) : NULL;

	if (victim && victim->state != INCIDENT_CONFIRMED) {
		take_messages(outcomes, victim);
		incident_confirm(victim, OUTCOME_LOST);
	}
	outcomes->lost = presence == GPU_GONE;
	for (size_t i = 0; i < outcomes->count; i++)
		follow_job(outcomes, outcomes->incident[i]);
	check_resets(outcomes, last);
	pass_on_messages(outcomes);
	retire_incidents(outcomes, last);
}

bool outcomes_pending(const struct outcomes *outcomes)
{
	return find_victim(outcomes, NULL);
}

void outcomes_copy_dump(struct outcomes *outcomes, int64_t deadline_ns)
{
	struct error err;

	if (dump_copy_continue(&outcomes->copy, outcomes->setup->gpu, deadline_ns, &err) < 0)
		incident_complain(outcomes->last_reset, err.text);
}

void outcomes_finish(struct outcomes *outcomes, struct json_object *kept)
{
	if (outcomes->copy.path)
		incident_note(outcomes->last_reset, "a devcoredump is cut off: the copy timed out");
	dump_copy_end(&outcomes->copy, outcomes->setup->gpu);
	for (size_t i = 0; i < outcomes->count; i++) {
		struct hang_incident *incident = outcomes->incident[i];

		if (incident->state == INCIDENT_PROVISIONAL && incident->announced)
			incident_confirm(incident, OUTCOME_UNDECIDED);
		else if (incident->state == INCIDENT_PROVISIONAL)
			incident_dismiss(incident, "the log ended");
		incident_free(incident, outcomes->kept);
	}
	for (size_t i = 0; i < json_object_array_length(outcomes->kept); i++)
		json_push(kept, json_object_get(json_object_array_get_idx(outcomes->kept, i)));
	json_object_put(outcomes->kept);
	kernel_messages_close(&outcomes->messages);
	free(outcomes->incident);
}
