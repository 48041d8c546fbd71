#include "log/write/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "base/user.h"
#include "config.h"
#include "log/write/append.h"
#include "log/write/parts.h"
#include "log/write/sink.h"

#define BACKLOG_MAX (1 << 20)
#define BATCH_BYTES (32 << 10)
#define EARLIER_RUNS_MAX 16
#define ROTATE_RETRY_NS (10 * SECOND)
#define APPENDED_WORDS "logging began again"
#define KEPT_COLUMNS_KEY "kept_columns"

struct log_writer {
	struct log_writer_config config;
	char *path;
	const struct columns *columns; /* The file's. */
	/* Set if those are an earlier release's, and not the rows'. */
	struct columns *kept_columns;
	int *row_column; /* By kept column; -1 if the rows lack it. */
	double *kept_values;
	struct log_meta *meta; /* NULL if the log gets none. */
	struct sink sink;

	FILE *line; /* In memory: what is being encoded. */
	char *line_text;
	size_t line_size;
	char *backlog; /* What is encoded and not yet written. */
	size_t backlog_size;
	bool needs_header;
	int cause; /* Why the last flush left a backlog. */
	int64_t dropped; /* Rows, since the last that was queued. */
	enum event_kind event_kind; /* With `event_words`, unless those are empty: an event for the next row. */
	char event_words[128];
	struct error notice;

	int64_t part_bytes, part_rows, part_start_ns, last_row_ns, rotate_after_ns;
	int64_t found_bytes; /* What the file held when it was opened; -1 if it cannot be cut back to that. */
};

static const char *name_of(const struct log_writer *writer)
{
	return writer->path ?: "standard output";
}

static const char *cause_text(int cause)
{
	return cause == -EAGAIN ? "the reader did not keep up" : strerror(-cause);
}

static void write_meta(struct log_writer *writer, const char *log_path)
{
	struct error err;

	if (writer->meta && log_meta_write(writer->meta, log_path, &err) < 0 && !writer->cause)
		writer->notice = err;
}

/* The header, or else a row. Leaves it in line_text. */
static size_t encode(struct log_writer *writer, const struct row *row)
{
	struct row kept;

	if (row && writer->kept_columns) {
		for (size_t i = 0; i < writer->columns->count; i++)
			writer->kept_values[i] = writer->row_column[i] < 0 ? NAN : row->value[writer->row_column[i]];
		kept = *row;
		kept.columns = writer->columns;
		kept.value = writer->kept_values;
		row = &kept;
	}
	rewind(writer->line);
	if (row)
		log_encode_row(writer->line, writer->config.encoding, row);
	else
		log_encode_header(writer->line, writer->config.encoding, writer->columns);
	fflush(writer->line);
	return writer->line_size;
}

static void note_write_error(struct log_writer *writer, int cause)
{
	bool full = cause == -ENOSPC || cause == -EDQUOT || cause == -EFBIG;

	writer->event_kind = full ? EVENT_DISK_FULL : EVENT_WRITE_ERROR;
	text_copy(writer->event_words, sizeof(writer->event_words), cause_text(cause));
	error_format(&writer->notice, cause, "%s: cannot write: %s: retrying%s", name_of(writer), cause_text(cause),
		     full ? "; free some space" : "");
}

static int write_header(struct log_writer *writer)
{
	size_t size = encode(writer, NULL);
	int cause;
	size_t done = sink_write(&writer->sink, writer->line_text, size, &cause);

	if (done < size && (done || cause == -EAGAIN)) {
		memmove(writer->backlog + size - done, writer->backlog, writer->backlog_size);
		memcpy(writer->backlog, writer->line_text + done, size - done);
		writer->backlog_size += size - done;
		done = size;
	}
	writer->needs_header = done < size;
	writer->part_bytes += (int64_t)done;
	return cause;
}

int log_writer_flush(struct log_writer *writer)
{
	int cause = writer->needs_header ? write_header(writer) : 0;
	int sync_error = atomic_exchange(&writer->sink.sync_error, 0);

	if (!cause && writer->backlog_size) {
		size_t done = sink_write(&writer->sink, writer->backlog, writer->backlog_size, &cause);

		writer->backlog_size -= done;
		memmove(writer->backlog, writer->backlog + done, writer->backlog_size);
	}
	if (cause && cause != writer->cause && cause != -EAGAIN && cause != -EPIPE)
		note_write_error(writer, cause);
	else if (sync_error && !cause)
		note_write_error(writer, sync_error);
	return writer->cause = cause;
}

/* Makes the open file the current part, whether it is empty or has rows already. */
static void begin_part(struct log_writer *writer)
{
	writer->part_bytes = writer->path && writer->sink.regular ? lseek(writer->sink.fd, 0, SEEK_END) : 0;
	writer->part_rows = writer->part_bytes > 0;
	writer->needs_header = writer->part_bytes == 0;
	writer->part_start_ns = 0;
	writer->found_bytes = -1;
}

/* Returns the name that the file now has, to be freed; NULL if it could not be moved. */
static char *rename_to_part(const char *path, struct error *err)
{
	char *part = log_part_path(path, log_parts_find(path).newest + 1);

	user_files_begin();

	int failed = rename(path, part);

	user_files_end();
	if (!failed)
		return part;
	error_format(err, -errno, "%s: cannot rename to %s: %s: check the directory", path, part, strerror(errno));
	free(part);
	return NULL;
}

static bool is_still_at_path(const struct log_writer *writer)
{
	struct stat open_file, named;

	return fstat(writer->sink.fd, &open_file) == 0 && stat(writer->path, &named) == 0 &&
	       open_file.st_dev == named.st_dev && open_file.st_ino == named.st_ino;
}

/* If this fails, rows keep going to the old file. */
static bool switch_to_path(struct log_writer *writer)
{
	int fd = sink_open_path(writer->path, true, &writer->notice);

	if (fd < 0)
		return false;
	if (log_prepare_append(fd, writer->path, writer->config.encoding, writer->columns, &writer->notice) < 0) {
		close(fd);
		return false;
	}
	sink_switch(&writer->sink, fd);
	begin_part(writer);
	return true;
}

void log_writer_reopen(struct log_writer *writer)
{
	if (!writer->path || !writer->sink.regular)
		return;
	log_writer_flush(writer);
	if (!is_still_at_path(writer))
		switch_to_path(writer);
	else if (lseek(writer->sink.fd, 0, SEEK_END) == 0)
		begin_part(writer);
	log_writer_flush(writer);
	write_meta(writer, writer->path);
}

static bool rotate(struct log_writer *writer)
{
	if (log_writer_flush(writer) < 0)
		return false;
	if (is_still_at_path(writer)) {
		char *part = rename_to_part(writer->path, &writer->notice);

		if (!part)
			return false;
		write_meta(writer, part);
		free(part);
	}
	if (writer->config.keep)
		log_parts_prune(writer->path, (uint64_t)writer->config.keep);
	return switch_to_path(writer);
}

/* The cards of one interval stay in one part. A row belongs to the part that holds its middle. */
static bool part_is_full(const struct log_writer *writer, const struct row *row, size_t size)
{
	const struct log_writer_config *config = &writer->config;

	if (!writer->part_rows || row->mono_ns == writer->last_row_ns || row->mono_ns < writer->rotate_after_ns)
		return false;
	if (config->rotate_bytes)
		return writer->part_bytes + (int64_t)size > config->rotate_bytes;
	return config->rotate_ns && writer->part_start_ns &&
	       row->mono_ns - row->interval_ns / 2 - writer->part_start_ns > config->rotate_ns;
}

static size_t encode_with_own_events(struct log_writer *writer, const struct row *row)
{
	struct row marked = *row;

	if (!writer->dropped && !*writer->event_words)
		return encode(writer, row);
	marked.events = (struct events){ 0 };
	if (*writer->event_words)
		events_add(&marked.events, writer->event_kind, "%s", writer->event_words);
	if (writer->dropped)
		events_add(&marked.events, EVENT_GAP, "%" PRId64 " rows could not be written", writer->dropped);
	events_append(&marked.events, &row->events);

	size_t size = encode(writer, &marked);

	events_clear(&marked.events);
	return size;
}

void log_writer_add(struct log_writer *writer, const struct row *row)
{
	if (writer->meta && log_meta_see_row(writer->meta, row))
		write_meta(writer, writer->path);
	if (writer->backlog_size >= (writer->cause ? BACKLOG_MAX : BATCH_BYTES))
		log_writer_flush(writer);

	size_t size = encode_with_own_events(writer, row);

	if (part_is_full(writer, row, size)) {
		if (!rotate(writer))
			writer->rotate_after_ns = row->mono_ns + ROTATE_RETRY_NS;
		size = encode_with_own_events(writer, row);
	}
	if (writer->backlog_size >= BACKLOG_MAX || size > LOG_WRITTEN_LINE_MAX) {
		writer->dropped++;
		return;
	}
	memcpy(writer->backlog + writer->backlog_size, writer->line_text, size);
	writer->backlog_size += size;
	writer->dropped = 0;
	*writer->event_words = '\0';
	writer->part_bytes += (int64_t)size;
	writer->part_rows++;
	writer->part_start_ns = writer->part_start_ns ?: row->mono_ns - row->interval_ns;
	writer->last_row_ns = row->mono_ns;
}

bool log_writer_take_back(struct log_writer *writer)
{
	int64_t kept = writer->found_bytes;

	if (kept < 0 || lseek(writer->sink.fd, 0, SEEK_END) < kept || ftruncate(writer->sink.fd, kept))
		return false;
	begin_part(writer);
	writer->found_bytes = kept;
	writer->backlog_size = 0;
	writer->dropped = 0;
	writer->event_kind = EVENT_GAP;
	text_copy(writer->event_words, sizeof(writer->event_words), kept ? APPENDED_WORDS : "");
	return true;
}

struct pollfd log_writer_pollfd(const struct log_writer *writer)
{
	return (struct pollfd){ .fd = writer->sink.regular ? -1 : writer->sink.fd,
				.events = writer->cause == -EAGAIN ? POLLOUT : 0 };
}

const char *log_writer_notice(struct log_writer *writer)
{
	int code = writer->notice.code;

	writer->notice.code = 0;
	return code ? writer->notice.text : NULL;
}

/* The metadata of the runs that wrote the rows before these is kept under "earlier", oldest first. */
static void keep_earlier_meta(struct log_meta *meta, const char *path)
{
	struct log_meta *old;

	if (!meta || log_meta_read(path, &old, NULL) < 0)
		return;

	struct json_object *runs = json_object_object_get(old->extra, "earlier");

	runs = json_object_is_type(runs, json_type_array) ? json_object_get(runs) : json_object_new_array();
	json_object_object_del(old->extra, "earlier");
	json_push(json_set(meta->extra, "earlier", runs), log_meta_json(old));
	if (json_object_array_length(runs) > EARLIER_RUNS_MAX)
		json_object_array_del_idx(runs, 0, json_object_array_length(runs) - EARLIER_RUNS_MAX);
	log_meta_free(old);
}

static int replace_other_log(struct log_writer *writer, struct error *err)
{
	char *part = rename_to_part(writer->path, err);
	struct log_meta *old;

	if (!part)
		return -EIO;
	if (log_meta_read(writer->path, &old, NULL) == 0) {
		log_meta_write(old, part, NULL);
		log_meta_free(old);
	}
	error_format(&writer->notice, -EBADMSG, "%s had other columns, and is now %s", writer->path, part);
	free(part);
	return sink_open_path(writer->path, false, err);
}

/* Columns differ between releases, so a mismatch with an earlier release's log is not a user error. Without metadata,
 * assume an earlier release if most columns match. */
static bool has_columns_of_another_release(const char *path, size_t shared, size_t ours)
{
	struct log_meta *old;

	if (log_meta_read(path, &old, NULL) < 0)
		return 2 * shared > ours;

	bool other = strcmp(old->wavetop, WAVETOP_VERSION) || json_object_object_get(old->extra, KEPT_COLUMNS_KEY);

	log_meta_free(old);
	return other && shared;
}

static void keep_columns_of_earlier_release(struct log_writer *writer, int fd)
{
	const struct columns *ours = writer->columns;
	struct columns *kept = log_columns_of_file(fd, writer->config.encoding);
	size_t shared = 0;

	for (size_t i = 0; kept && i < kept->count; i++)
		shared += columns_find(ours, kept->metric[i]->key) >= 0;
	if (!kept || !has_columns_of_another_release(writer->path, shared, ours->count)) {
		columns_free(kept);
		return;
	}
	writer->columns = writer->kept_columns = kept;
	writer->row_column = memory_new(kept->count, sizeof(*writer->row_column));
	writer->kept_values = memory_new(kept->count, sizeof(*writer->kept_values));
	for (size_t i = 0; i < kept->count; i++)
		writer->row_column[i] = columns_find(ours, kept->metric[i]->key);
	if (shared == ours->count && shared == kept->count)
		return;
	if (writer->meta)
		json_set(writer->meta->extra, KEPT_COLUMNS_KEY, json_object_new_boolean(true));
	if (shared < ours->count)
		error_format(
			&writer->notice, -EBADMSG,
			"%s keeps its columns, so %zu of this run's are not logged: add --force to continue in a new file",
			writer->path, ours->count - shared);
}

/* Takes ownership of `fd`, and returns the fd to write to. */
static int continue_file(struct log_writer *writer, int fd, struct error *err)
{
	if (!writer->config.replace)
		keep_columns_of_earlier_release(writer, fd);

	int64_t cut = log_prepare_append(fd, writer->path, writer->config.encoding, writer->columns, err);

	if (cut < 0) {
		close(fd);
		return cut == -EBADMSG && writer->config.replace ? replace_other_log(writer, err) : (int)cut;
	}
	if (cut)
		error_format(&writer->notice, -EBADMSG, "%s: cut off a torn last line of %" PRId64 " bytes",
			     writer->path, cut);
	if (lseek(fd, 0, SEEK_END) > 0) {
		writer->event_kind = EVENT_GAP;
		text_copy(writer->event_words, sizeof(writer->event_words), APPENDED_WORDS);
		keep_earlier_meta(writer->meta, writer->path);
	}
	return fd;
}

static int open_file(struct log_writer *writer, struct error *err)
{
	const struct log_writer_config *config = &writer->config;
	bool rotates = config->rotate_bytes || config->rotate_ns, may_exist = config->append || config->replace;
	struct stat info;

	if (stat(writer->path, &info) == 0 && !S_ISREG(info.st_mode)) {
		if (rotates)
			return error_set(err, -EINVAL, "%s: only a regular file can be rotated", writer->path);
		return sink_open_path(writer->path, true, err);
	}
	if (rotates && !may_exist && log_parts_find(writer->path).count)
		return error_set(err, -EEXIST,
				 "%s: parts of an earlier log exist: choose another name, or add --append or --force",
				 writer->path);

	int fd = sink_open_path(writer->path, may_exist, err);

	if (fd < 0 || config->append)
		return fd < 0 ? fd : continue_file(writer, fd, err);
	if (config->replace && ftruncate(fd, 0)) {
		int ret = error_set(err, -errno, "%s: cannot empty: %s: choose another name", writer->path,
				    strerror(errno));

		close(fd);
		return ret;
	}
	if (rotates)
		log_parts_prune(writer->path, 0);
	return fd;
}

static void writer_free(struct log_writer *writer)
{
	if (writer->line)
		fclose(writer->line);
	free(writer->line_text);
	columns_free(writer->kept_columns);
	free(writer->row_column);
	free(writer->kept_values);
	free(writer->backlog);
	free(writer->path);
	free(writer);
}

/* Failing to write the header is an error, and leaves no empty file behind. */
static int write_beginning(struct log_writer *writer, struct error *err)
{
	int cause = log_writer_flush(writer);

	if (cause == 0 || cause == -EAGAIN || cause == -EPIPE) {
		write_meta(writer, writer->path);
		return 0;
	}
	if (writer->path && writer->sink.regular && !writer->config.append && !writer->config.replace)
		file_remove(writer->path);
	sink_close(&writer->sink);
	return error_set(err, cause, "%s: cannot write: %s: choose another path", name_of(writer), cause_text(cause));
}

int log_writer_open(const struct log_writer_config *config, const struct columns *columns, struct log_meta *meta,
		    struct timebase *time, struct log_writer **out, struct error *err)
{
	struct log_writer *writer = memory_new(1, sizeof(*writer));

	writer->config = *config;
	writer->path = config->path ? memory_strdup(config->path) : NULL;
	writer->columns = columns;
	writer->meta = meta;
	/* Room for a last row and a header past the limit. Pages that are never used cost nothing. */
	writer->backlog = memory_resize(NULL, BACKLOG_MAX + 2 * LOG_WRITTEN_LINE_MAX, 1);
	writer->line = open_memstream(&writer->line_text, &writer->line_size);
	if (!writer->line)
		abort();

	int ret = writer->path ? open_file(writer, err) : sink_open_stdout(err);

	if (ret >= 0) {
		sink_start(&writer->sink, ret, time);
		if (!writer->path || !writer->sink.regular)
			writer->meta = NULL;
		begin_part(writer);
		if (writer->path && writer->sink.regular)
			writer->found_bytes = writer->part_bytes;
		ret = write_beginning(writer, err);
	}
	if (ret < 0)
		writer_free(writer);
	else
		*out = writer;
	return ret;
}

int log_writer_close(struct log_writer *writer, struct error *err)
{
	int cause = log_writer_flush(writer), sync_error = sink_close(&writer->sink), ret = 0;
	int64_t lost = writer->dropped;

	write_meta(writer, writer->path);
	for (size_t i = 0; i < writer->backlog_size; i++)
		lost += writer->backlog[i] == '\n';
	if (lost && cause != -EPIPE)
		ret = error_set(err, cause ?: -EIO, "%s: the last %" PRId64 " rows were not written: %s",
				name_of(writer), lost, cause ? cause_text(cause) : "the backlog was full");
	else if (sync_error)
		ret = error_set(err, sync_error, "%s: rows may not have reached the disk: %s", name_of(writer),
				cause_text(sync_error));
	writer_free(writer);
	return ret;
}

char *log_pick_name(const char *dir, const char *stem, int64_t unix_ns, const char *extension)
{
	const char *slash = !dir || text_ends_with(dir, "/") ? "" : "/";
	time_t seconds = unix_ns / SECOND;
	char when[NUMBER_TEXT_MAX], number[NUMBER_TEXT_MAX] = "";
	struct tm local;

	tzset();
	strftime(when, sizeof(when), "%Y-%m-%d-%H%M%S", localtime_r(&seconds, &local));
	for (int attempt = 2;; attempt++) {
		char *path = memory_printf("%s%s%s-%s%s%s%s", dir ?: "", slash, stem, when, number,
					   extension ? "." : "", extension ?: "");

		if (access(path, F_OK))
			return path;
		free(path);
		text_format(number, sizeof(number), "_%d", attempt);
	}
}
