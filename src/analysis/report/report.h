/* What happened in a run, gathered in one pass and in bounded memory. */
#pragma once
#include "analysis/frames/pacing.h"
#include "analysis/report/events.h"
#include "analysis/report/findings.h"
#include "analysis/report/problems.h"
#include "analysis/report/quantiles.h"
#include "analysis/report/tracks.h"
#include "analysis/who_ran.h"

/* All NAN for a column without values. */
struct statistics {
	double mean, min, max, p1, p50, p99;
	double coverage; /* The share of the time for which it is known, from 0 to 1. */
};

struct card_report {
	const struct card *card;
	struct totals *totals;
	int64_t start_ns, end_ns; /* From the start of the run. */
	int64_t start_time_ns, end_time_ns; /* In Unix time; 0 if the log does not say. */
	struct tracks outline, charts; /* The second has no series unless it was asked for. */
	struct quantiles *quantiles;
	struct judge *judge;

	/* Set after the last row. */
	struct statistics *statistics; /* By column. */
	struct finding_list findings;
	struct throttling throttling[THROTTLE_KINDS];
};

struct report {
	const struct run_info *info;
	const struct columns *columns;
	bool with_charts;
	struct card_report *card[RUN_CARDS_MAX]; /* In the order of their slots. */
	size_t card_count;
	struct card_report *busiest; /* It has the findings that are of the whole run. */
	struct wall_clock clock;
	struct report_events events;
	struct problems problems;
	struct who_ran who_ran;
	struct pacing_meter *meter;
	struct pacing pacing;
};

/* Reads the rest of the source, which must outlive the report. */
int report_read(struct row_source *source, bool with_charts, struct report **out, struct error *err);
void report_free(struct report *report);

/* The sum over the cards whose energy is known; NAN if there is none. `*is_whole` is false if it leaves any out, other
 * than that of sleep. */
double report_energy_j(const struct report *report, bool *is_whole);
/* The shortest form of its slot that -d takes: "03:00.0". */
const char *report_card_label(const struct card *card);
