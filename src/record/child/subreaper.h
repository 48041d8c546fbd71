/* The process between wavetop and a recorded command. It is the subreaper, so that it alone knows when the command's
 * last descendant has ended; wavetop may have other children, of its own or from before an exec. */
#pragma once
#include <signal.h>
#include <stdbool.h>

#include "base/dict.h"

/* Sent to the subreaper with sigqueue(); the value is the signal to forward to the command. */
#define SUBREAPER_FORWARD_SIGNAL SIGRTMIN
/* Set in the command's status if no descendant is left. */
#define SUBREAPER_LAST 0x100
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct subreaper_job {
	char **command;
	const struct dict *environment; /* To add. */
	bool unattended; /* It reads /dev/null, and its output goes to stderr. */
};

/* Runs in a new process, with every signal blocked; `mask` is for the command. It sends ints over `socket`: first 0 or
 * the errno that stops the command from running; then, after a byte has told it to start, the command's exit status as
 * a shell would give it. The socket closes when the last descendant has ended. */
_Noreturn void subreaper_run(const struct subreaper_job *job, int socket, const sigset_t *mask);
