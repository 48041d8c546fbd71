/* A directory that Mesa filled as its GALLIUM_HUD_DUMP_DIR. */
#pragma once
#include "log/frames/frames.h"

/* Both need frames_clear() whether they fail or not. -ENODATA means that no frame was drawn. */

/* A dump that was made without wavetop. `path` may also be its file of frame times, under any name. `period_ns` is
 * below 0 if GALLIUM_HUD_PERIOD is unknown. */
int hud_dump_read(const char *path, int64_t period_ns, struct frames *out, struct error *err);
/* The dump of one context of a collection. Its frames are not aligned yet. */
int hud_dump_read_collected(const char *collection, const char *part, const struct anchors *anchors, struct frames *out,
			    struct error *err);
