/* The results of `correlate`, as text, HTML or JSON. */
#pragma once
#include "analysis/frames/frame_analysis.h"
#include "output/frames/frame_charts.h"

struct findings {
	const struct run_info *log;
	const char *gpu;
	size_t dropped_before; /* Frames before the log's start; frame numbers still count them. */
	const struct frame_analysis *analysis;
	bool lists_all; /* Else a page lists no more slow frames than there are hitches, if there are any. */
};

/* As HTML if there are charts, else as text. */
void findings_print(FILE *stream, const struct findings *findings, const struct frame_charts *charts);
void findings_print_json(FILE *stream, const struct findings *findings);
