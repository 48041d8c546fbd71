#include "record/hang/watch/incident.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "decode/hang/kernel_log.h"

#define UNWATCHED_MAX_S 0.2
#define FIRST_REREAD_GAP_NS (250 * MILLISECOND)
#define REREAD_GAP_MAX_NS (30 * SECOND)

static struct hang_record *record_of(struct hang_incident *incident)
{
	return &incident->capture.evidence.record;
}

__attribute__((format(printf, 3, 4))) static void report(struct hang_incident *incident, enum event_kind kind,
							 const char *format, ...)
{
	const struct hang_setup *setup = incident->setup;
	char text[1280];

	TEXT_FORMAT_ARGS(text, format);
	recent_rows_add_event(setup->recent_rows, kind, text);
	if (!setup->quiet)
		message_say_unless_blocked("%s: %s: %s", setup->gpu->id, event_kind_names[kind], text);
}

static void save(struct hang_incident *incident)
{
	struct error err;
	int ret = capture_save(&incident->capture, incident->setup->parent, incident->setup->gpu, &err);

	if (ret < 0 && ret != incident->reported_code)
		report(incident, EVENT_CAPTURE, "%s", err.text);
	incident->reported_code = ret;
}

/* The log has one event of the kind "hang" for each, so that they can be counted. */
static void announce(struct hang_incident *incident, const char *what)
{
	const char *path = incident->capture.path;

	report(incident, incident->announced ? EVENT_CAPTURE : EVENT_HANG, "%s%s%s", what,
	       path ? EVENT_SAVED_IN : ", not saved", path ?: "");
	incident->announced = true;
}

struct hang_incident *incident_new(const struct hang_setup *setup, const struct stalled_job *job)
{
	struct hang_incident *incident = memory_new(1, sizeof(*incident));

	incident->setup = setup;
	incident->job = *job;
	incident->hung_ns = host_now(setup->gpu->host);
	incident->ran_ns = job->since_ns;
	incident->ended = job->since_ns == NEVER;
	evidence_begin(&incident->capture.evidence, setup->gpu, SIGN_RESET);
	return incident;
}

void incident_free(struct hang_incident *incident, struct json_object *kept)
{
	if (incident->capture.path)
		json_push(kept, json_new_text(incident->capture.path));
	capture_clear(&incident->capture);
	free(incident);
}

void incident_set_evidence(struct hang_incident *incident, struct evidence *evidence)
{
	struct hang_record *record = record_of(incident);

	if (record->suspect_source > evidence->record.suspect_source) {
		evidence->record.suspect = record->suspect;
		evidence->record.suspect_source = record->suspect_source;
	}
	capture_set_evidence(&incident->capture, evidence);
	capture_guess_process(&incident->capture, incident->setup, incident->job.since_ns);
	record->stood_s = record->mono_s - seconds_of(incident->job.since_ns);
	wave_progress_mark(&incident->progress, &incident->capture.evidence.waves,
			   host_now(incident->setup->gpu->host));
	incident->seemed_to_move = false;
	incident->reread_gap_ns = CLAMP(2 * incident->reread_gap_ns, FIRST_REREAD_GAP_NS, REREAD_GAP_MAX_NS);
}

/* Another process may have faulted meanwhile, and another ring may have timed out, so only the job's own counts. */
static void name_process(struct hang_incident *incident)
{
	struct hang_record *record = record_of(incident);
	struct kernel_log log;

	kernel_log_parse(incident->capture.messages, &log);
	for (const struct kernel_event *event = log.event; event < log.event + log.count; event++) {
		bool other_ring = *incident->job.ring && strcmp(event->ring, incident->job.ring);
		bool victim = event->kind == KERNEL_MESSAGE && event->topic->role == TOPIC_EFFECT;

		if (event->kind != KERNEL_FAULT && event->culprit.pid != NOT_GIVEN && !other_ring && !victim) {
			record->suspect = event->culprit;
			record->suspect_source = SUSPECT_BY_KERNEL;
		}
	}
	kernel_log_clear(&log);
}

void incident_set_messages(struct hang_incident *incident, char *messages)
{
	if (!capture_set_messages(&incident->capture, messages))
		return;
	name_process(incident);
	if (incident->state != INCIDENT_HELD)
		save(incident);
}

static void save_with_samples(struct hang_incident *incident, enum incident_state state)
{
	incident->state = state;
	capture_set_samples(&incident->capture, incident->setup->recent_rows);
	save(incident);
}

void incident_suspect(struct hang_incident *incident)
{
	save_with_samples(incident, INCIDENT_PROVISIONAL);
}

void incident_announce(struct hang_incident *incident)
{
	double age_s = seconds_of(incident->hung_ns - incident->job.since_ns);
	double still_s = seconds_of(incident->hung_ns - incident->ran_ns);
	char what[HANG_PHRASE_MAX];

	if (*incident->job.ring)
		text_format(what, sizeof(what), "%s finished no job in %.1f s", incident->job.ring, age_s);
	else
		text_format(what, sizeof(what), "busy with no progress for %.1f s", still_s);
	save(incident);
	announce(incident, what);
}

/* While the code is disassembled, nothing watches the job. */
static void set_length(struct hang_incident *incident)
{
	double seen_s = seconds_of(incident->hung_ns - incident->job.since_ns);
	double read_s = seconds_of(incident->progress.marked_ns - incident->job.since_ns);

	if (read_s - seen_s > UNWATCHED_MAX_S)
		hang_record_note(record_of(incident), "the job lasted between %.1f and %.1f s", seen_s, read_s);
	else
		record_of(incident)->ended_after_s = seen_s;
}

void incident_confirm(struct hang_incident *incident, enum hang_outcome outcome)
{
	static const char *const words[OUTCOME_COUNT] = {
		[OUTCOME_UNDECIDED] = "the GPU is still hung",
		[OUTCOME_RESET] = "the kernel reset the GPU",
		[OUTCOME_LOST] = "the card disappeared",
		[OUTCOME_UNKNOWN] = "the job ended, perhaps by a reset",
		[OUTCOME_EXITED] = "the job ended with its process",
	};

	record_of(incident)->outcome = outcome;
	if (incident->job.since_ns != NEVER)
		set_length(incident);
	save_with_samples(incident, INCIDENT_CONFIRMED);
	announce(incident, words[outcome]);
}

void incident_dismiss(struct hang_incident *incident, const char *why)
{
	struct error err;

	if (incident->capture.path && capture_remove(&incident->capture, &err) < 0)
		report(incident, EVENT_CAPTURE, "%s", err.text);
	if (incident->announced)
		report(incident, EVENT_NO_HANG, "%s, so its capture is removed", why);
	incident->announced = false;
	incident->state = INCIDENT_HELD;
}

void incident_note(struct hang_incident *incident, const char *text)
{
	hang_record_note(record_of(incident), "%s", text);
	if (incident->state != INCIDENT_HELD)
		save(incident);
}

void incident_complain(struct hang_incident *incident, const char *text)
{
	report(incident, EVENT_CAPTURE, "%s", text);
	incident_note(incident, text);
}
