/* Frames as metrics: frame.rate_fps, frame.time_ms, frame.efficiency_per_j, hud.NAME. Average them with weight.h. */
#pragma once
#include "log/frames/frames.h"

/* Wraps `source` if frames were collected beside its log, and otherwise returns it. Frames that cannot be used give a
 * warning, since the log is still good. */
struct row_source *frames_wrap_source(struct row_source *source);

struct frame_columns {
	const struct frames *frames; /* Borrowed, and aligned. */
	struct columns *columns; /* Those of the log, in their places, and then the new ones. */
	int series_column[FRAME_SERIES_MAX];
	bool per_frame[FRAME_SERIES_MAX];
};

void frame_columns_init(struct frame_columns *added, const struct columns *of_log, const struct frames *frames);
void frame_columns_clear(struct frame_columns *added);
/* Sets the new columns of a row from the frames in its interval. `first` is the first that ends after its start. */
void frame_columns_fill(const struct frame_columns *added, size_t first, struct row *row);

/* The frames beside a source's log, checked against its first row; the source is left at its start. -ENOENT if there is
 * no collection. Needs frames_clear() whether it fails or not. `dir` is NULL, or another collection to use. */
int frames_of_source(struct row_source *source, const char *dir, struct frames *frames, struct error *err);
