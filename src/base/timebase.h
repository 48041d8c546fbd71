/* Time, waiting and background work. The real timebase gives each task a thread. The virtual one has no threads and
 * never sleeps: a wait runs the tasks that fall due, so a night takes seconds and is deterministic. */
#pragma once
#include <poll.h>
#include <stdint.h>
#include <time.h>

#include "base/error.h"

#define NEVER INT64_MAX

struct task;
struct timebase;

/* Does one piece of work, and returns when to be called again on CLOCK_MONOTONIC; NEVER waits for task_wake(). */
typedef int64_t task_step(void *context);

struct timebase {
	/* Nanoseconds on CLOCK_MONOTONIC, CLOCK_BOOTTIME or CLOCK_REALTIME. */
	int64_t (*now)(struct timebase *time, clockid_t clock);
	/* poll() until a deadline on CLOCK_MONOTONIC; `count` may be 0. Returns how many are ready, or -EINTR. */
	int (*poll)(struct timebase *time, struct pollfd *fds, nfds_t count, int64_t deadline_ns);
	/* The first step is due at once. Tasks receive no signals. NULL if the thread cannot be started. */
	struct task *(*task_start)(struct timebase *time, const char *name, task_step *step, void *context);
	/* Makes the next step due at once. Never blocks; safe on any thread. */
	void (*task_wake)(struct task *task);
	/* Waits for a step in progress, and frees the task. */
	void (*task_stop)(struct task *task);
};

struct timebase *timebase_real(void);

/* Starts at VIRTUAL_START_NS on CLOCK_MONOTONIC, which is VIRTUAL_START_UNIX_NS on CLOCK_REALTIME. */
#define VIRTUAL_START_NS INT64_C(1000000000000)
#define VIRTUAL_START_UNIX_NS INT64_C(1767225600000000000) /* 2026-01-01T00:00:00Z */
struct timebase *timebase_virtual_new(void);
void timebase_virtual_free(struct timebase *time);
/* Simulates system suspend: CLOCK_BOOTTIME and CLOCK_REALTIME jump, and CLOCK_MONOTONIC does not. */
void timebase_virtual_suspend(struct timebase *time, int64_t ns);
/* As setting the date does: only CLOCK_REALTIME jumps. */
void timebase_virtual_step(struct timebase *time, int64_t ns);

/* task_start with an error message; and task_stop that accepts NULL and clears the pointer. */
int timebase_start_task(struct timebase *time, const char *name, task_step *step, void *context, struct task **task,
			struct error *err);
void timebase_stop_task(struct timebase *time, struct task **task);

static inline int64_t timebase_now(struct timebase *time)
{
	return time->now(time, CLOCK_MONOTONIC);
}

static inline void timebase_sleep_until(struct timebase *time, int64_t deadline_ns)
{
	while (timebase_now(time) < deadline_ns)
		time->poll(time, NULL, 0, deadline_ns);
}
