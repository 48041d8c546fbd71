/* The layout choices that last from one run to the next. */
#pragma once
#include "base/dict.h"
#include "metric/metric.h"

#define GRAPHS_MAX 9

struct preferences {
	char graph[GRAPHS_MAX][METRIC_KEY_MAX]; /* The metrics that the user chose to graph, the latest first. */
	int window_s; /* The time that graphs show; 0 to let it grow with the history. */
	struct dict hidden; /* The keys of the panels that are switched off. */
	char sort[16]; /* The key of a column of the process table. */
	bool reversed;
	bool changed; /* Since they were loaded. */
};

bool preferences_hidden(const struct preferences *preferences, const char *panel);
void preferences_toggle(struct preferences *preferences, const char *panel);
/* Makes the metric the first graph, or takes it away if it is that already. Returns whether it is graphed now. */
bool preferences_graph(struct preferences *preferences, const char *key);
