#pragma once
#include "base/host.h"

/* list_devices for a saved tree, where libdrm and libpciaccess cannot be pointed: from the files in sysfs alone. */
int saved_list_devices(struct host *host, struct host_device *devices, int capacity);
