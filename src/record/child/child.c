#include "record/child/child.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/signal_watch.h"

/* Returns 0 or an errno. */
static int fork_subreaper(struct child *child, const struct subreaper_job *job)
{
	sigset_t all, before;
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair))
		return errno;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	pid_t subreaper = fork();
	int cause = subreaper < 0 ? errno : 0;

	if (subreaper == 0) {
		close(pair[0]);
		subreaper_run(job, pair[1], &before);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(pair[1]);
	if (cause)
		close(pair[0]);
	else
		*child = (struct child){ .subreaper = subreaper, .fd = pair[0], .status = EXIT_FAILURE };
	return cause;
}

int child_prepare(struct child *child, const struct subreaper_job *job, struct error *err)
{
	int cause = fork_subreaper(child, job);

	if (!cause && TEMP_FAILURE_RETRY(recv(child->fd, &cause, sizeof(cause), 0)) != sizeof(cause))
		cause = ECHILD;
	if (!cause)
		return 0;
	child_release(child);
	child->status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	if (cause == ENOENT)
		return error_set(err, -cause, "%s: command not found: check its name and PATH", job->command[0]);
	return error_set(err, -cause, "%s: cannot run: %s: check its permissions", job->command[0], strerror(cause));
}

void child_start(struct child *child)
{
	send(child->fd, "", 1, MSG_NOSIGNAL);
}

void child_update(struct child *child)
{
	while (!child->all_ended) {
		int status;
		ssize_t got = recv(child->fd, &status, sizeof(status), MSG_DONTWAIT);

		if (got < 0 && (errno == EAGAIN || errno == EINTR))
			return;
		child->ended = true;
		child->all_ended = got != sizeof(status) || status & SUBREAPER_LAST;
		if (got == sizeof(status))
			child->status = status & ~SUBREAPER_LAST;
	}
}

void child_signal(const struct child *child, int number)
{
	sigqueue(child->subreaper, SUBREAPER_FORWARD_SIGNAL, (union sigval){ .sival_int = number });
}

void child_release(struct child *child)
{
	if (!child->subreaper)
		return;
	if (!child->all_ended)
		kill(child->subreaper, SIGKILL);
	close(child->fd);
	TEMP_FAILURE_RETRY(waitpid(child->subreaper, NULL, 0));
	child->subreaper = 0;
}

int child_run(char **command, int *stop_signal, struct error *err)
{
	struct signal_watch signals;
	struct child child = { 0 };
	int ret = child_prepare(&child, &(struct subreaper_job){ command, &(struct dict){ 0 }, true }, err);

	if (ret == 0)
		ret = signal_watch_open(&signals, (const int[]){ SIGINT, SIGTERM, SIGHUP, SIGQUIT, 0 }, err);
	if (ret == 0) {
		for (child_start(&child); !child.ended; child_update(&child)) {
			poll((struct pollfd[]){ { child.fd, POLLIN, 0 }, { signals.fd, POLLIN, 0 } }, 2, -1);
			for (int number; (number = signal_watch_next(&signals));)
				child_signal(&child, *stop_signal = number);
		}
		signal_watch_close(&signals);
	}
	child_release(&child);
	return ret ?: child.status;
}
