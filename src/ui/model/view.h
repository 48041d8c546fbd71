/* All that the panels show of one card, built from its rows, whether they are live or from a log. */
#pragma once
#include "analysis/advice.h"
#include "metric/partitions.h"
#include "ui/model/history.h"

#define TRENDS 3

struct view {
	const struct card *card;
	const struct columns *columns;
	bool shares_columns; /* With other cards, so it may lack many of them. */
	bool replayed;

	/* The latest row. If rows are shorter than a sensor's period, it keeps that sensor's last reading. */
	struct row *now;
	int64_t *known_ns; /* By column: the end of the last row that had a value; NEVER_KNOWN if none has. */
	struct rest *rest;
	char partition_label[PARTITIONS_MAX][24]; /* With its render node; empty while that is unknown. */
	struct history history;
	struct history trend[TRENDS]; /* The same rows in ever longer steps, for graphs that reach further back. */
	struct steady_advice advice;
	int64_t slow_frame_ns; /* If a replay has stopped on one, until the next row. */
	double *baseline; /* By column; NULL if there is none. */
};

#define NEVER_KNOWN INT64_MIN

/* Borrows both. */
struct view *view_new(const struct card *card, const struct columns *columns);
void view_free(struct view *view);
void view_add_row(struct view *view, const struct row *row);
/* Forgets the rows, as before a seek. The baseline stays. */
void view_forget(struct view *view);

/* The finest history that reaches `window_ns` back, or to the first row. */
const struct history *view_history_for(const struct view *view, int64_t window_ns);

/* The value to display: inverted for a bit that is set when idle. NAN stays NAN. */
double view_shown(const struct metric *metric, double value);
/* The same for the latest row. `column` may be -1. */
double view_value(const struct view *view, int column);
/* What a bar of this column is out of, such as the power cap; NAN if there is nothing. */
double view_limit(const struct view *view, int column);
/* The column that holds it; -1 if there is none. */
int view_limit_column(const struct view *view, int column);
/* The metric's label, as it is true for this card. */
const char *view_label(const struct view *view, const struct metric *metric);
/* Why there is no figure: "asleep", or the cause. */
const char *view_why_absent(const struct view *view, const struct metric *metric);
/* It holds steady, and quotes the latest figures. Its verdict is empty before the first row. */
struct advice view_advice(const struct view *view);
