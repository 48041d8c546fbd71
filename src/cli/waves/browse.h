/* The Waves screen alone, on a capture that has been made already. */
#pragma once
#include "cli/waves/print.h"

/* `subject` goes in the top row. Prints its own errors, and returns the exit status. */
int waves_browse(const struct wave_capture *capture, const struct wave_format *format, const char *subject);
