/* A monitor on a simulated machine, in virtual time. */
#pragma once
#include "base/number.h"
#include "core/monitor/monitor.h"
#include "sim/sim.h"
#include "test.h"

struct watch {
	struct timebase *time;
	struct sim *sim;
	struct gpu_list gpus;
	struct monitor *monitor;
	struct monitor_config config; /* 1000 Hz, a row a second. */
	struct row **row; /* Those of the last watch_run(). */
	size_t count, capacity;
	struct error err;
};

void watch_machine(struct watch *watch, const char *chip, const char *load);
/* Finds the cards and starts the monitor; returns the first failure. */
int watch_try_start(struct watch *watch);
void watch_start(struct watch *watch);
/* Lets time pass, with or without a monitor. */
void watch_run(struct watch *watch, double seconds);
void watch_end(struct watch *watch);

/* Over the rows that have a value; NAN if none has. */
double watch_mean(const struct watch *watch, const char *key);
size_t watch_rows_in(const struct watch *watch, enum row_state state);
size_t watch_events(const struct watch *watch, const char *text);
