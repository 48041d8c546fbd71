#include "record/hang/incident.h"

#include <string.h>

#include "base/message.h"
#include "base/text.h"
#include "config.h"
#include "core/hang/dumps.h"

__attribute__((format(printf, 3, 4))) static void report(struct incident *incident, enum event_kind kind,
							 const char *format, ...)
{
	char text[1280];

	TEXT_FORMAT_ARGS(text, format);
	recent_rows_add_event(incident->recent_rows, kind, text);
	message_say_unless_blocked("%s: %s: %s", incident->gpu->id, event_kind_names[kind], text);
}

static void save(struct incident *incident)
{
	struct error err;
	int ret = capture_save(&incident->capture, incident->parent, incident->gpu, &err);

	if (ret < 0 && ret != incident->reported_code)
		report(incident, EVENT_CAPTURE, "%s", err.text);
	incident->reported_code = ret;
}

/* The log has one event of the kind "hang" for each, so that they can be counted. */
static void announce(struct incident *incident, const char *what)
{
	const char *path = incident->capture.path;

	report(incident, incident->announced ? EVENT_CAPTURE : EVENT_HANG, "%s, %s%s", what,
	       path ? "saved in " : "not saved", path ?: "");
	incident->announced = true;
}

static void add_context(struct incident *incident)
{
	struct hang_record *record = &incident->capture.evidence.record;

	host_kernel_release(incident->gpu->host, record->kernel, sizeof(record->kernel));
	text_copy(record->wavetop, sizeof(record->wavetop), WAVETOP_VERSION);
	record->suspect =
		suspects_likeliest(incident->suspects, incident->card, record->job_count ? record->job->ring : NULL);
	incident->capture.samples = recent_rows_csv(incident->recent_rows);
	if (!incident->capture.samples)
		hang_record_note(record, "no samples: the log had no row yet");
}

void incident_open(struct incident *incident, struct evidence *evidence, int64_t since_ns, bool waves_move)
{
	struct hang_record *record = &incident->capture.evidence.record;
	char what[HANG_PHRASE_MAX];

	incident_close(incident);
	incident->capture.evidence = *evidence;
	memset(evidence, 0, sizeof(*evidence));
	incident->state = waves_move ? INCIDENT_HELD : INCIDENT_PROVISIONAL;
	incident->since_ns = since_ns;
	record->stood_s = record->mono_s - seconds_of(since_ns);
	record->waves_moved = waves_move;
	add_context(incident);
	if (!waves_move) {
		save(incident);
		if (record->job_count)
			text_format(what, sizeof(what), "%s finished no job in %.1f s", record->job->ring,
				    record->stood_s);
		else
			text_format(what, sizeof(what), "busy and frozen for %.1f s", record->stood_s);
		announce(incident, what);
	}
	evidence_read_waves(&incident->capture.evidence, incident->gpu);
	if (!waves_move)
		save(incident);
}

static void set_outcome(struct incident *incident, enum hang_outcome outcome)
{
	struct hang_record *record = &incident->capture.evidence.record;

	record->outcome = outcome;
	if (incident->since_ns != NEVER)
		record->ended_after_s = seconds_of(host_now(incident->gpu->host) - incident->since_ns);
	save(incident);
}

void incident_confirm(struct incident *incident, enum hang_outcome outcome)
{
	if (incident->state == INCIDENT_NONE || incident->state == INCIDENT_CONFIRMED) {
		incident_close(incident);
		evidence_begin(&incident->capture.evidence, incident->gpu, SIGN_RESET);
		add_context(incident);
	}
	incident->state = INCIDENT_CONFIRMED;
	set_outcome(incident, outcome);
	announce(incident, outcome == OUTCOME_LOST ? "the card disappeared" : "the kernel reset the GPU");
}

void incident_dismiss(struct incident *incident)
{
	struct error err;

	if (incident->capture.path && capture_remove(&incident->capture, &err) < 0)
		report(incident, EVENT_CAPTURE, "%s", err.text);
	if (incident->announced)
		report(incident, EVENT_NO_HANG, "the job ended normally, so its capture is removed");
	incident->state = INCIDENT_NONE;
	incident_close(incident);
}

void incident_keep(struct incident *incident)
{
	hang_record_note(
		&incident->capture.evidence.record,
		"on this kernel only a new devcoredump reveals a ring reset, and the previous one was still pending");
	set_outcome(incident, OUTCOME_UNKNOWN);
	announce(incident, "the job ended, perhaps by a reset");
	incident->state = INCIDENT_NONE;
	incident_close(incident);
}

void incident_note(struct incident *incident, const char *text)
{
	hang_record_note(&incident->capture.evidence.record, "%s", text);
	if (incident->state >= INCIDENT_PROVISIONAL)
		save(incident);
}

void incident_close(struct incident *incident)
{
	if (incident->state == INCIDENT_PROVISIONAL) {
		set_outcome(incident, OUTCOME_UNDECIDED);
		announce(incident, "the GPU is still hung");
	}
	if (incident->capture.copying)
		incident_note(incident, "the devcoredump is cut off: the copy timed out");
	if (incident->capture.path)
		json_push(incident->kept, json_new_text(incident->capture.path));
	capture_clear(&incident->capture, incident->gpu);
	incident->state = INCIDENT_NONE;
	incident->since_ns = NEVER;
	incident->announced = incident->has_dump = false;
	incident->reported_code = 0;
}

static void fail_dump(struct incident *incident, const struct error *err)
{
	report(incident, EVENT_CAPTURE, "%s", err->text);
	incident_note(incident, err->text);
}

void incident_add_dump(struct incident *incident, uint64_t number)
{
	char source[HOST_PATH_MAX];
	struct error err;

	incident->has_dump = true;
	if (!incident->capture.path)
		save(incident);
	if (incident->capture.path &&
	    capture_begin_dump(&incident->capture, incident->gpu, dump_path(source, number), &err) < 0)
		fail_dump(incident, &err);
}

void incident_copy_dump(struct incident *incident, int64_t deadline_ns)
{
	struct error err;

	if (incident->capture.copying && capture_copy_dump(&incident->capture, incident->gpu, deadline_ns, &err) < 0)
		fail_dump(incident, &err);
}
