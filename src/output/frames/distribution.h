/* The chart of how frame times are distributed, for any page. */
#pragma once
#include <stdio.h>

#include "analysis/frames/pacing.h"

struct distribution_run {
	const char *label;
	int colour; /* From 0. The runs of one colour are pooled, under the first one's label. */
	const struct pacing *pacing;
};

/* Into a page that has begun. Runs that lack the time of each frame are left out; with none, it writes nothing. */
void distribution_draw(FILE *page, const struct distribution_run *runs, size_t count);
