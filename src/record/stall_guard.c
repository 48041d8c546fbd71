#include "record/stall_guard.h"

#include <signal.h>

#include "base/message.h"
#include "base/number.h"

/* Checks are counted, not timed, so that a process that was stopped for a while does not look stuck. */
#define CHECK_PERIOD_NS (2 * SECOND)
#define CHECKS_PENDING_MAX 2

/* 0 if there is none. */
static int pending_stop_signal(const struct stall_guard *guard)
{
	const int stopping[] = { SIGINT, SIGTERM, guard->hangup_stops ? SIGHUP : 0, 0 };
	const int *number = stopping;
	sigset_t pending;

	sigpending(&pending);
	while (*number && !sigismember(&pending, *number))
		number++;
	return *number;
}

static int64_t check(void *context)
{
	struct stall_guard *guard = context;
	int number = pending_stop_signal(guard);
	sigset_t only;

	guard->checks_pending = number ? guard->checks_pending + 1 : 0;
	if (guard->checks_pending < CHECKS_PENDING_MAX)
		return timebase_now(guard->time) + CHECK_PERIOD_NS;
	message_say_unless_blocked("the log's disk is stalled, so its last rows may be lost");
	if (guard->child)
		child_signal(guard->child, number);
	/* Only a fatal signal interrupts a wait for a disk. */
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	return NEVER;
}

int stall_guard_start(struct stall_guard *guard, struct error *err)
{
	return timebase_start_task(guard->time, "stall guard", check, guard, &guard->task, err);
}
