/* Local time, by TZ, and how a run's own time maps to it. The two part at a suspend, a reboot or a change of date. */
#pragma once
#include <stddef.h>

#include "analysis/figure.h"

#define WALL_ANCHORS_MAX 256

/* A zeroed one knows no time, as for a log without dates. */
struct wall_clock {
	struct wall_anchor {
		int64_t at_ns; /* From the start of the run. It holds until the next one. */
		int64_t unix_ns;
		int64_t zone_s; /* East of UTC. */
	} anchor[WALL_ANCHORS_MAX];
	size_t count;
	int64_t tolerance_ns, last_unix_ns, end_ns;
};

/* For each row, in order. `unix_ns` is 0 if the row has no date. */
void wall_clock_add(struct wall_clock *clock, int64_t at_ns, int64_t unix_ns);
/* 0 if unknown. */
int64_t wall_clock_unix_ns(const struct wall_clock *clock, int64_t at_ns);
/* "05:52:30", with the date in a run of a day or more, and with the zone if that changes during the run. Without
 * dates, the time from the start. Returns `out`. */
char *wall_clock_text(char out[FIGURE_MAX], const struct wall_clock *clock, int64_t at_ns);

enum local_time_part { LOCAL_DATE = 1 << 0, LOCAL_TIME = 1 << 1, LOCAL_ZONE = 1 << 2 };

/* The chosen parts of "2026-12-31 05:52:30 CET". Returns `out`. */
char *local_time_text(char out[FIGURE_MAX], unsigned parts, int64_t unix_ns);
/* "2026-12-30 22:00:00 to 2026-12-31 06:00:00 CET", without what the two share. Returns `out`. */
char *local_time_range(char *out, size_t size, int64_t from_unix_ns, int64_t to_unix_ns);
