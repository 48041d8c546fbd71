/* The charts of a run. */
#pragma once
#include <stdio.h>

#include "analysis/report/tracks.h"
#include "output/html/page.h"

/* How to chart a metric of these rows. */
enum chart_style tracks_style(const struct totals *totals, const struct metric *metric);
/* Writes the charts of tracks_open_charts() into a page. */
void tracks_draw(const struct tracks *tracks, const struct totals *totals, FILE *page);
