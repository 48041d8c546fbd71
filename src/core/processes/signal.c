#include "core/processes/signal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/text.h"
#include "decode/proc_stat.h"

static int fail(struct error *err, int code, const struct process *process, const char *why)
{
	return error_set(err, code, "%s (PID %d): no signal was sent: %s", process->name, process->pid, why);
}

static int fail_with_errno(struct error *err, int number, const struct process *process)
{
	switch (number) {
	case ESRCH:
		return fail(err, -number, process, "it has exited");
	case EPERM:
		return fail(err, -number, process, "permission denied: run wavetop as its user, or as root");
	case ENOSYS:
		return fail(err, -number, process, "this kernel or sandbox has no pidfd (Linux 5.3): use kill");
	default:
		return fail(err, -number, process, strerror(number));
	}
}

/* A pidfd's fdinfo has the pid as this /proc counts it, which differs if /proc is another pid namespace's. */
static bool is_in_proc_as(struct host *host, int pidfd, int pid)
{
	char name[16], text[1024] = "";

	host_read_text(host, "/proc/self/fdinfo", text_format(name, sizeof(name), "%d", pidfd), text, sizeof(text));

	const char *line = strstr(text, "\nPid:");

	return line && strtol(line + strlen("\nPid:"), NULL, 10) == pid;
}

static bool is_the_listed_one(struct host *host, const struct process *process)
{
	char dir[32], text[1024];
	struct task_stat stat;

	return host_read_text(host, text_format(dir, sizeof(dir), "/proc/%d", process->pid), "stat", text,
			      sizeof(text)) > 0 &&
	       task_stat_parse(text, &stat) && stat.started == process->started;
}

int process_signal_open(struct host *host, const struct process *process, struct error *err)
{
	if (host->simulated || host->saved)
		return fail(err, -ENOTSUP, process, host->simulated ? "it is simulated" : "it is from a saved machine");
	if (process->has_host_pid)
		return fail(err, -ENOTSUP, process, "it is outside this container: signal it from the host");
	if (!process->started)
		return fail(err, -ENOTSUP, process,
			    "its start time is unknown, so its PID may be another's by now: use kill");

	int pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);

	if (pidfd < 0)
		return fail_with_errno(err, errno, process);

	/* Checked after the open: a process that has the pid now, and had it when it was listed, had it in between. */
	bool same = is_the_listed_one(host, process);

	if (same && is_in_proc_as(host, pidfd, process->pid))
		return pidfd;
	close(pidfd);
	return same ? fail(err, -ENOTSUP, process, "/proc belongs to another PID namespace: signal it from there")
		    : fail_with_errno(err, ESRCH, process);
}

int process_signal_send(int pidfd, const struct process *process, int number, struct error *err)
{
	return syscall(SYS_pidfd_send_signal, pidfd, number, NULL, 0) < 0 ? fail_with_errno(err, errno, process) : 0;
}
