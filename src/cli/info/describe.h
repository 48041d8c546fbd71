/* A snapshot as `wavetop info` prints it. */
#pragma once
#include <stdio.h>

#include "core/monitor/snapshot.h"

void describe_as_text(FILE *out, const struct snapshot *snapshot, const struct gpu_list *gpus);
/* Without `processes` it holds nothing personal. */
void describe_as_json(FILE *out, const struct snapshot *snapshot, const struct gpu_list *gpus, bool processes);
