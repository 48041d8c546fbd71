/* One average period of the work, from its first command to the idle time before the next. */
#pragma once
#include "ui/canvas.h"
#include "ui/model/view.h"

/* The rule, the strip and its labels. With one row less, the labels are left out. */
#define FRAME_STRIP_HEIGHT 3

/* Whether the work has a cadence now, or had one a moment ago, so that a layout does not jump. */
bool frame_strip_is_wanted(const struct view *view);
void frame_strip_draw(struct canvas *canvas, const struct view *view);
