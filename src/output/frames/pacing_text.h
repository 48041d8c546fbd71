/* A run's frames in one line. */
#pragma once
#include "analysis/frames/pacing.h"

#define PACING_TEXT_MAX 256

/* "600 frames in 10 s: 60.0 fps, 1% low 41.2 fps, p99 21.3 ms, 2 hitches", without what is unknown. Returns `text`. */
char *pacing_text(char text[PACING_TEXT_MAX], const struct pacing *pacing);
