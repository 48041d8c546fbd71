/* Where the overview's panels go. Arithmetic only. */
#pragma once
#include "ui/canvas.h"

enum panel {
	PANEL_BLOCKS,
	PANEL_SENSORS,
	PANEL_BREAKDOWN,
	PANEL_DRIVER,
	PANEL_GRAPHS,
	PANEL_PROCESSES,
	PANEL_FRAME,
	PANEL_COUNT
};

struct layout_request {
	int width, height;
	bool hidden[PANEL_COUNT];
	int gauge_rows; /* Of the longest panel of gauges. */
	int process_rows;
};

/* A panel that is hidden or has no room gets an empty rectangle. The rest do not overlap, and fill the height. Panels
 * that stand side by side have one column between them, for a divider. */
void layout_overview(const struct layout_request *request, struct rect out[PANEL_COUNT]);
/* Cuts `area` into as many graphs as are worth it, at most `wanted`, and returns how many. */
int layout_graphs(struct rect area, int wanted, struct rect *out);
