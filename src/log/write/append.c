#include "log/write/append.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/companions.h"
#include "log/gzip/gzip_reader.h"
#include "log/gzip/gzip_writer.h"

#define WINDOW LOG_WRITTEN_LINE_MAX
#define COPY_BEHIND_MAX (16 << 20)
#define CURE "choose another name, or give the same -d, --metrics and --format as before"

struct old_log {
	int fd;
	const char *path;
	enum log_encoding encoding;
	const struct columns *columns;
	char *window; /* Part of the file, with a NUL after it. */
};

static ssize_t load(struct old_log *log, off_t start, off_t end)
{
	ssize_t got = pread(log->fd, log->window, (size_t)MIN(end - start, WINDOW), start);

	log->window[MAX(got, 0)] = '\0';
	return got;
}

static ssize_t load_start(struct old_log *log)
{
	struct gzip_reader *reader = gzip_reader_new(log->fd, 0);
	ssize_t got = gzip_reader_read(reader, log->window, WINDOW);

	gzip_reader_free(reader);
	log->window[MAX(got, 0)] = '\0';
	return got;
}

/* Either key is NULL past the last. */
static int check_key(const struct old_log *log, size_t index, const char *found, struct error *err)
{
	const char *wanted = log_key(log->columns, index);

	if (found && wanted ? !strcmp(found, wanted) : found == wanted)
		return 0;
	return error_set(err, -EBADMSG, "%s: cannot append: its column %zu is '%.40s', but this run's is '%s': " CURE,
			 log->path, index + 1, found ?: "", wanted ?: "");
}

static int check_csv_header(const struct old_log *log, char *line, struct error *err)
{
	for (size_t index = 0;; index++) {
		const char *key = strsep(&line, ",");
		int ret = check_key(log, index, key, err);

		if (ret || !key)
			return ret;
	}
}

static int check_json_keys(const struct old_log *log, const char *line, struct error *err)
{
	struct json_object *row = json_tokener_parse(line);
	size_t index = 0;
	int ret = 0;

	if (json_object_is_type(row, json_type_object)) {
		json_object_object_foreach(row, key, value)
		{
			(void)value;
			if (ret == 0 && strcmp(key, "processes"))
				ret = check_key(log, index++, key, err);
		}
	}
	json_object_put(row);
	return ret ? ret : check_key(log, index, NULL, err);
}

/* Whether the window holds only a first line torn by a crash: a prefix of it, and NULs. */
static bool is_torn_first_line(const struct old_log *log, size_t size)
{
	const char *start = log->encoding == LOG_CSV ? "time,mono_s,interval_s,gpu,samples,state," : "{\"time\":\"";
	size_t length = strlen(log->window);

	for (size_t i = length; i < size; i++)
		if (log->window[i])
			return false;
	return !strpbrk(log->window, "\r\n") && !strncmp(log->window, start, MIN(length, strlen(start)));
}

static char *first_line(const struct old_log *log)
{
	char *line = text_after(log->window, "\xef\xbb\xbf") ? log->window + 3 : log->window;
	size_t length = strcspn(line, "\n");

	line[length - (length && line[length - 1] == '\r')] = '\0';
	return line;
}

static int check_first_line(const struct old_log *log, struct error *err)
{
	char *line = first_line(log);

	return log->encoding == LOG_CSV ? check_csv_header(log, line, err) : check_json_keys(log, line, err);
}

/* Only a metric's key has a dot. */
static void add_if_metric(struct columns *columns, const char *key)
{
	if (strchr(key, '.') && strlen(key) < METRIC_KEY_MAX)
		columns_add(columns, key);
}

struct columns *log_columns_of_file(int fd, enum log_encoding encoding)
{
	struct old_log log = { .fd = fd, .window = memory_resize(NULL, WINDOW + 1, 1) };
	struct columns *columns = load_start(&log) < 0 ? NULL : columns_new();
	char *line = first_line(&log);
	struct json_object *row = encoding == LOG_JSONL ? json_tokener_parse(line) : NULL;

	while (columns && encoding == LOG_CSV && line)
		add_if_metric(columns, strsep(&line, ","));
	if (columns && json_object_is_type(row, json_type_object)) {
		json_object_object_foreach(row, key, value)
		{
			(void)value;
			add_if_metric(columns, key);
		}
	}
	json_object_put(row);
	free(log.window);
	return columns;
}

/* An editor may have dropped only the newline. */
static bool is_whole_row(const struct old_log *log, const char *line)
{
	size_t commas = 0;
	bool quoted = false;

	if (log->encoding == LOG_JSONL)
		return check_json_keys(log, line, NULL) == 0;
	for (; *line; line++) {
		quoted ^= *line == '"';
		commas += *line == ',' && !quoted;
	}
	return !quoted && log_key(log->columns, commas) && !log_key(log->columns, commas + 1);
}

/* Where the last line begins, or -1. The NULs that a power cut leaves can fill more than one window. */
static off_t find_last_line(struct old_log *log, off_t size)
{
	for (off_t end = size; end > 0; end -= WINDOW) {
		off_t start = MAX(end - WINDOW, 0);
		ssize_t got = load(log, start, end);
		const char *newline = got > 0 ? memrchr(log->window, '\n', (size_t)got) : NULL;

		if (got < 0 || newline)
			return newline ? start + (newline - log->window) + 1 : -1;
	}
	return 0;
}

static int64_t repair_last_line(struct old_log *log, off_t size)
{
	off_t start = find_last_line(log, size);

	if (start < 0 || load(log, start, size) < 0)
		return -1;
	if (start == size)
		return 0;
	if ((off_t)strlen(log->window) == size - start && is_whole_row(log, log->window))
		return write(log->fd, "\n", 1) == 1 ? 0 : -1;
	return ftruncate(log->fd, start) ? -1 : size - start;
}

static int64_t check_and_repair(struct old_log *log, struct error *err)
{
	off_t size = lseek(log->fd, 0, SEEK_END);
	bool packed = gzip_begins_at(log->fd, 0);
	int64_t ret = size < 0 ? -errno : load_start(log);

	if (ret >= 0 && !(ret < WINDOW && is_torn_first_line(log, (size_t)ret))) {
		if (packed != log_is_compressed(log->path))
			return error_set(err, -EBADMSG, "%s: cannot append: it is %scompressed with gzip: rename it",
					 log->path, packed ? "" : "not ");
		if (check_first_line(log, err))
			return -EBADMSG;
	}
	if (ret >= 0 && packed)
		ret = gzip_repair(log->fd);
	else if (ret >= 0 && (ret = repair_last_line(log, size)) < 0)
		ret = -errno;
	if (ret < 0)
		return error_set(err, (int)ret, "%s: cannot append: %s: choose another name", log->path,
				 ret == -EBADMSG ? "the gzip data is damaged" : strerror((int)-ret));
	return ret;
}

int64_t log_prepare_append(int fd, const char *path, enum log_encoding encoding, const struct columns *columns,
			   struct error *err)
{
	struct old_log log = { fd, path, encoding, columns, memory_resize(NULL, WINDOW + 1, 1) };
	int64_t ret = check_and_repair(&log, err);

	free(log.window);
	return ret;
}

/* Leaves in the window the start of the last row, up to its card. That tells it from any other, even after edits. */
static bool load_key_of_last_row(struct old_log *log)
{
	off_t size = lseek(log->fd, 0, SEEK_END), start = size > 0 ? find_last_line(log, size - 1) : -1;
	char *end = start < 0 || load(log, start, size) <= 0 ? NULL : log->window;

	for (int cells = 0; end && cells < 4; cells++)
		end = strchr(end + 1, ',');
	if (end)
		*end = '\0';
	return end;
}

char *log_rows_after_copy(int fd, int copy_fd, size_t *size)
{
	struct old_log copy = { .fd = copy_fd, .window = memory_resize(NULL, WINDOW + 1, 1) };
	off_t end = load_key_of_last_row(&copy) ? lseek(fd, 0, SEEK_END) : 0, start = MAX(end - COPY_BEHIND_MAX, 0);
	char *tail = memory_new((size_t)MAX(end - start, 0) + 1, 1);
	const char *row =
		end > 0 && pread(fd, tail, (size_t)(end - start), start) > 0 ? strstr(tail, copy.window) : NULL;
	const char *newline = row ? strchr(row, '\n') : NULL;
	char *later = newline ? memory_strdup(newline + 1) : NULL;

	*size = later ? strlen(later) : 0;
	free(tail);
	free(copy.window);
	return later;
}
