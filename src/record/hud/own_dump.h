/* Mesa dumps to one directory only, so the user's own GALLIUM_HUD_DUMP_DIR is filled afterwards. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

/* Copies the series of the context with the most frames, except wavetop's own. */
int own_dump_fill(const char *collection, const char *dir, bool replace, struct error *err);
