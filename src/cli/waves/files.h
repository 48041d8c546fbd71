/* Captures in files. */
#pragma once
#include "cli/format.h"
#include "decode/waves/capture.h"

/* A capture or umr's text; "-" is standard input. `chip` may be NULL. Messages name the file. */
int waves_load(const char *path, const struct asic_chip *chip, struct wave_capture *out, struct error *err);
int waves_save(const char *path, bool replace, const struct wave_capture *capture, struct error *err);
/* What `wavetop decode` does with either kind. Returns the exit status. */
int waves_decode(const struct format_input *input);
