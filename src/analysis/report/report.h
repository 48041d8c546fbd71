/* What happened in a run, gathered in one pass and in bounded memory. */
#pragma once
#include "analysis/report/events.h"
#include "analysis/report/findings.h"
#include "analysis/report/quantiles.h"
#include "analysis/report/tracks.h"
#include "log/read/source.h"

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
	struct card_report *card[RUN_CARDS_MAX]; /* The busiest is first. */
	size_t card_count;
	struct report_events events;
};

/* Reads the rest of the source, which must outlive the report. */
int report_read(struct row_source *source, bool with_charts, struct report **out, struct error *err);
void report_free(struct report *report);
