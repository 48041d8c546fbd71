/* The charts of a comparison's page. */
#pragma once
#include <stdio.h>

#include "analysis/compare/result.h"

/* A dot for each run if a side has several, the frame-time distribution, and up to `limit` metrics over time. Those of
 * a suite's pair have no headings. */
void compare_charts_draw(FILE *page, const struct pair *pair, const struct comparison *comparison, size_t limit);
