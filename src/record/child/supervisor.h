/* Keeps the time for a recorded command: ends it at its limit, and says so when only its daemons are left. */
#pragma once
#include <stdint.h>

#include "record/child/child.h"

/* Zero it, and set the first three. */
struct supervisor {
	const struct child *child;
	int64_t limit_ns; /* On the monotonic clock; NEVER for none. */
	const char *cure; /* How to stop waiting for daemons. */

	bool timed_out; /* The limit ended a run that had not failed. */
	bool gave_up; /* Some descendant outlived SIGKILL. */
	int64_t ended_ns, signalled_ns; /* 0 until the command has ended; until the limit. */
	bool told;
};

/* Call it after child_update(), and at the time that it returns. */
int64_t supervisor_step(struct supervisor *supervisor, int64_t now_ns);
