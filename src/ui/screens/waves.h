/* The Waves screen alone, on a capture that has been made already. */
#pragma once
#include "output/waves/print.h"

/* `subject` goes in the top row. */
int waves_browse(const struct wave_capture *capture, const struct wave_format *format, const char *subject,
		 struct error *err);
