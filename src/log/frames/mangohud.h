/* MangoHud's CSV, of any version. */
#pragma once
#include "log/frames/frames.h"

/* Times count from where `elapsed` is 0. Needs frames_clear() whether it fails or not. -ENODATA if it has no frames. */
int mangohud_read(const char *path, struct frames *out, struct error *err);
/* The one CSV in a directory, summaries apart. Free *path. */
int mangohud_find(const char *dir, char **path, struct error *err);
