/* A recorded command and its descendants, as wavetop sees them. */
#pragma once
#include "base/error.h"
#include "record/child/subreaper.h"

struct child {
	pid_t subreaper; /* 0 if there is none. */
	int fd; /* Readable when child_update() should be called. */
	bool ended; /* The command itself; `status` is then its exit status. */
	bool all_ended; /* Its descendants too. */
	int status;
};

/* Gets the command ready without starting it. Call it before any thread starts. If it fails, `status` is set. */
int child_prepare(struct child *child, const struct subreaper_job *job, struct error *err);
void child_start(struct child *child);
/* Never blocks. */
void child_update(struct child *child);
void child_signal(const struct child *child, int number);
/* Leaves any descendants running. A zeroed child may be released too. */
void child_release(struct child *child);

/* Runs a command unattended, and waits for it but not for its descendants. Returns its status, or a negative errno. A
 * signal to stop is passed on, and stored. */
int child_run(char **command, int *stop_signal, struct error *err);
