/* What the CPU and the recorded command did around a slow frame. Their loads are read a few times a second, and each
 * reading describes the time before it, so a frame shows in the readings that follow it. */
#pragma once
#include "metric/row.h"

/* Two spans of the CPU's readings. */
#define LOAD_REACH_NS INT64_C(1100000000)

enum load { LOAD_THREAD, LOAD_MACHINE, LOAD_COMMAND, LOAD_COUNT };

/* Readings in percent. Zeroed at first. */
struct load_range {
	double count, sum, squares, least, most;
};

struct loads {
	struct load_range of[LOAD_COUNT];
};

/* NAN where the row has no reading. The machine's load may be the HUD's figure. */
void loads_read(const struct row *row, double pct[LOAD_COUNT]);
void loads_add(struct loads *loads, const double pct[LOAD_COUNT]);
/* NAN without a reading. */
double load_mean(const struct load_range *range);

/* `near` has the readings from the start of a frame of `ms` until LOAD_REACH_NS after it, `run` those of all frames.
 * Each is false if the readings cannot tell. */
bool load_shows_work(const struct load_range *near, const struct load_range *run, double ms);
bool load_shows_wait(const struct load_range *near, const struct load_range *run, double ms);
bool load_is_saturated(const struct load_range *near);
/* Whether the command's own use of the GPU is far too low for it to have kept the GPU `busy_pct` busy. */
bool load_is_too_low(const struct load_range *near, double busy_pct, double ms);
