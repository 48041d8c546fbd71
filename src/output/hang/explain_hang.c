/* One hang's directory in words. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "decode/hang/dump_job.h"
#include "decode/hang/kernel/incident.h"
#include "decode/waves/capture_json.h"
#include "decode/waves/words.h"
#include "output/hang/saved_hang.h"

#define GROUPS_SHOWN 3
#define CAUSE_MAX 1536

static const char *const outcome_words[OUTCOME_COUNT] = {
	[OUTCOME_PROVISIONAL] = "none is recorded: the machine died, wavetop was killed, or it is still going on",
	[OUTCOME_UNDECIDED] = "the GPU was still hung when the log ended",
	[OUTCOME_RESET] = "the kernel reset the GPU",
	[OUTCOME_LOST] = "the card disappeared",
	[OUTCOME_UNKNOWN] = "the job ended, by itself or by an undetected reset",
	[OUTCOME_EXITED] = "the job ended with its process",
	[OUTCOME_NONE] = "",
};

/* The kernel's reports in such a capture are from before it, and may have nothing to do with it. */
static bool is_requested(const struct saved_hang *hang)
{
	return hang->has_record && hang->record.sign == SIGN_REQUEST;
}

static bool has_own_dump(const struct saved_hang *hang)
{
	return hang->has_dump && !is_requested(hang);
}

static int64_t job_vmid(const struct saved_hang *hang)
{
	if (has_own_dump(hang) && hang->dump.vmid != NOT_GIVEN)
		return hang->dump.vmid;
	return hang->record.job_count ? hang->record.job->vmid : NOT_GIVEN;
}

/* Empty if it is unknown, or if the work was on no ring. */
static const char *job_ring(const struct saved_hang *hang)
{
	if (hang->record.job_count && *hang->record.job->ring)
		return hang->record.job->ring;
	if (has_own_dump(hang) && *hang->dump.ring.fences.name)
		return hang->dump.ring.fences.name;
	for (size_t i = 0; i < hang->log.count && !is_requested(hang); i++)
		if (hang->log.event[i].kind == KERNEL_TIMEOUT)
			return hang->log.event[i].ring;
	return "";
}

/* The first that the kernel logged while the job ran, unless it was in another VMID. */
static const struct page_fault *job_fault(const struct saved_hang *hang)
{
	for (size_t i = 0; i < hang->log.count && !is_requested(hang); i++) {
		const struct page_fault *fault = &hang->log.event[i].fault;

		if (hang->log.event[i].kind == KERNEL_FAULT &&
		    (job_vmid(hang) == NOT_GIVEN || fault->vmid == NOT_GIVEN || fault->vmid == job_vmid(hang)))
			return fault;
	}
	return NULL;
}

/* The job's largest; NULL if it has no waves. */
static const struct wave_group *job_group(const struct saved_hang *hang)
{
	for (size_t i = 0; i < hang->waves.group_count; i++)
		if (job_vmid(hang) == NOT_GIVEN ? !hang->record.job_count : hang->waves.group[i].vmid == job_vmid(hang))
			return &hang->waves.group[i];
	return NULL;
}

static const struct culprit *job_process(const struct saved_hang *hang, enum suspect_source *source)
{
	const struct culprit *named = &hang->dump.culprit, *suspect = &hang->record.suspect;

	*source = hang->record.suspect_source;
	if (*source == SUSPECT_BY_KERNEL || !has_own_dump(hang) || named->pid == NOT_GIVEN)
		return suspect;
	*source = SUSPECT_BY_KERNEL;
	/* Linux 6.12's dump has only a thread's id, and fdinfo the process's. */
	return named->tid == NOT_GIVEN && *suspect->name && !strcmp(named->name, suspect->name) ? suspect : named;
}

static void append_job(char out[CAUSE_MAX], const struct saved_hang *hang)
{
	enum suspect_source source;
	const struct culprit *process = job_process(hang, &source);

	text_append(out, CAUSE_MAX, "A job");
	if (*process->name)
		text_append(out, CAUSE_MAX, source < SUSPECT_BY_WAVES ? ", probably of %s," : " of %s", process->name);
	if (is_requested(hang) && !isnan(hang->record.stood_s))
		text_append(out, CAUSE_MAX, " made no progress in %.1f s", hang->record.stood_s);
	else if (is_requested(hang))
		text_append(out, CAUSE_MAX, " was running");
	else
		text_append(out, CAUSE_MAX, hang->record.waves_moved ? " ran on without end" : " hung");
	if (*job_ring(hang))
		text_append(out, CAUSE_MAX, " on ring %s", job_ring(hang));
}

static void append_reason(char out[CAUSE_MAX], const struct saved_hang *hang)
{
	const struct wave_group *group = job_group(hang);
	char fault[HANG_PHRASE_MAX], instruction[PHRASE_MAX], wait[PHRASE_MAX];

	if (is_requested(hang) && hang->record.waves_moved) {
		text_append(out, CAUSE_MAX, ", and its waves were moving");
	} else if (job_fault(hang)) {
		text_append(out, CAUSE_MAX, " after a page fault: %s", fault_describe(fault, job_fault(hang)));
	} else if (hang->record.waves_moved) {
		text_append(out, CAUSE_MAX, ": an infinite loop in a shader, or more work than the timeout allows");
	} else if (group && wave_group_instruction(group)) {
		text_append(out, CAUSE_MAX, ", with its waves at %s", wave_words_instruction(instruction, group));
		if (group->waits && *wave_words_wait(wait, group->waits))
			text_append(out, CAUSE_MAX, ", %s", wait);
	} else if (!group && hang->has_waves && hang->record.job_count && *hang->record.job->packet) {
		text_append(out, CAUSE_MAX, ", at %s", hang->record.job->packet);
	}
}

static char *describe_cause(char out[CAUSE_MAX], const struct saved_hang *hang)
{
	const struct hang_record *record = &hang->record;
	bool saw_job = record->job_count || record->sign != SIGN_RESET || *job_ring(hang);

	text_copy(out, CAUSE_MAX, record->simulated || hang->waves.simulated ? "SIMULATED: " : "");
	if (is_requested(hang) && !record->job_count)
		return text_append(out, CAUSE_MAX, "Captured on request. %s",
				   hang->has_waves ? "No job was found to be running."
						   : "No job could be read: see the notes.");
	if (!saw_job && hang->log.count) {
		struct incident incident = incident_main(&hang->log);

		return text_append(out, CAUSE_MAX, "%s", incident_describe((char[INCIDENT_TEXT_MAX]){ 0 }, &incident));
	}
	if (!saw_job)
		return text_append(out, CAUSE_MAX, "The kernel reset the GPU, for a reason that was not recorded.");
	if (is_requested(hang))
		text_append(out, CAUSE_MAX, "Captured on request. ");
	append_job(out, hang);
	append_reason(out, hang);
	return text_append(out, CAUSE_MAX, ".");
}

static void print_job(struct sheet *out, const char *label, const struct hang_job *job)
{
	if (*job->ring)
		explain_line(out, label, "job %" PRId64 " on ring %s, which had %" PRId64 " pending%s%s", job->fence,
			     job->ring, job->pending, *job->buffer ? "; it calls " : "", job->buffer);
	explain_line(out, "Packet", "%s", job->packet);
	explain_line(out, "Shader", "%s", job->shader);
}

static void print_stuck(struct sheet *out, const struct saved_hang *hang)
{
	const struct hang_record *record = &hang->record;
	const char *timed_out = has_own_dump(hang) ? hang->dump.ring.fences.name : "";

	if (hang->has_record && record->sign == SIGN_STATUS)
		explain_line(out, "Stuck",
			     hang->has_waves ? "work that no ring's fence accounts for, as on a ROCm or user queue"
					     : "the GPU was busy, and its status registers did not change");
	for (size_t i = 0; i < record->job_count; i++)
		print_job(out, is_requested(hang) ? "Running" : "Stuck", &record->job[i]);
	if (*timed_out && (!record->job_count || strcmp(record->job->ring, timed_out)))
		explain_line(out, "Stuck", "the kernel says that a job on ring %s timed out", timed_out);
	else if (hang->has_record && record->sign == SIGN_RESET)
		explain_line(out, "Stuck", "unknown: the reset came before wavetop saw a job stall");
	if (has_own_dump(hang) && !(record->job_count && *record->job->packet)) {
		struct dump_job job;

		dump_job_read(&hang->dump, &job);
		explain_line(out, "Packet", "%s", job.packet.text);
		dump_job_clear(&job);
	}
}

static void print_waves(struct sheet *out, const struct saved_hang *hang)
{
	const struct wave_capture *waves = &hang->waves;
	char text[PHRASE_MAX], count[NUMBER_TEXT_MAX], pc[NUMBER_TEXT_MAX], vmid[NUMBER_TEXT_MAX];

	explain_line(out, "Waves", "%s", wave_words_headline(text, waves));
	for (size_t i = 0; i < MIN(waves->group_count, GROUPS_SHOWN); i++)
		explain_line(out, "", "%s at %s@%s: %s", wave_words_count(count, waves->group[i].count),
			     wave_words_decimal(vmid, waves->group[i].vmid), wave_words_hex(pc, waves->group[i].pc),
			     wave_words_instruction(text, &waves->group[i]));
}

static void print_process(struct sheet *out, const struct saved_hang *hang)
{
	static const char *const basis[SUSPECT_SOURCES] = { [SUSPECT_BY_USAGE] = "which used the engine most",
							    [SUSPECT_BY_QUEUE] =
								    "the only one with work on a user queue",
							    [SUSPECT_BY_WAVES] = "whose waves these are",
							    [SUSPECT_BY_KERNEL] = "reported by the kernel" };
	enum suspect_source source;
	char text[HANG_PHRASE_MAX];

	if (culprit_describe(text, job_process(hang, &source)))
		explain_line(out, "Process", "%s%s, %s", source < SUSPECT_BY_WAVES ? "probably " : "", text,
			     basis[source]);
	else if (!is_requested(hang) || hang->record.job_count)
		explain_line(out, "Process", "unknown: no kernel report names one, and no visible process stood out");
}

static void print_kernel_reports(struct sheet *out, const struct saved_hang *hang)
{
	char text[INCIDENT_TEXT_MAX];

	if (job_fault(hang))
		explain_line(out, "Fault", "%s", fault_describe(text, job_fault(hang)));
	else if (has_own_dump(hang))
		explain_dump_fault(out, &hang->dump, job_vmid(hang));
	if (hang->log.count) {
		struct incident incident = incident_main(&hang->log);

		explain_line(out, is_requested(hang) ? "Earlier" : "Kernel", "%s", incident_describe(text, &incident));
	}
	if (hang->has_dump && is_requested(hang))
		explain_line(out, "Earlier", "the kernel had a devcoredump pending: decode " HANG_DUMP_FILE " for it");
}

static void print_outcome(struct sheet *out, const struct hang_record *record)
{
	char text[HANG_PHRASE_MAX];

	text_copy(text, sizeof(text), outcome_words[record->outcome]);
	if (!isnan(record->ended_after_s))
		text_append(text, sizeof(text), ", after %s%.1f s", record->sign == SIGN_STATUS ? "about " : "",
			    record->ended_after_s);
	if (!isnan(record->stood_s))
		text_append(text, sizeof(text), "; the capture is from %.1f s in", record->stood_s);
	explain_line(out, "Outcome", "%s", text);
	if (record->outcome == OUTCOME_UNDECIDED)
		explain_line(out, "", "With no reset, this may not have been a hang: %s looks the same.",
			     record->sign == SIGN_STATUS ? "a steady load" : "a long job that waits");
}

void explain_hang(struct sheet *out, const struct saved_hang *hang)
{
	const struct hang_record *record = &hang->record;

	explain_cause(out, "%s", describe_cause((char[CAUSE_MAX]){ 0 }, hang));
	explain_title(out, "%s", hang->path);
	if (hang->has_record)
		explain_line(out, "Card", "%s  %s  %s  %s", record->gpu, record->name, record->gfx, record->time);
	if (*record->kernel)
		explain_line(out, "System", "Linux %s, wavetop %s", record->kernel, record->wavetop);
	print_stuck(out, hang);
	if (hang->has_waves)
		print_waves(out, hang);
	print_process(out, hang);
	print_kernel_reports(out, hang);
	if (record->registers.count)
		explain_registers(out, &record->registers, asic_chip_by_name(record->gfx));
	else if (has_own_dump(hang))
		explain_registers(out, &hang->dump.registers, hang->dump.chip);
	if (hang->has_record && !is_requested(hang))
		print_outcome(out, record);
	for (size_t i = 0; i < record->notes.count; i++)
		explain_line(out, "Note", "%s", record->notes.text[i]);
	if (hang->has_dump)
		explain_dump_damage(out, &hang->dump, HANG_DUMP_FILE);
}

struct json_object *saved_hang_to_json(const struct saved_hang *hang)
{
	struct json_object *document = hang_record_to_json(&hang->record);
	struct json_object *waves = hang->has_waves ? wave_capture_to_json(&hang->waves, 0) : NULL;

	if (!hang->has_record) {
		json_set(document, "sign", NULL);
		json_set(document, "outcome", NULL);
		json_set(document, "waves_moved", NULL);
		json_set(document, "simulated",
			 hang->has_waves ? json_object_new_boolean(hang->waves.simulated) : NULL);
	}
	json_set(document, "summary", json_new_text(describe_cause((char[CAUSE_MAX]){ 0 }, hang)));
	json_set(document, "events", kernel_log_to_json(&hang->log));
	json_set(document, "path", json_new_text(hang->path));
	json_set(document, "groups", json_object_get(json_object_object_get(waves, "groups")));
	json_object_put(waves);

	struct json_object *dump = json_set(document, "devcoredump", hang->has_dump ? json_object_new_object() : NULL);

	if (dump)
		coredump_to_json(dump, &hang->dump);
	return document;
}
