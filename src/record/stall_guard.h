/* Lets Ctrl-C end a recording whose thread is stuck, as in a write to a stalled disk. That thread blocks the stopping
 * signals in order to read them, so they would otherwise wait for as long as it does. */
#pragma once
#include "base/timebase.h"
#include "record/child/child.h"

struct stall_guard {
	struct timebase *time;
	const struct child *child; /* Gets the signal too. NULL if there is none. */
	bool hangup_stops;
	struct task *task;
	int checks_pending;
};

/* Set the first three, and zero the rest. Call it with the signals blocked; timebase_stop_task() ends it. */
int stall_guard_start(struct stall_guard *guard, struct error *err);
