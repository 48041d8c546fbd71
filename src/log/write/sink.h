/* A log's output: a locked file that is synced in the background, or a non-blocking stream. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/timebase.h"

struct sink {
	int fd;
	bool regular; /* Else a pipe, a terminal, a socket or a device. */
	bool had_name; /* Standard output may be a file that never had one. */
	off_t size; /* Of a regular file, as this sink left it. */
	int64_t written; /* To all its files, after compression. */
	struct gzip_writer *gzip; /* NULL for plain text. */
	bool failing;
	struct timebase *time;
	struct task *syncer;
	atomic_bool dirty;
	atomic_int sync_error; /* A negative errno, for the owner to take. */
	int64_t next_sync_ns;
};

/* Each returns a descriptor. sink_open_path() acts as the user behind sudo, locks a regular file and changes nothing in
 * it. It fails with -EEXIST if there is one and `may_exist` is false, and with -EBUSY if it has another writer. */
int sink_open_path(const char *path, bool may_exist, struct error *err);
int sink_open_stdout(struct error *err);

/* These two take ownership of `fd`. `sink` must not move afterwards. */
void sink_start(struct sink *sink, int fd, bool compress, struct timebase *time);
void sink_switch(struct sink *sink, int fd);
/* Syncs and closes. Returns 0 or a negative errno. */
int sink_close(struct sink *sink);

enum sink_state { SINK_INTACT, SINK_DELETED, SINK_CHANGED };

/* What others have done to a regular file since the last write or sink_measure(). */
enum sink_state sink_check(const struct sink *sink);
/* Takes the file as it is now. */
void sink_measure(struct sink *sink);

/* Writes as much of the whole lines in `text` as goes without waiting, and returns how much. A file never keeps part of
 * a line. If some is left, *cause is a negative errno: -EAGAIN for a stream that is full. */
size_t sink_write(struct sink *sink, const char *text, size_t size, int *cause);
