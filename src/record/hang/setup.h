/* What the captures of one card share. All is borrowed. */
#pragma once
#include "core/hang/suspects.h"
#include "record/hang/recent_rows.h"

struct hang_setup {
	const char *parent;
	const struct gpu *gpu;
	size_t card; /* Its index, for `suspects`. */
	struct recent_rows *recent_rows;
	struct suspects *suspects;
	bool passive; /* Reads no register until a job has stalled. */
	bool quiet; /* Reports only through the rows' events, as when the screen has the terminal. */
};
