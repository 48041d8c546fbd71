/* A host that passes every call on, and keeps a copy of the files under /sys/bus/pci/devices that were read. So a
 * saved tree holds just what wavetop looks at: no serial number, and no list that must follow the sensors. */
#pragma once
#include "base/host.h"

struct recorded_file {
	char *path, *data;
	size_t size;
};

/* `inner` is borrowed. Free the result with HOST_CALL(host, free). */
struct host *recording_host_new(struct host *inner);
/* The last content of each, once no other thread uses the host. */
const struct recorded_file *recording_host_files(const struct host *recording_host, size_t *count);
