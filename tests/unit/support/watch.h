/* A monitor on a simulated machine, in virtual time. */
#pragma once
#include "core/monitor/monitor.h"
#include "support/sim_machine.h"

extern struct watch {
	struct monitor *monitor;
	struct monitor_config config; /* 1000 Hz, a row a second. */
	struct row **row; /* Those of the last watch_run(). */
	size_t count, capacity;
	struct error err;
} watch;

void watch_machine(const char *chip, const char *load);
/* Finds the cards and starts the monitor; returns the first failure. */
int watch_try_start(void);
void watch_start(void);
/* watch_machine() and watch_start(), for a test that sets nothing in between. */
void watch_card(const char *chip, const char *load);
/* Lets time pass, with or without a monitor. */
void watch_run(double seconds);
/* Starts the monitor if there is none, and runs. */
const struct row *watch_last_row(double seconds);
void watch_end(void);

/* Over the rows that have a value; NAN if none has. */
double watch_mean(const char *key);
size_t watch_rows_in(enum row_state state);
size_t watch_events(const char *text);
