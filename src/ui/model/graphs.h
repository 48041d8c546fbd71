/* Which metrics are graphed together, and over how long. */
#pragma once
#include "ui/model/preferences.h"
#include "ui/model/view.h"

#define GRAPH_SERIES_MAX 3

/* Series on one scale, the most important first. */
struct graph {
	const char *title; /* NULL to take the label of the first series. */
	bool relative; /* Each series is drawn as a percentage of its limit. Else they have one unit. */
	int column[GRAPH_SERIES_MAX], count;
};

/* The user's own choices, then those that suit the card and its work. Returns how many. */
int graphs_choose(const struct view *view, const struct preferences *preferences, struct graph out[GRAPHS_MAX]);

/* The time that graphs show on a screen of `width` columns. Unless the user has chosen, it grows with the history. */
int graphs_window_s(const struct view *view, const struct preferences *preferences, int width);
/* Chooses the next longer window, and after the longest, none. */
void graphs_next_window(struct preferences *preferences);
/* "5 min", "4 h". Returns `out`. */
char *graphs_window_name(char *out, size_t size, int window_s);
