/* A running process or cgroup that wavetop did not start. It is only watched, never signalled. */
#pragma once
#include "base/error.h"
#include "core/jobs/cgroup.h"

struct job {
	struct host *host;
	int pid; /* 0 for a cgroup. */
	char *cgroup_path; /* Its directory; NULL for a process. */
	char *name; /* For messages: "process 4182 (python3)". */

	uint64_t identity; /* The start time or the inode, which tell it from a later one of the same pid or path. */
	struct cgroup cgroup;
};

/* Both fail if there is nothing to follow. `path` is a directory, or as /proc/PID/cgroup gives it. */
int job_open_pid(struct job *job, struct host *host, int pid, struct error *err);
int job_open_cgroup(struct job *job, struct host *host, const char *path, struct error *err);
bool job_is_running(struct job *job);
/* A zeroed job may be closed too. */
void job_close(struct job *job);
