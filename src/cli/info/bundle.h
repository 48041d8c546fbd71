/* `wavetop info --bundle DIR`: what a bug report needs, as a tree that --sysroot opens. */
#pragma once
#include "cli/machine.h"

/* `folder` must be new or empty. */
int bundle_save(const char *folder, const struct gpu_list *gpus, const struct monitor_config *config,
		struct error *err);
