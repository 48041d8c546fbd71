#include "record/child/subreaper.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analysis/ending.h"
#include "base/message.h"
#include "base/text.h"
#include "record/child/drop_sudo.h"

static void report(int socket, int value)
{
	send(socket, &value, sizeof(value), MSG_NOSIGNAL);
}

/* These return 0 or an errno. */
static int check_runnable(const char *path)
{
	struct stat info;

	if (access(path, X_OK) || stat(path, &info))
		return errno;
	return S_ISREG(info.st_mode) ? 0 : EISDIR;
}

/* Searches as execvp() will, so that a mistyped command fails before any file is created or replaced. */
static int find_program(const char *name)
{
	char path[PATH_MAX];
	int cause = ENOENT;

	if (strchr(name, '/'))
		return check_runnable(name);
	for (const char *dir = getenv("PATH") ?: "/bin:/usr/bin"; *name && cause; dir++) {
		int length = (int)strcspn(dir, ":");
		int found = check_runnable(
			text_format(path, sizeof(path), "%.*s%s%s", length, dir, length ? "/" : "", name));

		if (found == 0 || (found == EACCES && access(path, F_OK) == 0))
			cause = found;
		dir += length;
		if (!*dir)
			break;
	}
	return cause;
}

static int redirect_stdio(void)
{
	int null = open("/dev/null", O_RDONLY);

	if (null < 0 || dup2(null, STDIN_FILENO) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return errno;
	if (null > STDERR_FILENO)
		close(null);
	return 0;
}

static _Noreturn void run_command(const struct subreaper_job *job, int socket, const sigset_t *mask)
{
	int cause = drop_sudo();
	char go;

	for (size_t i = 0; i < job->environment->count; i++)
		setenv(job->environment->entry[i].key, job->environment->entry[i].value, true);
	if (!cause && job->unattended)
		cause = redirect_stdio();
	if (!cause)
		cause = find_program(job->command[0]);
	report(socket, cause);
	if (cause || read(socket, &go, 1) != 1)
		_exit(EXIT_CANNOT_RUN);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(job->command[0], job->command);
	cause = errno;
	message_say("%s: cannot run: %s: check it and its interpreter", job->command[0], strerror(cause));
	_exit(cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void reap_descendants(pid_t command, int socket)
{
	sigset_t awaited;
	int unreported = -1;

	sigemptyset(&awaited);
	sigaddset(&awaited, SIGCHLD);
	sigaddset(&awaited, SUBREAPER_FORWARD_SIGNAL);
	for (int status, pid; (pid = waitpid(-1, &status, WNOHANG)) >= 0;) {
		siginfo_t info;

		if (pid == 0 && unreported >= 0) {
			report(socket, unreported);
			unreported = -1;
		}
		if (pid == 0 && sigwaitinfo(&awaited, &info) == SUBREAPER_FORWARD_SIGNAL && command)
			kill(command, info.si_value.sival_int);
		if (pid && pid == command) {
			unreported = WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
			command = 0;
		}
	}
	if (unreported >= 0)
		report(socket, unreported | SUBREAPER_LAST);
}

void subreaper_run(const struct subreaper_job *job, int socket, const sigset_t *mask)
{
	/* Ignoring SIGCHLD, which can be inherited, would discard the command's status. */
	sighandler_t inherited = signal(SIGCHLD, SIG_DFL);

	prctl(PR_SET_NAME, "wavetop-keeper");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	pid_t command = fork();

	if (command == 0) {
		signal(SIGCHLD, inherited);
		run_command(job, socket, mask);
	}
	if (command < 0)
		report(socket, errno);
	else
		reap_descendants(command, socket);
	_exit(0);
}
