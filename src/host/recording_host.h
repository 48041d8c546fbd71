/* A host that forwards every call, and records the files read under /sys/bus/pci/devices. So a saved tree holds just
 * what wavetop reads: no serial number, and no file list to keep in sync with the sensors. */
#pragma once
#include "base/host.h"

struct recorded_file {
	char *path, *data;
	size_t size;
};

/* `inner` is borrowed. Free the result with HOST_CALL(host, free). */
struct host *recording_host_new(struct host *inner);
/* The last content of each, once no other thread uses the host. */
const struct recorded_file *recording_host_files(const struct host *host, size_t *count);
