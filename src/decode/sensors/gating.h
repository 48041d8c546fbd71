/* Which clock and power gating features the driver has switched on, from debugfs amdgpu_gca_config. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Space-separated names, or "none". */
struct gating {
	char clock[512], power[256];
};

/* False if the file is too short, or of a version that lacks the flags. */
bool gating_decode(const void *config, size_t size, struct gating *gating);
