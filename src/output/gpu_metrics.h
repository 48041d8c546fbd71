/* `wavetop decode` of a copy or a hex dump of sysfs gpu_metrics or xcp_metrics. */
#pragma once
#include <stdio.h>

#include "base/error.h"
#include "decode/saved_file.h"

bool gpu_metrics_file_recognise(const struct saved_file *input);
int gpu_metrics_file_print(FILE *out, const struct saved_file *input, struct error *err);
