#include "log/write/writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/message.h"
#include "base/number.h"
#include "base/text.h"
#include "log/gzip/gzip_writer.h"
#include "log/write/log_file.h"

#define BACKLOG_MAX (1 << 20)
#define BATCH_BYTES (32 << 10)
#define ROTATE_RETRY_NS (10 * SECOND)
/* The growth is measured over at least this long. */
#define GROWTH_SAMPLE_NS (200 * MILLISECOND)
/* Compression needs a few rows to learn from, and a few more to be measured. */
#define GZIP_WARM_UP_INTERVALS 2
#define LARGE_MB_PER_HOUR 50

struct growth {
	int64_t intervals, since_ns, since_bytes;
};

struct log_writer {
	struct log_file file;
	int *row_column; /* By kept column; -1 if the rows lack it. */
	double *kept_values;

	FILE *line; /* In memory: what is being encoded. */
	char *line_text;
	size_t line_size;
	char *backlog; /* What is encoded and not yet written. */
	size_t backlog_size;
	int cause; /* Why the last flush left a backlog. */
	int64_t dropped; /* Rows, since the last that was queued. */
	struct events waiting; /* For the next row: the writer's own, and those of dropped rows. */

	int64_t now_ns, last_row_ns, rotate_after_ns; /* The ends of the last row given and the last queued. */
	struct growth growth;
};

static const char *name_of(const struct log_writer *writer)
{
	return writer->file.path ?: "standard output";
}

static const char *cause_text(int cause)
{
	if (cause == -ENOENT)
		return "the file was deleted";
	return cause == -EAGAIN ? "the reader did not keep up" : strerror(-cause);
}

/* The header, or else a row. Leaves it in line_text. */
static size_t encode(struct log_writer *writer, const struct row *row)
{
	struct row kept;

	if (row && writer->file.kept_columns) {
		for (size_t i = 0; i < writer->file.columns->count; i++)
			writer->kept_values[i] = writer->row_column[i] < 0 ? NAN : row->value[writer->row_column[i]];
		kept = *row;
		kept.columns = writer->file.columns;
		kept.value = writer->kept_values;
		row = &kept;
	}
	rewind(writer->line);
	if (row)
		log_encode_row(writer->line, writer->file.config.encoding, row);
	else
		log_encode_header(writer->line, writer->file.config.encoding, writer->file.columns);
	fflush(writer->line);
	return writer->line_size;
}

static void note_write_error(struct log_writer *writer, int cause)
{
	bool full = cause == -ENOSPC || cause == -EDQUOT || cause == -EFBIG;

	events_add(&writer->waiting, full ? EVENT_DISK_FULL : EVENT_WRITE_ERROR, "%s", cause_text(cause));
	error_format(&writer->file.notice, cause, "%s: cannot write: %s: retrying%s", name_of(writer),
		     cause_text(cause), full ? "; free some space" : "");
}

static int write_header(struct log_writer *writer)
{
	size_t size = encode(writer, NULL);
	int cause;
	size_t done = sink_write(&writer->file.sink, writer->line_text, size, &cause);

	if (done < size && (done || cause == -EAGAIN)) {
		memmove(writer->backlog + size - done, writer->backlog, writer->backlog_size);
		memcpy(writer->backlog, writer->line_text + done, size - done);
		writer->backlog_size += size - done;
		done = size;
	}
	writer->file.needs_header = done < size;
	return cause;
}

int log_writer_flush(struct log_writer *writer)
{
	struct log_file *file = &writer->file;
	int cause = log_file_check(file, writer->now_ns), sync_error = atomic_exchange(&file->sink.sync_error, 0);

	if (!cause && file->needs_header)
		cause = write_header(writer);
	if (!cause && writer->backlog_size) {
		size_t done = sink_write(&file->sink, writer->backlog, writer->backlog_size, &cause);

		writer->backlog_size -= done;
		memmove(writer->backlog, writer->backlog + done, writer->backlog_size);
	}
	if (cause && cause != writer->cause && cause != -EAGAIN && cause != -EPIPE)
		note_write_error(writer, cause);
	else if (sync_error && !cause)
		note_write_error(writer, sync_error);
	return writer->cause = cause;
}

void log_writer_reopen(struct log_writer *writer)
{
	log_writer_flush(writer);
	log_file_reopen(&writer->file);
	log_writer_flush(writer);
}

/* How a row compresses is known only once it is written, so it counts in full. */
static bool would_pass_size(const struct log_writer *writer, size_t size)
{
	const struct sink *sink = &writer->file.sink;

	return sink->size + (int64_t)(writer->backlog_size + size) + (sink->gzip ? GZIP_OVERHEAD_BYTES : 0) >
	       writer->file.config.rotate_bytes;
}

/* The cards of one interval stay in one part. A row belongs to the part that holds its middle. */
static bool part_is_full(const struct log_writer *writer, const struct row *row, size_t size)
{
	const struct log_file *file = &writer->file;

	if (!file->has_rows || row->mono_ns == writer->last_row_ns || row->mono_ns < writer->rotate_after_ns)
		return false;
	if (file->config.rotate_bytes)
		return would_pass_size(writer, size);
	return file->config.rotate_ns && file->start_ns &&
	       row->mono_ns - row->interval_ns / 2 - file->start_ns > file->config.rotate_ns;
}

static void rotate_if_full(struct log_writer *writer, const struct row *row, size_t size)
{
	/* Flushing can show that there is room after all. */
	if (log_writer_flush(writer) < 0 || (part_is_full(writer, row, size) && !log_file_rotate(&writer->file)))
		writer->rotate_after_ns = row->mono_ns + ROTATE_RETRY_NS;
	else
		log_writer_flush(writer);
}

static size_t encode_with_waiting_events(struct log_writer *writer, const struct row *row)
{
	struct row marked = *row;

	if (!writer->dropped && !writer->waiting.count && !writer->file.gap)
		return encode(writer, row);
	marked.events = (struct events){ 0 };
	if (writer->file.gap)
		events_add(&marked.events, EVENT_GAP, "%s", writer->file.gap);
	if (writer->dropped)
		events_add(&marked.events, EVENT_GAP, "%" PRId64 " rows could not be written", writer->dropped);
	events_append(&marked.events, &writer->waiting);
	events_append(&marked.events, &row->events);

	size_t size = encode(writer, &marked);

	events_clear(&marked.events);
	return size;
}

/* Returns the size of the row in line_text; 0 if it is too long. */
static size_t encode_next(struct log_writer *writer, const struct row *row)
{
	size_t size = encode_with_waiting_events(writer, row), count = writer->waiting.count + writer->waiting.dropped;

	if (size > LOG_WRITTEN_LINE_MAX && count > 1) {
		events_clear(&writer->waiting);
		events_add(&writer->waiting, EVENT_GAP, "%zu events did not fit in a row", count);
		size = encode_with_waiting_events(writer, row);
	}
	return size > LOG_WRITTEN_LINE_MAX ? 0 : size;
}

static void say_growth(const struct log_writer *writer, double mb_per_hour)
{
	bool in_gb = mb_per_hour >= 1000, advises = mb_per_hour >= LARGE_MB_PER_HOUR && !writer->file.sink.gzip;
	double amount = in_gb ? mb_per_hour / 1000 : mb_per_hour;
	char text[NUMBER_TEXT_MAX];

	number_format(text, amount, amount >= 10 ? 0 : amount >= 0.1 ? 1 : 3);
	message_say_unless_blocked("%s grows by about %s %s an hour%s", writer->file.path, text, in_gb ? "GB" : "MB",
				   advises ? ": add .gz to its name to compress it" : "");
}

/* Call it between intervals, so that every card counts. */
static void measure_growth(struct log_writer *writer, const struct row *next)
{
	struct log_file *file = &writer->file;
	struct growth *growth = &writer->growth;
	int64_t warm_up = file->sink.gzip ? GZIP_WARM_UP_INTERVALS : 0, now_ns = next->mono_ns - next->interval_ns;
	int64_t measured = growth->intervals++ - warm_up;

	if (log_writer_flush(writer) < 0 || measured < 0)
		return;
	if (!growth->since_ns) {
		growth->since_ns = now_ns;
		growth->since_bytes = file->sink.written;
	} else if (measured >= warm_up && now_ns - growth->since_ns >= GROWTH_SAMPLE_NS) {
		file->config.tells_growth = false;
		say_growth(writer, (double)(file->sink.written - growth->since_bytes) / 1e6 * 3600 /
					   seconds_of(now_ns - growth->since_ns));
	}
}

static void queue(struct log_writer *writer, const struct row *row, size_t size)
{
	struct log_file *file = &writer->file;

	memcpy(writer->backlog + writer->backlog_size, writer->line_text, size);
	writer->backlog_size += size;
	writer->dropped = 0;
	writer->last_row_ns = row->mono_ns;
	events_clear(&writer->waiting);
	file->gap = NULL;
	file->has_rows = true;
	file->start_ns = file->start_ns ?: row->mono_ns - row->interval_ns;
}

void log_writer_add(struct log_writer *writer, const struct row *row)
{
	struct log_file *file = &writer->file;

	if (file->config.tells_growth && file->is_named_file && row->mono_ns != writer->now_ns)
		measure_growth(writer, row);
	writer->now_ns = row->mono_ns;
	if (file->meta && log_meta_see_row(file->meta, row))
		log_file_write_meta(file);
	if (writer->backlog_size >= (writer->cause ? BACKLOG_MAX : BATCH_BYTES))
		log_writer_flush(writer);

	size_t size = writer->backlog_size < BACKLOG_MAX ? encode_next(writer, row) : 0;

	if (size && part_is_full(writer, row, size)) {
		rotate_if_full(writer, row, size);
		size = encode_next(writer, row);
	}
	process_log_add(file->processes, row, &file->notice);
	if (size) {
		queue(writer, row, size);
	} else {
		writer->dropped++;
		events_append(&writer->waiting, &row->events);
	}
}

bool log_writer_take_back(struct log_writer *writer)
{
	if (!log_file_take_back(&writer->file))
		return false;
	writer->backlog_size = 0;
	writer->dropped = 0;
	writer->growth = (struct growth){ 0 };
	events_clear(&writer->waiting);
	return true;
}

struct pollfd log_writer_pollfd(const struct log_writer *writer)
{
	return (struct pollfd){ .fd = writer->file.sink.regular ? -1 : writer->file.sink.fd,
				.events = writer->cause == -EAGAIN ? POLLOUT : 0 };
}

const char *log_writer_path(const struct log_writer *writer)
{
	return writer->file.path;
}

const char *log_writer_notice(struct log_writer *writer)
{
	int code = writer->file.notice.code;

	writer->file.notice.code = 0;
	return code ? writer->file.notice.text : NULL;
}

static void map_kept_columns(struct log_writer *writer, const struct columns *ours)
{
	const struct columns *kept = writer->file.kept_columns;

	if (!kept)
		return;
	writer->row_column = memory_new(kept->count, sizeof(*writer->row_column));
	writer->kept_values = memory_new(kept->count, sizeof(*writer->kept_values));
	for (size_t i = 0; i < kept->count; i++)
		writer->row_column[i] = columns_find(ours, kept->metric[i]->key);
}

static void writer_free(struct log_writer *writer)
{
	fclose(writer->line);
	free(writer->line_text);
	free(writer->row_column);
	free(writer->kept_values);
	free(writer->backlog);
	events_clear(&writer->waiting);
	log_file_clear(&writer->file);
	free(writer);
}

/* Failing to write the header is an error, and leaves no empty file behind. */
static int write_beginning(struct log_writer *writer, struct error *err)
{
	struct log_file *file = &writer->file;
	int cause = log_writer_flush(writer);

	if (cause == 0 || cause == -EAGAIN || cause == -EPIPE) {
		log_file_write_meta(file);
		return 0;
	}
	if (file->is_named_file && !file->config.append && !file->config.replace)
		file_remove(file->path);
	log_file_close(file);
	return error_set(err, cause, "%s: cannot write: %s: choose another path", name_of(writer), cause_text(cause));
}

int log_writer_open(const struct log_writer_config *config, const struct columns *columns, struct log_meta *meta,
		    struct timebase *time, struct log_writer **out, struct error *err)
{
	struct log_writer *writer = memory_new(1, sizeof(*writer));

	writer->file = (struct log_file){ .config = *config, .columns = columns, .meta = meta };
	writer->waiting.limit = EVENTS_WAITING_MAX;
	/* Room for a last row and a header past the limit. Pages that are never used cost nothing. */
	writer->backlog = memory_resize(NULL, BACKLOG_MAX + 2 * LOG_WRITTEN_LINE_MAX, 1);
	writer->line = memory_stream(&writer->line_text, &writer->line_size);

	int ret = log_file_open(&writer->file, time, err);

	if (ret == 0) {
		map_kept_columns(writer, columns);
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
	int cause = log_writer_flush(writer), ret = 0;
	const char *notice = cause ? NULL : log_writer_notice(writer);
	int64_t lost = writer->dropped;

	if (notice)
		message_say_unless_blocked("%s", notice);

	int sync_error = log_file_close(&writer->file);

	log_file_write_meta(&writer->file);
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
