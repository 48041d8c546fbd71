#include "log/write/parts.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/companions.h"
#include "log/gzip/gzip_reader.h"

/* Larger numbers may be dates, so only metadata makes such a file a part. */
#define UNPROVEN_NUMBER_MAX 9999

struct part_file {
	uint64_t number;
	char *path;
	bool of_twin; /* night.csv and night.csv.gz share their parts' numbers, but each removes only its own. */
};

struct part_list {
	struct part_file *part;
	size_t count, capacity;
};

static size_t length_without_gzip(const char *path)
{
	return strlen(path) - (text_ends_with(path, GZIP_SUFFIX) ? strlen(GZIP_SUFFIX) : 0);
}

/* ".csv.gz" is one extension. */
static const char *extension_of(const char *path)
{
	const char *name = basename(path);
	size_t length = length_without_gzip(name);

	return memrchr(name, '.', length) ?: name + length;
}

char *log_part_path(const char *log_path, uint64_t number)
{
	const char *extension = extension_of(log_path);

	return memory_printf("%.*s" LOG_PART_MARK "%0*" PRIu64 "%s", (int)(extension - log_path), log_path,
			     LOG_PART_DIGITS, number, extension);
}

/* 0 unless `name` is what log_part_path() gives, compressed or not. */
static uint64_t part_number(const char *log_name, const char *name)
{
	static const char *const compressions[] = { "", GZIP_SUFFIX, OTHER_COMPRESSION_SUFFIXES };
	size_t digits_at = (size_t)(extension_of(log_name) - log_name) + strlen(LOG_PART_MARK);
	uint64_t number = strlen(name) > digits_at ? strtoull(name + digits_at, NULL, 10) : 0;
	bool same = false;

	if (!number || number >= INT64_MAX)
		return 0;

	char *expected = log_part_path(log_name, number);

	expected[length_without_gzip(expected)] = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(compressions) && text_after(name, expected); i++)
		same |= !strcmp(text_after(name, expected), compressions[i]);
	free(expected);
	return same ? number : 0;
}

static bool begins_like_a_log(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	char start[64] = "";

	if (fd < 0)
		return false;

	struct gzip_reader *reader = gzip_reader_new(fd, 0);

	gzip_reader_read(reader, start, sizeof(start) - 1);
	gzip_reader_free(reader);
	close(fd);
	return text_after(start, "time,mono_s,") || text_after(start, "{\"time\":");
}

/* The name of a part's metadata tells which name it was written under. */
static bool is_part(const char *log_path, struct part_file *file)
{
	char *own = log_part_path(log_path, file->number);
	char *twin = log_twin_path(own);
	bool is_own = log_has_metadata(own);

	file->of_twin = !is_own && log_has_metadata(twin);
	free(own);
	free(twin);
	return is_own || file->of_twin || (file->number <= UNPROVEN_NUMBER_MAX && begins_like_a_log(file->path));
}

static int newest_first(const void *first, const void *second)
{
	const struct part_file *a = first, *b = second;

	return (a->number < b->number) - (a->number > b->number);
}

static struct part_list list_parts(const char *log_path)
{
	const char *name = basename(log_path);
	int dir_length = (int)(name - log_path);
	char *dir_path = memory_printf("%.*s.", dir_length, log_path);
	DIR *dir = opendir(dir_path);
	struct part_list list = { 0 };

	free(dir_path);
	if (!dir)
		return list;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		struct part_file file = { .number = part_number(name, entry->d_name) };

		if (!file.number)
			continue;
		file.path = memory_printf("%.*s%s", dir_length, log_path, entry->d_name);
		if (is_part(log_path, &file))
			*ARRAY_APPEND(list.part, list.count, list.capacity) = file;
		else
			free(file.path);
	}
	closedir(dir);
	if (list.count)
		qsort(list.part, list.count, sizeof(*list.part), newest_first);
	return list;
}

static void part_list_clear(struct part_list *list)
{
	while (list->count)
		free(list->part[--list->count].path);
	free(list->part);
}

struct log_parts log_parts_find(const char *log_path)
{
	struct part_list list = list_parts(log_path);
	struct log_parts parts = { list.count, list.count ? list.part->number : 0 };

	part_list_clear(&list);
	return parts;
}

void log_parts_prune(const char *log_path, uint64_t keep)
{
	struct part_list list = list_parts(log_path);
	uint64_t seen = 0, last_number = 0;

	for (const struct part_file *file = list.part; file < list.part + list.count; file++) {
		if (file->of_twin)
			continue;
		/* While gzip works on a part, it has two files. */
		seen += file->number != last_number;
		last_number = file->number;
		if (seen > keep && log_remove(file->path, NULL) == 0) {
			char *as_written = log_part_path(log_path, file->number);

			log_remove_companions(as_written);
			free(as_written);
		}
	}
	part_list_clear(&list);
}

static bool is_taken(const char *path)
{
	return lstat(path, &(struct stat){ 0 }) == 0;
}

char *log_next_part_path(const char *log_path)
{
	for (uint64_t number = log_parts_find(log_path).newest + 1;; number++) {
		char *path = log_part_path(log_path, number);

		if (!is_taken(path))
			return path;
		free(path);
	}
}

char *log_spare_path(const char *log_path)
{
	const char *extension = extension_of(log_path);

	for (int number = 2;; number++) {
		char *path = memory_printf("%.*s_%d%s", (int)(extension - log_path), log_path, number, extension);

		if (!is_taken(path) && !log_has_metadata(path))
			return path;
		free(path);
	}
}
