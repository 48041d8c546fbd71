#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/timebase.h"

struct task {
	struct virtual_time *time;
	task_step *step;
	void *context;
	int64_t due_ns;
	bool running, woken;
	struct task *next;
};

struct virtual_time {
	struct timebase base;
	int64_t now_ns, suspended_ns, stepped_ns;
	struct task *tasks;
};

static int64_t virtual_now(struct timebase *base, clockid_t clock)
{
	const struct virtual_time *time = (struct virtual_time *)base;

	if (clock == CLOCK_REALTIME)
		return time->now_ns - VIRTUAL_START_NS + VIRTUAL_START_UNIX_NS + time->suspended_ns + time->stepped_ns;
	return time->now_ns + (clock == CLOCK_BOOTTIME ? time->suspended_ns : 0);
}

/* A task that waits inside its step is still running, so the others go on around it as threads would. */
static struct task *next_due(const struct virtual_time *time)
{
	struct task *first = NULL;

	for (struct task *task = time->tasks; task; task = task->next)
		if (!task->running && task->due_ns != NEVER && (!first || task->due_ns < first->due_ns))
			first = task;
	return first;
}

static void run_step(struct task *task)
{
	task->time->now_ns = MAX(task->time->now_ns, task->due_ns);
	task->running = true;
	task->woken = false;

	int64_t due_ns = task->step(task->context);

	task->due_ns = task->woken ? task->time->now_ns : due_ns;
	task->running = false;
}

static int virtual_poll(struct timebase *base, struct pollfd *fds, nfds_t count, int64_t deadline_ns)
{
	struct virtual_time *time = (struct virtual_time *)base;

	for (;;) {
		struct task *task = next_due(time);
		int ready = count ? poll(fds, count, !task && deadline_ns == NEVER ? -1 : 0) : 0;

		if (ready)
			return ready < 0 ? -errno : ready;
		if (!task || task->due_ns > deadline_ns) {
			time->now_ns = MAX(time->now_ns, deadline_ns);
			return 0;
		}
		run_step(task);
	}
}

static struct task *virtual_task_start(struct timebase *base, const char *name, task_step *step, void *context)
{
	struct virtual_time *time = (struct virtual_time *)base;
	struct task **end = &time->tasks;

	(void)name;
	while (*end)
		end = &(*end)->next;
	*end = memory_new(1, sizeof(**end));
	**end = (struct task){ .time = time, .step = step, .context = context, .due_ns = time->now_ns };
	return *end;
}

static void virtual_task_wake(struct task *task)
{
	task->woken = true;
	task->due_ns = MIN(task->due_ns, task->time->now_ns);
}

static void virtual_task_stop(struct task *task)
{
	struct task **link = &task->time->tasks;

	while (*link != task)
		link = &(*link)->next;
	*link = task->next;
	free(task);
}

struct timebase *timebase_virtual_new(void)
{
	struct virtual_time *time = memory_new(1, sizeof(*time));

	time->base = (struct timebase){ virtual_now, virtual_poll, virtual_task_start, virtual_task_wake,
					virtual_task_stop };
	time->now_ns = VIRTUAL_START_NS;
	return &time->base;
}

void timebase_virtual_free(struct timebase *time)
{
	free(time);
}

void timebase_virtual_suspend(struct timebase *time, int64_t ns)
{
	((struct virtual_time *)time)->suspended_ns += ns;
}

void timebase_virtual_step(struct timebase *time, int64_t ns)
{
	((struct virtual_time *)time)->stepped_ns += ns;
}
