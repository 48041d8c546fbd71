#include "base/signal_watch.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signal_watch_open(struct signal_watch *watch, const int *numbers, struct error *err)
{
	sigset_t watched;

	sigemptyset(&watched);
	for (; *numbers; numbers++) {
		struct sigaction action;
		bool ignored = sigaction(*numbers, NULL, &action) == 0 && action.sa_handler == SIG_IGN;

		if (!ignored || *numbers != SIGHUP)
			sigaddset(&watched, *numbers);
	}
	watch->fd = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
	if (watch->fd < 0)
		return error_set(err, -errno, "cannot watch for signals: %s: raise `ulimit -n`", strerror(errno));
	pthread_sigmask(SIG_BLOCK, &watched, &watch->before);
	return 0;
}

int signal_watch_next(struct signal_watch *watch)
{
	struct signalfd_siginfo info;

	return read(watch->fd, &info, sizeof(info)) == sizeof(info) ? (int)info.ssi_signo : 0;
}

void signal_watch_close(struct signal_watch *watch)
{
	while (signal_watch_next(watch))
		continue;
	close(watch->fd);
	pthread_sigmask(SIG_SETMASK, &watch->before, NULL);
}
