#include "core/waves/guardian.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"

/* Without "wavetop" in it, so that killall and pkill spare it. */
#define PROCESS_NAME "wave-guardian"
#define WATCH_PERIOD_NS (5 * MILLISECOND)
#define START_TIMEOUT_NS (5 * SECOND)
#define FINISH_TIMEOUT_NS (30 * MILLISECOND)
#define FOLLOW_UP_TIMEOUT_NS (2 * SECOND)

enum stage { STAGE_ENTERED, STAGE_LEAVING, STAGE_FOLLOWING_UP, STAGE_DONE };

struct report {
	enum stage stage;
	int64_t entered_ns;
	struct guardian_outcome outcome;
};

static int64_t now(void)
{
	return timebase_now(timebase_real());
}

/* Also true if the peer has closed. */
static bool wait_readable(int socket, int64_t deadline_ns)
{
	struct pollfd watched = { .fd = socket, .events = POLLIN };
	int ready;

	do
		ready = timebase_real()->poll(timebase_real(), &watched, 1, deadline_ns);
	while (ready == -EINTR);
	return ready != 0;
}

/* Gives up early if `socket`, which may be -1, becomes readable. */
static bool take_lock(struct host *host, int lock_fd, int socket, int64_t lock_timeout_ns)
{
	int64_t deadline_ns = now() + lock_timeout_ns;

	while (HOST_CALL(host, lock, lock_fd, true))
		if (now() >= deadline_ns || wait_readable(socket, now() + WATCH_PERIOD_NS))
			return false;
	return true;
}

bool guardian_lock(struct host *host, int lock_fd, int64_t lock_timeout_ns)
{
	return take_lock(host, lock_fd, -1, lock_timeout_ns);
}

/* ---- the guardian's side ---- */

struct watch {
	struct host *host;
	int socket, owner_stat;
};

/* Only a parent is notified when a process stops, so poll /proc/PID/stat, where the state follows "(NAME)". */
static bool owner_is_stopped(const struct watch *watch)
{
	char text[128];
	ssize_t got =
		watch->owner_stat < 0 ? 0 : HOST_CALL(watch->host, pread, watch->owner_stat, text, sizeof(text), 0);
	const char *name_end = got > 2 ? memrchr(text, ')', (size_t)got - 2) : NULL;

	return name_end && name_end[2] == 'T';
}

static void send_report(const struct watch *watch, struct report *report, enum stage stage)
{
	report->stage = stage;
	send(watch->socket, report, sizeof(*report), MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void do_duty(const struct watch *watch, const struct guardian_duty *duty, struct report *report)
{
	int64_t deadline_ns = (report->entered_ns = now()) + duty->limit_ns;

	report->outcome.enter_status = duty->enter(duty->context);
	if (!report->outcome.enter_status) {
		send_report(watch, report, STAGE_ENTERED);
		while (now() < deadline_ns && !owner_is_stopped(watch) &&
		       !wait_readable(watch->socket, MIN(deadline_ns, now() + WATCH_PERIOD_NS)))
			continue;
	}
	send_report(watch, report, STAGE_LEAVING);
	report->outcome.leave_status = duty->leave(duty->context);
	report->outcome.held_ns = now() - report->entered_ns;
	if (duty->follow_up) {
		send_report(watch, report, STAGE_FOLLOWING_UP);
		report->outcome.leave_status = duty->follow_up(duty->context);
	}
}

static _Noreturn void guard(const struct watch *watch, const struct guardian_duty *duty)
{
	struct report report;

	memset(&report, 0, sizeof(report));
	report.outcome.enter_status = -EBUSY;
	setsid();
	prctl(PR_SET_NAME, PROCESS_NAME);
	if (take_lock(watch->host, duty->lock_fd, watch->socket, duty->lock_timeout_ns)) {
		if (!wait_readable(watch->socket, 0))
			do_duty(watch, duty, &report);
		/* Unlock explicitly: the owner shares the open file, and may stay stopped for days. */
		HOST_CALL(watch->host, lock, duty->lock_fd, false);
	}
	send_report(watch, &report, STAGE_DONE);
	_exit(0);
}

/* ---- the owner's side ---- */

/* Signals are blocked before the fork, so that none meant for the owner's group ever reaches the guardian. */
static pid_t spawn(struct host *host, const struct guardian_duty *duty, const int sockets[2])
{
	struct watch watch = { host, sockets[1], HOST_CALL(host, open, "/proc/self/stat", O_RDONLY) };
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);

	pid_t pid = fork();

	if (pid == 0) {
		close(sockets[0]);
		guard(&watch, duty);
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (watch.owner_stat >= 0)
		HOST_CALL(host, close, watch.owner_stat);
	return pid;
}

bool guardian_start(struct guardian *guardian, struct host *host, const struct guardian_duty *duty)
{
	struct report report;
	int sockets[2];

	*guardian = (struct guardian){ .host = host, .duty = *duty, .pid = -1, .socket = -1 };
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
		return false;
	guardian->socket = sockets[0];
	guardian->pid = spawn(host, duty, sockets);
	close(sockets[1]);
	if (!wait_readable(guardian->socket, now() + duty->lock_timeout_ns + START_TIMEOUT_NS) ||
	    recv(guardian->socket, &report, sizeof(report), MSG_PEEK) != sizeof(report) ||
	    report.stage != STAGE_ENTERED)
		return false;
	guardian->entered_ns = report.entered_ns;
	return recv(guardian->socket, &report, sizeof(report), 0) == sizeof(report);
}

bool guardian_holds(const struct guardian *guardian)
{
	return !wait_readable(guardian->socket, 0);
}

/* False if the guardian is dead, or does not answer and has been killed. */
static bool await_outcome(const struct guardian *guardian, struct guardian_outcome *outcome)
{
	const struct guardian_duty *duty = &guardian->duty;
	struct report report = { .stage = STAGE_ENTERED };

	shutdown(guardian->socket, SHUT_WR);
	while (report.stage != STAGE_DONE) {
		int64_t timeout_ns = report.stage == STAGE_FOLLOWING_UP ? FOLLOW_UP_TIMEOUT_NS : FINISH_TIMEOUT_NS;

		if (!wait_readable(guardian->socket, now() + timeout_ns)) {
			/* Resume before the kill too: once the guardian is dead, nothing guards the owner. */
			if (guardian->entered_ns && take_lock(guardian->host, duty->lock_fd, -1, 0))
				duty->leave(duty->context);
			kill(guardian->pid, SIGKILL);
			return false;
		}
		if (recv(guardian->socket, &report, sizeof(report), 0) != sizeof(report))
			return false;
		*outcome = report.outcome;
	}
	return true;
}

struct guardian_outcome guardian_finish(struct guardian *guardian)
{
	const struct guardian_duty *duty = &guardian->duty;
	struct guardian_outcome outcome = { .enter_status = guardian->entered_ns ? 0 : -ECHILD };

	if (guardian->pid > 0) {
		bool done = await_outcome(guardian, &outcome);

		TEMP_FAILURE_RETRY(waitpid(guardian->pid, NULL, 0));
		/* The owner inherits a dead guardian's lock. If another process has it, enter() was not in effect. */
		if (!done && take_lock(guardian->host, duty->lock_fd, -1, 0)) {
			outcome.leave_status = duty->leave(duty->context);
			outcome.held_ns = outcome.held_ns ?: guardian->entered_ns ? now() - guardian->entered_ns : 0;
			if (duty->follow_up)
				outcome.leave_status = duty->follow_up(duty->context);
			HOST_CALL(guardian->host, lock, duty->lock_fd, false);
		}
	}
	if (guardian->socket >= 0)
		close(guardian->socket);
	guardian->pid = guardian->socket = -1;
	return outcome;
}
