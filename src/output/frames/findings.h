/* What `correlate` found, for people and for programs. */
#pragma once
#include "analysis/frames/study.h"
#include "output/frames/picture.h"

struct findings {
	const struct run_info *log;
	const char *gpu;
	size_t dropped_before; /* Frames from before the log, which still count in the numbers of the others. */
	const struct study *study;
};

/* As a page if there is a picture, else as text. */
void findings_print(FILE *stream, const struct findings *findings, const struct picture *picture);
void findings_print_json(FILE *stream, const struct findings *findings);
