#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/timebase.h"

struct task {
	pthread_t thread;
	const char *name;
	task_step *step;
	void *context;
	atomic_uint wakes;
	atomic_bool stopping;
};

static struct timespec timespec_of(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / SECOND, .tv_nsec = ns % SECOND };
}

static int64_t real_now(struct timebase *time, clockid_t clock)
{
	struct timespec now;

	(void)time;
	clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static int real_poll(struct timebase *time, struct pollfd *fds, nfds_t count, int64_t deadline_ns)
{
	int64_t left_ns = deadline_ns - timebase_now(time);
	struct timespec timeout = timespec_of(MAX(left_ns, 0));
	int ready = ppoll(fds, count, deadline_ns == NEVER ? NULL : &timeout, NULL);

	return ready < 0 ? -errno : ready;
}

/* A futex costs one system call per wait, like a plain sleep, but can be woken early. */
static void wait_for_wake(struct task *task, unsigned wakes, int64_t deadline_ns)
{
	struct timespec deadline = timespec_of(deadline_ns);

	while (atomic_load(&task->wakes) == wakes && real_now(NULL, CLOCK_MONOTONIC) < deadline_ns)
		syscall(SYS_futex, &task->wakes, FUTEX_WAIT_BITSET_PRIVATE, wakes,
			deadline_ns == NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void *run_task(void *argument)
{
	struct task *task = argument;

	prctl(PR_SET_NAME, task->name);
	/* The default slack of 50 us is a whole slot at the highest sampling rate. */
	prctl(PR_SET_TIMERSLACK, 1);
	for (;;) {
		unsigned wakes = atomic_load(&task->wakes);

		if (atomic_load(&task->stopping))
			return NULL;
		wait_for_wake(task, wakes, task->step(task->context));
	}
}

static struct task *real_task_start(struct timebase *time, const char *name, task_step *step, void *context)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };
	struct task *task = memory_new(1, sizeof(*task));
	sigset_t blocked, before;

	(void)time;
	task->name = name;
	task->step = step;
	task->context = context;
	/* A blocked fault would skip the handler that restores the terminal. */
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);

	int failed = pthread_create(&task->thread, NULL, run_task, task);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!failed)
		return task;
	free(task);
	return NULL;
}

static void real_task_wake(struct task *task)
{
	atomic_fetch_add(&task->wakes, 1);
	syscall(SYS_futex, &task->wakes, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

static void real_task_stop(struct task *task)
{
	atomic_store(&task->stopping, true);
	real_task_wake(task);
	pthread_join(task->thread, NULL);
	free(task);
}

struct timebase *timebase_real(void)
{
	static struct timebase real = { real_now, real_poll, real_task_start, real_task_wake, real_task_stop };

	return &real;
}
