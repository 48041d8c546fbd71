/* Lets a test change what the simulated machine's files give, or how long they take. */
#pragma once
#include "support/sim_probe.h"

static const struct host_ops *plain_ops;
static void (*after_read)(void *buffer, ssize_t got);

static inline ssize_t watched_pread(struct host *self, int fd, void *buffer, size_t size, uint64_t offset)
{
	ssize_t got = plain_ops->pread(self, fd, buffer, size, offset);

	after_read(buffer, got);
	return got;
}

static inline void watch_reads(void (*watcher)(void *buffer, ssize_t got))
{
	static struct host_ops ops;

	plain_ops = host->ops;
	after_read = watcher;
	ops = *plain_ops;
	ops.pread = watched_pread;
	host->ops = &ops;
}
