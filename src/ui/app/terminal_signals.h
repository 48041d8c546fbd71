/* Signal handling while in full-screen mode: signals that are polled for, and fatal ones. */
#pragma once
#include "base/signal_watch.h"

struct terminal_signals {
	struct signal_watch watch;
	struct sigaction before[NSIG];
	stack_t stack_before;
	void *stack;
};

/* Watches SIGINT, TERM, HUP, TSTP, CONT, WINCH and USR1. Any other fatal signal restores the terminal first. */
int terminal_signals_open(struct terminal_signals *signals, struct error *err);
void terminal_signals_close(struct terminal_signals *signals);
/* Does what Ctrl-Z does, and returns when the program is continued. */
void terminal_signals_stop(void);
