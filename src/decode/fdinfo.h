/* One /proc/PID/fdinfo/N of an amdgpu device node (amdgpu_fdinfo.c, Documentation/gpu/drm-usage-stats.rst). */
#pragma once
#include <stdint.h>

#include "base/host.h"
#include "metric/process.h"

struct fdinfo {
	char slot[PCI_SLOT_MAX];
	uint64_t client; /* Unique on its card. */
	uint32_t pasid; /* 0 if it is not given. */
	bool has_engine_time; /* False on Linux 5.14 to 5.18. */
	uint64_t engine_ns[ENGINE_COUNT];
	unsigned engine_capacity[ENGINE_COUNT]; /* How many engines share that counter: at least 1. */
	double vram_mib, gtt_mib, evicted_mib; /* NAN if not given. */
	double doorbell_mib; /* A user queue needs a doorbell buffer (amdgpu_userq.c). NAN if not given. */
};

/* False if the text is not that of an amdgpu client, or lacks the figures. A line that cannot be read is left out. */
bool fdinfo_parse(const char *text, struct fdinfo *info);
