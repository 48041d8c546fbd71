/* The charts of `correlate --html`: frames over the GPU's timeline. */
#pragma once
#include <stdio.h>

#include "log/frames/frames.h"

struct frame_charts;

/* `log` must outlive the charts. */
struct frame_charts *frame_charts_new(const struct row_source *log);
void frame_charts_free(struct frame_charts *charts);
void frame_charts_add_row(struct frame_charts *charts, const struct row *row);
/* Into a page that has begun. */
void frame_charts_draw(FILE *page, const struct frame_charts *charts, const struct frames *frames);
