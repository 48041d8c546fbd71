#include "decode/hang/record.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

#define KIND "hang"
#define RECORD_BYTES_MAX (1 << 20)

static const char *const sign_names[SIGN_COUNT] = { "fences", "status", "reset", "request" };
static const char *const source_names[SUSPECT_SOURCES] = { "usage", "queue", "waves", "kernel" };
const char *const hang_outcome_names[OUTCOME_COUNT] = { "provisional", "undecided", "reset", "lost",
							"unknown",     "exited",    "none" };

void hang_record_clear(struct hang_record *record)
{
	notes_clear(&record->notes);
	memset(record, 0, sizeof(*record));
	record->mono_s = record->stood_s = record->ended_after_s = NAN;
	record->suspect = CULPRIT_UNKNOWN;
}

static struct json_object *job_to_json(const struct hang_job *job)
{
	struct json_object *object = json_object_new_object();

	json_set(object, "ring", json_given_text(job->ring));
	json_set(object, "fence", json_given_number(job->fence));
	json_set(object, "pending", json_given_number(job->pending));
	json_set(object, "vmid", json_given_number(job->vmid));
	json_set(object, "buffer", json_given_text(job->buffer));
	json_set(object, "packet", json_given_text(job->packet));
	json_set(object, "shader", json_given_text(job->shader));
	return object;
}

struct json_object *hang_record_to_json(const struct hang_record *record)
{
	struct json_object *document = json_new_document(), *array;

	json_set(document, "kind", json_new_text(KIND));
	json_set(document, "format", json_object_new_int(HANG_FORMAT_VERSION));
	json_set(document, "sign", json_new_text(sign_names[record->sign]));
	json_set(document, "outcome", json_new_text(hang_outcome_names[record->outcome]));
	json_set(document, "gpu", json_given_text(record->gpu));
	json_set(document, "name", json_given_text(record->name));
	json_set(document, "gfx", json_given_text(record->gfx));
	json_set(document, "simulated", json_object_new_boolean(record->simulated));
	json_set(document, "kernel", json_given_text(record->kernel));
	json_set(document, "wavetop", json_given_text(record->wavetop));
	json_set(document, "time", json_given_text(record->time));
	json_set(document, "mono_s", json_new_number(record->mono_s));
	json_set(document, "stood_s", json_new_number(record->stood_s));
	json_set(document, "ended_after_s", json_new_number(record->ended_after_s));
	json_set(document, "waves_moved", json_object_new_boolean(record->waves_moved));
	json_set(document, "process", json_given_text(record->suspect.name));
	json_set(document, "pid", json_given_number(record->suspect.pid));
	json_set(document, "process_source",
		 json_given_text(record->suspect.pid == NOT_GIVEN ? "" : source_names[record->suspect_source]));
	array = json_set(document, "jobs", json_object_new_array());
	for (size_t i = 0; i < record->job_count; i++)
		json_push(array, job_to_json(&record->job[i]));
	json_set(document, "registers", status_to_json(&record->registers));
	json_set(document, "notes", json_new_notes(&record->notes));
	return document;
}

#define READ_TEXT(field, object, key) text_clean(field, sizeof(field), json_text_at(object, key))

static double seconds_at(struct json_object *object, const char *key)
{
	double seconds = json_number_at(object, key);

	return seconds >= 0 && seconds < 1e9 ? seconds : NAN;
}

static int choice_at(struct json_object *object, const char *key, const char *const *names, int count)
{
	while (count-- && strcmp(json_text_at(object, key), names[count]))
		continue;
	return count;
}

static void read_lists(struct json_object *document, struct hang_record *record)
{
	struct json_object *jobs = json_get(document, "jobs");
	struct json_object *notes = json_get(document, "notes");
	struct json_object *registers = json_get(document, "registers");
	struct json_object_iter entry;

	for (size_t i = 0; i < json_length(jobs, HANG_JOBS_MAX); i++) {
		struct json_object *item = json_item(jobs, i);
		struct hang_job *job = &record->job[record->job_count++];

		READ_TEXT(job->ring, item, "ring");
		READ_TEXT(job->buffer, item, "buffer");
		READ_TEXT(job->packet, item, "packet");
		READ_TEXT(job->shader, item, "shader");
		job->fence = json_whole_at(item, "fence", UINT32_MAX);
		job->pending = json_whole_at(item, "pending", UINT32_MAX);
		job->vmid = json_whole_at(item, "vmid", UINT32_MAX);
	}
	for (size_t i = 0; i < json_length(notes, SIZE_MAX); i++)
		if (json_text_of(json_item(notes, i)))
			hang_record_note(record, "%s", json_text_of(json_item(notes, i)));
	if (!json_object_is_type(registers, json_type_object))
		return;
	json_object_object_foreachC(registers, entry)
	{
		int64_t value = json_whole_of(entry.val, UINT32_MAX);

		if (value != NOT_GIVEN)
			status_add(&record->registers, entry.key, (uint32_t)value);
	}
}

static int read_document(struct json_object *document, struct hang_record *record, struct error *err)
{
	int sign = choice_at(document, "sign", sign_names, SIGN_COUNT);
	int outcome = choice_at(document, "outcome", hang_outcome_names, OUTCOME_COUNT);
	int source = choice_at(document, "process_source", source_names, SUSPECT_SOURCES);
	int64_t format = json_whole_at(document, "format", INT64_MAX);

	if (format > HANG_FORMAT_VERSION)
		return error_set(err, -ENOTSUP, "has format %lld, and this wavetop reads up to %d: use a newer one",
				 (long long)format, HANG_FORMAT_VERSION);
	if (strcmp(json_text_at(document, "kind"), KIND) || sign < 0 || outcome < 0)
		return error_set(err, -EBADMSG, "lacks the `kind`, `sign` or `outcome` of a hang record");
	record->sign = (enum hang_sign)sign;
	record->outcome = (enum hang_outcome)outcome;
	READ_TEXT(record->gpu, document, "gpu");
	READ_TEXT(record->name, document, "name");
	READ_TEXT(record->gfx, document, "gfx");
	READ_TEXT(record->time, document, "time");
	READ_TEXT(record->kernel, document, "kernel");
	READ_TEXT(record->wavetop, document, "wavetop");
	READ_TEXT(record->suspect.name, document, "process");
	record->suspect.pid = json_whole_at(document, "pid", UINT32_MAX);
	record->suspect_source = source < 0 ? SUSPECT_BY_USAGE : (enum suspect_source)source;
	record->simulated = json_flag_at(document, "simulated");
	record->waves_moved = json_flag_at(document, "waves_moved");
	record->mono_s = seconds_at(document, "mono_s");
	record->stood_s = seconds_at(document, "stood_s");
	record->ended_after_s = seconds_at(document, "ended_after_s");
	read_lists(document, record);
	return 0;
}

int hang_record_from_json(const char *text, size_t size, struct hang_record *record, struct error *err)
{
	hang_record_clear(record);
	if (size > RECORD_BYTES_MAX)
		return error_set(err, -EBADMSG, "is larger than any hang record");

	struct json_tokener *tokener = json_tokener_new();
	struct json_object *document = json_tokener_parse_ex(tokener, text, (int)size);
	bool cut = json_tokener_get_error(tokener) == json_tokener_continue;
	int ret = document ? read_document(document, record, err)
			   : error_set(err, -EBADMSG, "is %s at byte %zu", cut ? "cut off" : "damaged",
				       json_tokener_get_parse_end(tokener));

	json_object_put(document);
	json_tokener_free(tokener);
	return ret;
}
