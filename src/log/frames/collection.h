/* LOG.frames, from `log --hud` or `--mangohud`: anchors, and a numbered directory per GL context or MangoHud file. */
#pragma once
#include "log/frames/frames.h"

bool collection_exists(const char *dir);
/* The one beside a run's logs, to be freed; NULL if there is none. */
char *collection_beside(const struct run_info *info);

/* The frames come aligned, on CLOCK_MONOTONIC. Needs frames_clear() whether it fails or not. */
int collection_read(const char *dir, struct frames *out, struct error *err);
/* Fails if the frames are from another boot than this row, since CLOCK_MONOTONIC starts again at each. */
int collection_check_row(const char *dir, const struct frames *frames, const struct row *row, struct error *err);
