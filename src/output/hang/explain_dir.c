/* A directory from `log --on-hang`. Each of its files is read as far as it goes, and none needs another. */
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "decode/hang/record.h"
#include "decode/waves/capture_json.h"
#include "decode/waves/words.h"
#include "output/hang/explain.h"

#define FILE_BYTES_MAX ((size_t)128 << 20)
#define GROUPS_SHOWN 3

struct saved_hang {
	char *path;
	bool has_record, has_waves, has_dump;
	struct hang_record record; /* Has the notes, even without has_record. */
	struct wave_capture waves;
	struct coredump dump;
};

static bool has_file(const char *dir, const char *name)
{
	char *path = memory_printf("%s/%s", dir, name);
	struct stat info;
	bool found = stat(path, &info) == 0 && S_ISREG(info.st_mode);

	free(path);
	return found;
}

static bool is_hang_dir(const char *path)
{
	return has_file(path, HANG_RECORD_FILE) || has_file(path, HANG_DUMP_FILE) ||
	       (has_file(path, HANG_WAVES_FILE) && has_file(path, "samples.csv"));
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/* Oldest first, by their names. Free each and the list. */
static char **list_hang_dirs(const char *parent, size_t *count)
{
	struct dirent **entries = NULL;
	int found = scandir(parent, &entries, is_visible, versionsort);
	char **paths = memory_new((size_t)MAX(found, 1), sizeof(*paths));

	*count = 0;
	for (int i = 0; i < found; i++) {
		char *path =
			memory_printf("%s%s%s", parent, text_ends_with(parent, "/") ? "" : "/", entries[i]->d_name);

		if (is_hang_dir(path))
			paths[(*count)++] = path;
		else
			free(path);
		free(entries[i]);
	}
	free(entries);
	return paths;
}

static bool has_hang_dirs(const char *path)
{
	size_t count;
	char **paths = list_hang_dirs(path, &count);

	for (size_t i = 0; i < count; i++)
		free(paths[i]);
	free(paths);
	return count;
}

/* A run without a hang leaves an empty directory. */
static bool is_empty(const char *path)
{
	DIR *dir = opendir(path);
	int entries = 0;

	if (!dir)
		return false;
	while (entries <= 2 && readdir(dir))
		entries++;
	closedir(dir);
	return entries <= 2;
}

bool explain_recognises_dir(const struct saved_file *input)
{
	if (input->data)
		return !strcmp(basename(input->path), HANG_RECORD_FILE) && strstr(input->data, "\"outcome\"");
	return is_hang_dir(input->path) || has_hang_dirs(input->path) || is_empty(input->path);
}

/* NULL if it is not there, or with a note if it cannot be read. */
static char *read_part(struct saved_hang *hang, const char *name, size_t *size)
{
	char *path = memory_printf("%s/%s", hang->path, name), *text = NULL;
	struct error err;

	if (has_file(hang->path, name) && file_read_text(path, FILE_BYTES_MAX, &text, size, &err) < 0)
		hang_record_note(&hang->record, "%s", err.text);
	free(path);
	return text;
}

static int load(struct saved_hang *hang, const struct asic_chip *chip, struct error *err)
{
	struct error why;
	size_t size;

	hang_record_clear(&hang->record);

	char *text = read_part(hang, HANG_RECORD_FILE, &size);
	int ret = text ? hang_record_from_json(text, size, &hang->record, &why) : -ENOENT;

	hang->has_record = ret == 0;
	if (text && ret < 0)
		hang_record_note(&hang->record, HANG_RECORD_FILE " %s", why.text);
	free(text);
	if (ret == -ENOTSUP)
		return error_set(err, ret, "%s: %s", hang->path, hang->record.notes.text[0]);
	text = read_part(hang, HANG_WAVES_FILE, &size);
	hang->has_waves = text && wave_capture_from_json(text, size, &hang->waves, &why) == 0;
	if (text && !hang->has_waves)
		hang_record_note(&hang->record, HANG_WAVES_FILE " %s", why.text);
	for (size_t i = 0; i < hang->waves.notes.count; i++)
		hang_record_note(&hang->record, "%s", hang->waves.notes.text[i]);
	free(text);
	text = read_part(hang, HANG_DUMP_FILE, &size);
	hang->has_dump = text;
	if (text)
		coredump_parse(text, asic_chip_by_name(hang->record.gfx) ?: chip, &hang->dump);
	free(text);
	if (hang->has_record || hang->has_waves || hang->has_dump)
		return 0;
	return error_set(err, -EBADMSG, "%s: %s, and no other file describes the hang: copy the directory again",
			 hang->path, hang->record.notes.text[0]);
}

static void print_title(struct sheet *out, const struct saved_hang *hang)
{
	const struct hang_record *record = &hang->record;

	explain_title(out, "%s%s", record->simulated || hang->waves.simulated ? "SIMULATED  " : "", hang->path);
	if (hang->has_record)
		explain_line(out, "Card", "%s  %s  %s  %s", record->gpu, record->name, record->gfx, record->time);
}

static void print_stuck(struct sheet *out, const struct saved_hang *hang)
{
	const struct hang_record *record = &hang->record;

	for (const struct hang_job *job = record->job; job < record->job + record->job_count; job++) {
		explain_line(out, "Stuck", "job %" PRId64 " on ring %s, which had %" PRId64 " pending%s%s", job->fence,
			     job->ring, job->pending, *job->buffer ? "; it calls " : "", job->buffer);
		explain_line(out, "Packet", "%s", job->packet);
		explain_line(out, "Shader", "%s", job->shader);
	}
	if (hang->has_record && record->sign == SIGN_STATUS)
		explain_line(out, "Stuck", "the GPU was busy, and its status registers did not change");
	if (hang->has_dump && *hang->dump.ring.fences.name &&
	    (record->job_count != 1 || strcmp(record->job->ring, hang->dump.ring.fences.name)))
		explain_line(out, "Stuck", "the kernel says that a job on ring %s timed out",
			     hang->dump.ring.fences.name);
	else if (hang->has_record && record->sign == SIGN_RESET)
		explain_line(out, "Stuck", "unknown: the reset came before wavetop saw a job stall");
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
	if (hang->record.waves_moved)
		explain_line(out, "",
			     "They kept running: this was an infinite loop, or a job too long for the timeout.");
}

static void print_owner(struct sheet *out, const struct saved_hang *hang)
{
	const struct culprit *named = &hang->dump.culprit, *suspect = &hang->record.suspect;
	char text[HANG_PHRASE_MAX];
	/* Linux 6.12's dump has only a thread's id, and fdinfo the process's. */
	bool same = named->tid == NOT_GIVEN && *suspect->name && !strcmp(named->name, suspect->name);

	if (hang->has_dump && named->pid != NOT_GIVEN)
		explain_line(out, "Process", "%s, reported by the kernel",
			     culprit_describe(text, same ? suspect : named));
	else if (culprit_describe(text, suspect))
		explain_line(out, "Process", "probably %s, which used the engine most", text);
	else
		explain_line(out, "Process", "unknown: no visible process was using the engine");
}

static void print_outcome(struct sheet *out, const struct hang_record *record)
{
	static const char *const words[OUTCOME_COUNT] = {
		[OUTCOME_PROVISIONAL] =
			"none is recorded: the machine died, wavetop was killed, or it is still going on",
		[OUTCOME_UNDECIDED] = "the GPU was still hung when the log ended",
		[OUTCOME_RESET] = "the kernel reset the GPU",
		[OUTCOME_LOST] = "the card disappeared",
		[OUTCOME_UNKNOWN] = "the job ended, by itself or by an undetected reset",
	};
	char text[HANG_PHRASE_MAX];

	text_copy(text, sizeof(text), words[record->outcome]);
	if (!isnan(record->ended_after_s))
		text_append(text, sizeof(text), ", after %.1f s", record->ended_after_s);
	if (!isnan(record->stood_s))
		text_append(text, sizeof(text), "; the capture is from %.1f s in", record->stood_s);
	explain_line(out, "Outcome", "%s", text);
	if (record->outcome == OUTCOME_UNDECIDED)
		explain_line(out, "", "With no reset, this may not have been a hang: %s looks the same.",
			     record->sign == SIGN_STATUS ? "a steady load" : "a long job that waits");
}

static void print_text(struct sheet *out, const struct saved_hang *hang)
{
	print_title(out, hang);
	print_stuck(out, hang);
	if (hang->has_waves)
		print_waves(out, hang);
	print_owner(out, hang);
	if (hang->has_dump)
		explain_dump_fault(out, &hang->dump, hang->dump.vmid);
	if (hang->record.registers.count)
		explain_registers(out, &hang->record.registers, asic_chip_by_name(hang->record.gfx));
	else if (hang->has_dump)
		explain_registers(out, &hang->dump.registers, hang->dump.chip);
	if (hang->has_record)
		print_outcome(out, &hang->record);
	for (size_t i = 0; i < hang->record.notes.count; i++)
		explain_line(out, "Note", "%s", hang->record.notes.text[i]);
	if (hang->has_dump)
		explain_dump_damage(out, &hang->dump, HANG_DUMP_FILE);
}

static struct json_object *to_json(const struct saved_hang *hang)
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
	json_set(document, "path", json_new_text(hang->path));
	json_set(document, "groups", json_object_get(json_object_object_get(waves, "groups")));
	json_object_put(waves);

	struct json_object *dump = json_set(document, "devcoredump", hang->has_dump ? json_object_new_object() : NULL);

	if (dump)
		coredump_to_json(dump, &hang->dump);
	return document;
}

/* With `list`, the JSON goes there instead of to `out`. */
static int explain_one(struct sheet *out, const struct saved_file *input, char *path, struct json_object *list,
		       struct error *err)
{
	struct saved_hang *hang = memory_new(1, sizeof(*hang));

	hang->path = path;

	int ret = load(hang, input->chip, err);

	if (ret == 0 && list)
		json_push(list, to_json(hang));
	else if (ret == 0 && input->json)
		json_print(out->stream, to_json(hang));
	else if (ret == 0)
		print_text(out, hang);
	hang_record_clear(&hang->record);
	wave_capture_clear(&hang->waves);
	coredump_clear(&hang->dump);
	free(hang);
	free(path);
	return ret;
}

int explain_dir(FILE *out, const struct saved_file *input, struct error *err)
{
	struct sheet sheet = explain_sheet(out, input);

	if (input->data) {
		const char *slash = strrchr(input->path, '/');

		return explain_one(&sheet, input,
				   slash ? memory_printf("%.*s", (int)(slash - input->path), input->path)
					 : memory_strdup("."),
				   NULL, err);
	}
	if (is_hang_dir(input->path))
		return explain_one(&sheet, input, memory_strdup(input->path), NULL, err);

	size_t count;
	char **paths = list_hang_dirs(input->path, &count);
	struct json_object *document = input->json ? json_new_document() : NULL, *list = NULL;
	int ret = 0;

	if (document) {
		json_set(document, "kind", json_new_text("hangs"));
		list = json_set(document, "hangs", json_object_new_array());
	}
	for (size_t i = 0; i < count; i++) {
		struct error why;

		if (explain_one(&sheet, input, paths[i], list, &why) == 0)
			continue;
		if (ret < 0)
			message_say("%s", err->text);
		*err = why;
		ret = why.code;
	}
	if (document)
		json_print(out, document);
	else if (!count)
		fputs("The directory is empty: no hang was saved there.\n", out);
	free(paths);
	return ret;
}
