/* Captures in files. */
#pragma once
#include "decode/saved_file.h"
#include "decode/waves/capture.h"

/* A capture or umr's text; "-" is standard input. `chip` may be NULL. Messages name the file. */
int waves_load(const char *path, const struct asic_chip *chip, struct wave_capture *out, struct error *err);
int waves_save(const char *path, bool replace, const struct wave_capture *capture, struct error *err);
/* waves_load() for a file that has been read already. */
int waves_read(const struct saved_file *input, struct wave_capture *out, struct error *err);
