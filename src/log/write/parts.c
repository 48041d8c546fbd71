#include "log/write/parts.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/user.h"
#include "log/meta.h"

static const char *extension_of(const char *path)
{
	return strrchr(basename(path), '.') ?: path + strlen(path);
}

char *log_part_path(const char *log_path, uint64_t number)
{
	const char *extension = extension_of(log_path);

	return memory_printf("%.*s" LOG_PART_MARK "%0*" PRIu64 "%s", (int)(extension - log_path), log_path,
			     LOG_PART_DIGITS, number, extension);
}

/* 0 unless `name` is exactly what log_part_path() gives. */
static uint64_t part_number(const char *log_name, const char *name)
{
	size_t digits_at = (size_t)(extension_of(log_name) - log_name) + strlen(LOG_PART_MARK);
	uint64_t number = strlen(name) > digits_at ? strtoull(name + digits_at, NULL, 10) : 0;

	if (!number)
		return 0;

	char *expected = log_part_path(log_name, number);
	bool same = !strcmp(expected, name);

	free(expected);
	return same && number < INT64_MAX ? number : 0;
}

struct log_parts log_parts_find(const char *log_path)
{
	const char *name = basename(log_path);
	char *dir_path = memory_printf("%.*s.", (int)(name - log_path), log_path);
	DIR *dir = opendir(dir_path);
	struct log_parts parts = { 0 };

	free(dir_path);
	if (!dir)
		return parts;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		uint64_t number = part_number(name, entry->d_name);

		if (!number)
			continue;
		parts.oldest = parts.count++ ? MIN(parts.oldest, number) : number;
		parts.newest = MAX(parts.newest, number);
	}
	closedir(dir);
	return parts;
}

void log_parts_prune(const char *log_path, uint64_t keep)
{
	bool removed = true;

	user_files_begin();
	for (struct log_parts parts; removed && (parts = log_parts_find(log_path)).count > keep;) {
		char *path = log_part_path(log_path, parts.oldest), *meta = memory_printf("%s" LOG_META_SUFFIX, path);

		removed = unlink(path) == 0;
		if (removed)
			unlink(meta);
		free(path);
		free(meta);
	}
	user_files_end();
}
