#include "base/timebase.h"

#include <errno.h>

int timebase_start_task(struct timebase *time, const char *name, task_step *step, void *context, struct task **task,
			struct error *err)
{
	*task = time->task_start(time, name, step, context);
	return *task ? 0
		     : error_set(err, -EAGAIN, "cannot start the %s thread: too many threads: raise `ulimit -u`", name);
}

void timebase_stop_task(struct timebase *time, struct task **task)
{
	if (*task)
		time->task_stop(*task);
	*task = NULL;
}
