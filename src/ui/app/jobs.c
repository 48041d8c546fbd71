/* Slow work for the screens, each job on its own thread. */
#include <sys/eventfd.h>

#include "ui/app/tui.h"

void tui_wake(const struct tui *tui)
{
	eventfd_write(tui->wake_fd, 1);
}

static int64_t run_job(void *context)
{
	struct open_screen *owner = context;

	if (!owner->job_began) {
		owner->job_began = true;
		owner->job.work(owner->tui, owner->state);
		atomic_store(&owner->job_ended, true);
		tui_wake(owner->tui);
	}
	return NEVER;
}

bool tui_start_job(struct tui *tui, const struct tui_job *job)
{
	struct open_screen *owner = tui->called;

	if (owner->task || tui_job_cancelled(tui))
		return false;
	owner->tui = tui;
	owner->job = *job;
	owner->job_began = false;
	atomic_store(&owner->job_ended, false);
	owner->task = tui->time->task_start(tui->time, "screen job", run_job, owner);
	return owner->task != NULL;
}

bool tui_job_running(const struct tui *tui)
{
	return tui->called->task != NULL;
}

bool tui_job_cancelled(const struct tui *tui)
{
	return atomic_load(&tui->quitting);
}

void tui_finish_jobs(struct tui *tui, bool wait)
{
	for (struct open_screen *owner = tui->screen; owner < tui->screen + tui->screen_count; owner++) {
		if (!owner->task || (!wait && !atomic_load(&owner->job_ended)))
			continue;
		tui->time->task_stop(owner->task);
		owner->task = NULL;
		/* A task that is stopped at once may never have had its first step. */
		run_job(owner);
		tui->called = owner;
		if (owner->job.done)
			owner->job.done(tui, owner->state);
		tui->dirty = true;
	}
}
