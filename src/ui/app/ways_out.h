/* The signals of a program that holds the terminal: those that it waits for, and those that kill it. */
#pragma once
#include "base/signal_watch.h"

struct ways_out {
	struct signal_watch watch;
	struct sigaction before[NSIG];
	stack_t stack_before;
	void *stack;
};

/* Watches SIGINT, SIGTERM, SIGHUP, SIGTSTP, SIGCONT, SIGWINCH and SIGUSR1. Any other signal that kills the program
 * gives the terminal back first. */
int ways_out_open(struct ways_out *ways, struct error *err);
void ways_out_close(struct ways_out *ways);
/* Does what Ctrl-Z does, and returns when the program is continued. */
void ways_out_stop(void);
