/* What kind of work a card is doing, so that the overview can show what matters to it. */
#pragma once
#include "ui/model/view.h"

enum workload { WORKLOAD_GRAPHICS, WORKLOAD_COMPUTE, WORKLOAD_VIDEO, WORKLOAD_COUNT };

/* Judged over the last minute or so, to keep the layout still. */
enum workload workload_of(const struct view *view);
