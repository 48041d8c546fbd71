/* A directory from `--on-hang` or `capture`. Each of its files is read as far as it goes, and none needs another. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/text.h"
#include "decode/waves/capture_json.h"
#include "output/hang/saved_hang.h"

#define FILE_BYTES_MAX ((size_t)128 << 20)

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
	text = read_part(hang, HANG_MESSAGES_FILE, &size);
	if (text)
		kernel_log_parse(text, &hang->log);
	free(text);
	if (hang->has_record || hang->has_waves || hang->has_dump)
		return 0;
	return error_set(err, -EBADMSG, "%s: %s, and no other file describes the hang: copy the directory again",
			 hang->path, hang->record.notes.text[0]);
}

/* With `list`, the JSON goes there instead of to `out`. */
static int explain_one(struct sheet *out, const struct saved_file *input, char *path, struct json_object *list,
		       struct error *err)
{
	struct saved_hang *hang = memory_new(1, sizeof(*hang));

	hang->path = path;

	int ret = load(hang, input->chip, err);

	if (ret == 0 && list)
		json_push(list, saved_hang_to_json(hang));
	else if (ret == 0 && input->json)
		json_print(out->stream, saved_hang_to_json(hang));
	else if (ret == 0)
		explain_hang(out, hang);
	hang_record_clear(&hang->record);
	wave_capture_clear(&hang->waves);
	coredump_clear(&hang->dump);
	kernel_log_clear(&hang->log);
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
