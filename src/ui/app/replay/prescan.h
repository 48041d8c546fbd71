/* What one pass over a log learns, in bounded memory: its length, places to seek to, its events and its outline. It is
 * made in slices, so that playing starts at once. Times count from the start of the log. */
#pragma once
#include "analysis/frames/pacing.h"
#include "analysis/series.h"
#include "log/read/source.h"
#include "ui/model/event_log.h"

struct bookmark {
	int64_t at_ns; /* Every row before the mark ends by then. */
	struct source_mark mark;
};

struct slow_span {
	int64_t start_ns, end_ns;
};

struct prescan {
	struct row_source *source; /* Owned. */
	bool complete;
	struct error err; /* Its code is not 0 after a read error. */
	int64_t length_ns, rows, shortest_row_ns;
	int64_t interval_start_ns; /* Of the last row; the cards of one interval share it. */

	struct bookmark *bookmark;
	size_t bookmark_count;
	int64_t rows_per_bookmark;

	int64_t *event_ns; /* Rising, with the middle of each hitch. When there are too many, every other one is
			      dropped. */
	size_t event_count, event_capacity;
	struct pacing_meter *meter;
	struct slow_span *hitch; /* Rising. */
	size_t hitch_count, hitch_capacity;
	struct event_log *event_log; /* Borrowed; it gets every event. */
	struct series *outline; /* One track: how busy the GPUs are. */
};

/* Takes the source over. */
void prescan_init(struct prescan *prescan, struct row_source *source, struct event_log *event_log);
void prescan_clear(struct prescan *prescan);
/* Reads up to `rows` more. */
void prescan_step(struct prescan *prescan, int rows);

/* The last place from which at least `rows` rows come before `at_ns`; NULL for the start. */
const struct bookmark *prescan_bookmark_before(const struct prescan *prescan, int64_t at_ns, int64_t rows);
/* The nearest event after `at_ns`, or before it if `direction` is negative; -1 if none is known. */
int64_t prescan_event_near(const struct prescan *prescan, int64_t at_ns, int direction);
/* The hitch whose middle is at that time; NULL if there is none. */
const struct slow_span *prescan_hitch_at(const struct prescan *prescan, int64_t at_ns);
