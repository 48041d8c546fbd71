/* What `correlate` found, for people and for programs. */
#pragma once
#include "analysis/frames/frame_analysis.h"
#include "output/frames/frame_charts.h"

struct findings {
	const struct run_info *log;
	const char *gpu;
	size_t dropped_before; /* Frames from before the log, which still count in the numbers of the others. */
	const struct frame_analysis *frame_analysis;
};

/* As a page if there is a picture, else as text. */
void findings_print(FILE *stream, const struct findings *findings, const struct frame_charts *frame_charts);
void findings_print_json(FILE *stream, const struct findings *findings);
