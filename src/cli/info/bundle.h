/* `wavetop info --bundle DIR`: what a bug report needs, as a tree that --sysroot opens. */
#pragma once
#include "cli/machine.h"

/* `dir` must be new or empty. */
int bundle_save(const char *dir, const struct gpu_list *gpus, const struct monitor_config *config, struct error *err);
