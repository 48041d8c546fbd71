#include "record/ab/traces.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#define LIST_SIZE_MAX (4 << 20)
#define NAME_SIZE 200

static bool name_is_taken(const struct trace_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->trace[i].name, name))
			return true;
	return false;
}

static int add_file(struct trace_list *list, const char *path, struct error *err)
{
	char stem[NAME_SIZE], name[NAME_SIZE + 16];

	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(text_after(list->trace[i].path, "./") ?: list->trace[i].path,
			    text_after(path, "./") ?: path))
			return 0;
	if (list->count == TRACES_MAX)
		return error_set(err, -E2BIG, "%s: more than the limit of %d traces: split the suite", path,
				 TRACES_MAX);
	text_copy(name, sizeof(name), text_clean(stem, sizeof(stem), basename(path)));
	for (int number = 2; name_is_taken(list, name); number++)
		text_format(name, sizeof(name), "%s_%d", stem, number);
	*ARRAY_APPEND(list->trace, list->count, list->capacity) =
		(struct trace_file){ memory_printf("%s%s", *path == '-' ? "./" : "", path), memory_strdup(name) };
	return 0;
}

static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.' && !text_ends_with(entry->d_name, "~");
}

static int add_dir(struct trace_list *list, const char *dir, struct error *err)
{
	struct dirent **entries;
	int count = scandir(dir, &entries, is_visible, versionsort), files = 0, ret = 0;
	struct stat info;

	if (count < 0)
		return error_set(err, -errno, "%s: cannot list: %s: check its permissions", dir, strerror(errno));
	for (int i = 0; i < count; i++) {
		char *path = memory_printf("%s%s%s", dir, text_ends_with(dir, "/") ? "" : "/", entries[i]->d_name);

		if (ret == 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode)) {
			ret = add_file(list, path, err);
			files++;
		}
		free(path);
		free(entries[i]);
	}
	free(entries);
	return files ? ret : error_set(err, -ENOENT, "%s: the directory holds no file: name the traces", dir);
}

int trace_list_add(struct trace_list *list, const char *path, struct error *err)
{
	struct stat info;

	if (stat(path, &info))
		return error_set(err, -errno, "%s: cannot find the trace: %s: check the path", path, strerror(errno));
	return S_ISDIR(info.st_mode) ? add_dir(list, path, err) : add_file(list, path, err);
}

static int add_line(struct trace_list *list, const char *list_path, const char *line, struct error *err)
{
	char *beside = memory_printf("%.*s%s", (int)(basename(list_path) - list_path), list_path, line);
	int ret =
		trace_list_add(list, *line != '/' && access(line, F_OK) && !access(beside, F_OK) ? beside : line, err);

	free(beside);
	return ret;
}

int trace_list_add_listed(struct trace_list *list, const char *list_path, struct error *err)
{
	size_t length, listed = 0;
	char *text;
	int ret = file_read_text(list_path, LIST_SIZE_MAX, &text, &length, err);

	if (ret)
		return ret;
	for (char *rest = text, *line; ret == 0 && (line = strsep(&rest, "\r\n"));) {
		line = text_trim(line);
		if (!*line || *line == '#')
			continue;
		ret = add_line(list, list_path, line, err);
		listed++;
	}
	free(text);
	if (ret)
		return error_set(err, ret, "%s: %s", list_path, err->text);
	return listed ? 0 : error_set(err, -ENOENT, "%s: it lists no trace: give a path on each line", list_path);
}

void trace_list_clear(struct trace_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->trace[i].path);
		free(list->trace[i].name);
	}
	free(list->trace);
	*list = (struct trace_list){ 0 };
}

char *trace_command(const char *command)
{
	/* This is one word both inside double quotes and outside them. */
	static const char argument[] = "${1+\"$1\"}", in_single_quotes[] = "'\"$1\"'";
	char *text = memory_new(strlen(command) + 1, sizeof(argument)), *end = text, quote = 0;

	for (const char *at = command; *at; at++) {
		if (text_after(at, TRACE_MARK)) {
			end = stpcpy(end, quote == '\'' ? in_single_quotes : argument);
			at++;
			continue;
		}
		if (*at == '\\' && quote != '\'' && at[1])
			*end++ = *at++;
		else if (*at == quote)
			quote = 0;
		else if (!quote && (*at == '\'' || *at == '"'))
			quote = *at;
		*end++ = *at;
	}
	return text;
}
