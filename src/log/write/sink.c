#include "log/write/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/user.h"
#include "log/companions.h"
#include "log/gzip/gzip_reader.h"
#include "log/gzip/gzip_writer.h"

/* Rows must be on disk within a second; this leaves half of it for the sync. */
#define SYNC_PERIOD_NS (500 * MILLISECOND)
#define GZIP_BATCH_BYTES (64 << 10)

static bool is_regular(int fd)
{
	struct stat info;

	return fstat(fd, &info) == 0 && S_ISREG(info.st_mode);
}

int sink_open_path(const char *path, bool may_exist, struct error *err)
{
	struct stat info;
	bool special = stat(path, &info) == 0 && !S_ISREG(info.st_mode);
	int append = log_is_compressed(path) ? 0 : O_APPEND;
	int flags = special ? O_WRONLY | O_NOCTTY : O_RDWR | append | O_CREAT | (may_exist ? 0 : O_EXCL);

	user_files_begin();

	int fd = open(path, flags | O_CLOEXEC, 0666);

	user_files_end();
	if (fd < 0 && errno == EEXIST)
		return error_set(err, -EEXIST, "%s: already exists: choose another name, or add --append or --force",
				 path);
	if (fd < 0)
		return error_set(err, -errno, "%s: cannot write: %s: %s", path, strerror(errno),
				 user_write_cure(errno));
	if (special) {
		fcntl(fd, F_SETFL, O_NONBLOCK);
		return fd;
	}
	if (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		close(fd);
		return error_set(err, -EBUSY, "%s: another wavetop is writing to it: stop that, or choose another name",
				 path);
	}
	file_sync_name(path);
	return fd;
}

int sink_open_stdout(struct error *err)
{
	/* A terminal can block even if poll() says it is writable, and the shell shares the flags of fd 1. */
	const char *terminal = ttyname(STDOUT_FILENO);
	int fd = terminal ? open(terminal, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC) : -1;

	if (fd < 0)
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (fd < 0)
		return error_set(err, -errno, "standard output: cannot write: %s: give -o FILE", strerror(errno));
	return fd;
}

static int sync_data(int fd)
{
	/* EINVAL: the file system does not support it. */
	return fdatasync(fd) && errno != EINVAL ? -errno : 0;
}

static int64_t sync_step(void *context)
{
	struct sink *sink = context;
	int64_t now_ns = timebase_now(sink->time);

	if (!atomic_load(&sink->dirty))
		return NEVER;
	if (now_ns < sink->next_sync_ns)
		return sink->next_sync_ns;
	atomic_store(&sink->dirty, false);
	sink->next_sync_ns = now_ns + SYNC_PERIOD_NS;

	int ret = sync_data(sink->fd);

	if (ret)
		atomic_store(&sink->sync_error, ret);
	return NEVER;
}

void sink_start(struct sink *sink, int fd, bool compress, struct timebase *time)
{
	*sink = (struct sink){ .fd = fd, .regular = is_regular(fd), .time = time };
	sink->gzip = compress ? gzip_writer_new() : NULL;
	if (sink->regular)
		sink->syncer = time->task_start(time, "wavetop-sync", sync_step, sink);
}

void sink_switch(struct sink *sink, int fd)
{
	int ret = sync_data(sink->fd);

	if (ret)
		atomic_store(&sink->sync_error, ret);
	/* The fd number stays the same, so the sync thread needs no lock. */
	dup3(fd, sink->fd, O_CLOEXEC);
	close(fd);
}

int sink_close(struct sink *sink)
{
	if (sink->syncer)
		sink->time->task_stop(sink->syncer);

	int ret = sink->regular ? sync_data(sink->fd) : 0;

	close(sink->fd);
	gzip_writer_free(sink->gzip);
	sink->gzip = NULL;
	return ret ?: atomic_load(&sink->sync_error);
}

void sink_measure(struct sink *sink)
{
	struct stat info = { 0 };

	sink->had_name = sink->regular && fstat(sink->fd, &info) == 0 && info.st_nlink;
	sink->size = info.st_size;
	gzip_writer_restart(sink->gzip);
}

enum sink_state sink_check(const struct sink *sink)
{
	struct stat info;

	if (!sink->regular)
		return SINK_INTACT;
	/* ESTALE: another NFS client deleted it. */
	if (fstat(sink->fd, &info))
		return errno == ESTALE ? SINK_DELETED : SINK_INTACT;
	if (sink->had_name && !info.st_nlink)
		return SINK_DELETED;
	/* Truncation just before a compressed write leaves the right size, and a hole. */
	if (info.st_size != sink->size || (sink->gzip && sink->size && !gzip_begins_at(sink->fd, 0)))
		return SINK_CHANGED;
	return SINK_INTACT;
}

static size_t whole_lines(const char *text, size_t size)
{
	const char *newline = memrchr(text, '\n', size);

	return newline ? (size_t)(newline - text) + 1 : 0;
}

static size_t write_plain(struct sink *sink, const char *text, size_t size, int *cause)
{
	size_t done = 0;

	while (done < size && !*cause) {
		ssize_t put = write(sink->fd, text + done, size - done);

		if (put > 0)
			done += (size_t)put;
		else if (put == 0 || errno != EINTR)
			*cause = put ? -errno : -ENOSPC;
	}

	size_t whole = whole_lines(text, done);

	if (whole < done && ftruncate(sink->fd, lseek(sink->fd, (off_t)whole - (off_t)done, SEEK_CUR)))
		whole = done; /* The rest of the line will follow when there is room. */
	sink->size += (off_t)whole;
	return whole;
}

/* After a failure it tries a single line, which is quick to compress again and is likelier to fit. */
static size_t write_compressed(struct sink *sink, const char *text, size_t size, int *cause)
{
	size_t done = 0;

	while (done < size && !*cause) {
		size_t least = sink->failing ? 0 : MIN(size - done - 1, GZIP_BATCH_BYTES);
		const char *newline = memchr(text + done + least, '\n', size - done - least);
		size_t batch = newline ? (size_t)(newline - text) + 1 - done : size - done;

		*cause = gzip_writer_write(sink->gzip, sink->fd, &sink->size, text + done, batch);
		sink->failing = *cause;
		done += *cause ? 0 : batch;
	}
	return done;
}

static size_t write_file(struct sink *sink, const char *text, size_t size, int *cause)
{
	off_t before = sink->size;
	size_t whole = sink->gzip ? write_compressed(sink, text, size, cause) : write_plain(sink, text, size, cause);

	sink->written += MAX(sink->size - before, 0);
	if (whole && !sink->syncer)
		sync_data(sink->fd);
	else if (whole && !atomic_exchange(&sink->dirty, true))
		sink->time->task_wake(sink->syncer);
	return whole;
}

/* A pipe that polls as writable takes PIPE_BUF bytes whole and at once. */
static size_t write_stream(const struct sink *sink, const char *text, size_t size, int *cause)
{
	size_t done = 0;

	while (done < size && !*cause) {
		struct pollfd room = { .fd = sink->fd, .events = POLLOUT };
		size_t most = MIN(size - done, PIPE_BUF);
		ssize_t put = -1;

		errno = EAGAIN;
		if (poll(&room, 1, 0) > 0)
			put = write(sink->fd, text + done, whole_lines(text + done, most) ?: most);
		if (put > 0)
			done += (size_t)put;
		else if (put == 0 || errno != EINTR)
			*cause = put ? -errno : -EAGAIN;
	}
	return done;
}

size_t sink_write(struct sink *sink, const char *text, size_t size, int *cause)
{
	*cause = 0;
	return sink->regular ? write_file(sink, text, size, cause) : write_stream(sink, text, size, cause);
}
