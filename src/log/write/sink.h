/* A log's output: a locked file that is synced in the background, or a non-blocking stream. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"
#include "base/timebase.h"

struct sink {
	int fd;
	bool regular; /* Else a pipe, a terminal, a socket or a device. */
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
void sink_start(struct sink *sink, int fd, struct timebase *time);
void sink_switch(struct sink *sink, int fd);
/* Syncs and closes. Returns 0 or a negative errno. */
int sink_close(struct sink *sink);

/* Writes as much of the whole lines in `text` as goes without waiting, and returns how much. A file never keeps part of
 * a line. If some is left, *cause is a negative errno: -EAGAIN for a stream that is full. */
size_t sink_write(struct sink *sink, const char *text, size_t size, int *cause);
