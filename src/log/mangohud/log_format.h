/* MangoHud's CSV as a log by itself: each of its rows is a row, with MangoHud's sensors as wavetop's metrics. */
#pragma once
#include "log/read/part.h"

extern const struct log_format mangohud_format;

/* The rest is for parts of that format. */

/* Sets the interval, and what depends on it. `last_ns` is the end of the row before, or TIME_MISSING. */
void mangohud_place_row(const struct part *part, struct row *row, int64_t last_ns);
/* Adds what the file says of the card and of its frames. */
void mangohud_describe_run(const struct part *part, struct run_info *info);
