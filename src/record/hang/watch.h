/* The thread that watches one card for hangs. docs/hangs.md gives its rules. */
#pragma once
#include "core/hang/suspects.h"
#include "record/hang/recent_rows.h"

/* All is borrowed, and must outlive the watch. */
struct hang_watch_setup {
	const char *parent;
	const struct gpu *gpu;
	size_t card; /* Its index, for `suspects`. */
	struct recent_rows *recent_rows;
	struct suspects *suspects;
	bool passive; /* Reads no register until a job has stalled. */
};

struct hang_watch;

int hang_watch_start(const struct hang_watch_setup *setup, struct hang_watch **out, struct error *err);
/* Checks once more, closes any open incident, and frees the watch. Adds each kept directory to the array `kept`. */
void hang_watch_finish(struct hang_watch *watch, struct json_object *kept);
