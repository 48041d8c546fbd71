/* The panels. Each draws what it is given on the whole of its canvas, its rule on row 0; no I/O, no clock. */
#pragma once
#include "base/number.h"
#include "ui/list.h"
#include "ui/model/graphs.h"
#include "ui/model/sections.h"

/* gauges.c */

/* A value with the digits that are worth reading, and no unit. Returns `out`. */
char *gauge_figure(char out[NUMBER_TEXT_MAX], const struct metric *metric, double value);
/* What follows a figure: "%" or " MHz". Returns `out`. */
char *gauge_unit(char out[NUMBER_TEXT_MAX], const struct metric *metric);

/* The widths that line a section's gauges up. One of 0 is left out. */
struct gauge_layout {
	int label, bar, figure, error, delta;
	int block_x; /* Where the names of hardware blocks start, within the label. */
	bool limits; /* Whether figures say what they are out of. */
};

struct gauge_layout gauge_layout(const struct view *view, const struct section *section, int width);
/* Rows that the gauge takes: more than one only for words. */
int gauge_height(const struct gauge *gauge, int width);
void gauge_draw(struct canvas *canvas, int y, const struct view *view, const struct gauge *gauge,
		const struct gauge_layout *layout);
/* The lines of a section of metrics, without a rule. `list` is NULL if the panel does not have the focus. */
void gauges_draw(struct canvas *canvas, const struct view *view, const struct section *section, struct list *list);

/* breakdown.c: one stacked bar in the rule and a legend under it, for where there is no room for a gauge a class. */
void breakdown_draw(struct canvas *canvas, const struct view *view);

/* graph.c */
void graph_draw(struct canvas *canvas, const struct view *view, const struct graph *graph, int window_s);
/* One bar, from the bottom row up, filled to `share`. A known value is never blank. */
void graph_draw_bar(struct canvas *canvas, int x, enum style style, double share);

/* advice.c: without a rule. */
void advice_draw(struct canvas *canvas, const struct advice *advice);

/* explanation.c: a metric's figure with its sampling error, its help and its source. Returns the y after it. */
int explanation_draw(struct canvas *canvas, int y, const struct view *view, const struct metric *metric);

/* cards.c: a line for each GPU, and their graphs side by side. */
#define CARDS_HEADER_HEIGHT 2
void cards_draw(struct canvas *canvas, const struct view *const *views, int count, struct list *list, bool focused);
/* Draws nothing unless each card's graph has room; returns whether it had. */
bool cards_draw_graphs(struct canvas *canvas, const struct view *const *views, int count,
		       const struct preferences *preferences);
