/* Signals as readable events, so that a command waits for them and for its rows in one poll. */
#pragma once
#include <signal.h>

#include "base/error.h"

struct signal_watch {
	int fd;
	sigset_t before; /* The mask to restore. */
};

/* Blocks the signals in `numbers`, which ends with 0. Under nohup, SIGHUP stays ignored. */
int signal_watch_open(struct signal_watch *watch, const int *numbers, struct error *err);
/* The next pending signal, or 0. Never blocks. */
int signal_watch_next(struct signal_watch *watch);
/* Discards pending signals. */
void signal_watch_close(struct signal_watch *watch);
