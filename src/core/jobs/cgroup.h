/* The processes in a cgroup and below it, from cgroup.procs, which v1 and v2 both have. One thread at a time. */
#pragma once
#include "base/host.h"

/* Zero it, and set the first two. */
struct cgroup {
	struct host *host;
	const char *path; /* Borrowed. */
	int *pid; /* Sorted. 0 stands for a process of another pid namespace. */
	size_t count, capacity;
	int error; /* From reading its own cgroup.procs. */

	char **dir;
	size_t dir_count, dir_capacity;
	int64_t walk_due_ns;
};

/* Reads the pids again. A cgroup that was removed has none. */
void cgroup_update(struct cgroup *cgroup);
bool cgroup_has(const struct cgroup *cgroup, int pid);
void cgroup_clear(struct cgroup *cgroup);
