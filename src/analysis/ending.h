/* How a recorded run ended, by its metadata. */
#pragma once
#include <stdbool.h>

/* A shell gives this plus the signal's number as the status of a command that was killed. */
#define EXIT_SIGNAL_BASE 128

struct run_info;

struct run_ending {
	int exit_status; /* Of the recorded command; -1 if unknown. */
	bool timed_out; /* The command was stopped at its time limit. */
	bool breaks_off; /* The logger never closed the log. */
	bool hangs_watched; /* It had --on-hang. */
};

struct run_ending ending_read(const struct run_info *info);
/* The signal that killed the command, such as "SEGV"; NULL if none did. */
const char *ending_signal(const struct run_ending *ending);
