/* The charts of a run. */
#pragma once
#include <stdio.h>

#include "analysis/report/tracks.h"

/* Writes the charts of tracks_open_charts() into a page. */
void tracks_draw(const struct tracks *tracks, const struct totals *totals, FILE *page);
