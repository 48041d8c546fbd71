/* One file of a GALLIUM_HUD dump: a number a line, with no header and no times. */
#pragma once
#include "log/frames/frames.h"

struct hud_file {
	double *value; /* NAN where Mesa had no figure. */
	size_t count, capacity;
	bool rounded; /* To four significant digits, as newer Mesa does. */
	bool torn; /* An unfinished last line was left out. */
};

/* Free out->value whether it fails or not. An empty file is not a failure. */
int hud_file_read(const char *path, struct hud_file *out, struct error *err);
