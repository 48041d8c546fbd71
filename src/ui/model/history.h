/* The latest rows of one card, for graphs and baselines. Age 0 is the newest. */
#pragma once
#include "metric/row.h"

#define HISTORY_POINTS 512

struct history_point {
	int64_t mono_ns, interval_ns, samples;
	enum row_state state;
	bool event, marker;
	bool gap; /* Fills time that no row covers. */
};

struct history {
	size_t column_count;
	int count, newest;
	struct history_point point[HISTORY_POINTS];
	float *value;
	double *known_ns; /* By column: for how much of the newest point it was known. */
};

void history_init(struct history *history, size_t column_count);
void history_free(struct history *history);
void history_add(struct history *history, const struct row *row);
/* The same, but the rows that end within one `step_ns` become one point, with their mean. */
void history_merge(struct history *history, const struct row *row, int64_t step_ns);
/* From the start of the oldest point to the end of the newest. */
int64_t history_span_ns(const struct history *history);

const struct history_point *history_point(const struct history *history, int age);
double history_value(const struct history *history, int age, int column);
/* How many of the newest points it takes to cover `span_ns`, stopping at a change of state. */
int history_points_within(const struct history *history, int64_t span_ns);
/* The newest `count` points as one row, combined by each metric's fold. */
void history_fold(const struct history *history, int count, struct row *out);
void history_row(const struct history *history, int age, struct row *out);
