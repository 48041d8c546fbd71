/* Writes a log in format 1, with its metadata. Only whole rows reach a file, and they are on disk within a second. With
 * a full disk or a slow reader, rows wait in a bounded backlog; events record that, and any loss. It never blocks on a
 * reader. Call it from one thread, with SIGPIPE and SIGXFSZ blocked or ignored. */
#pragma once
#include "base/timebase.h"
#include "log/meta.h"
#include "log/write/encode.h"

struct log_writer_config {
	const char *path; /* NULL for standard output. Only a regular file gets metadata. FILE.gz is compressed. */
	enum log_encoding encoding;
	bool replace; /* --force. With `append`, a file of other columns is set aside as a part. */
	bool append;
	int64_t rotate_bytes, rotate_ns; /* 0 for never. */
	int64_t keep; /* Finished parts; 0 for all. */
	bool tells_growth; /* After the first rows, a message says how fast the file grows. */
};

struct log_writer;

/* `columns` and `meta` (may be NULL) must outlive the writer. `meta` is written now, on changes, and at the close. */
int log_writer_open(const struct log_writer_config *config, const struct columns *columns, struct log_meta *meta,
		    struct timebase *time, struct log_writer **out, struct error *err);
/* Frees the writer in any case. Fails if rows were left unwritten, unless their reader has gone. */
int log_writer_close(struct log_writer *writer, struct error *err);

/* Queues a row. Follow a batch of them with log_writer_flush(). */
void log_writer_add(struct log_writer *writer, const struct row *row);
/* Removes every row that was added. False, with nothing changed, if some went to a stream or a rotated part. */
bool log_writer_take_back(struct log_writer *writer);
/* 0 if all is written; -EAGAIN if the reader is slow; -EPIPE if it has gone; else the write error. */
int log_writer_flush(struct log_writer *writer);
/* What to poll beside the rows. Flush on POLLOUT; POLLERR or POLLHUP means that the reader has gone. */
struct pollfd log_writer_pollfd(const struct log_writer *writer);

/* Opens the path again if the file was moved away, as logrotate does. */
void log_writer_reopen(struct log_writer *writer);
/* Not the configured path if another file took that. NULL for standard output. */
const char *log_writer_path(const struct log_writer *writer);
/* Something to tell the user, once; else NULL. Valid until the writer's next call. */
const char *log_writer_notice(struct log_writer *writer);

/* DIR/STEM-2026-01-31-235959.EXTENSION in local time, numbered if taken. `dir`, `extension` may be NULL. Free it. */
char *log_pick_name(const char *dir, const char *stem, int64_t unix_ns, const char *extension);
