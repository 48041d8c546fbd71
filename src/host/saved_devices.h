/* The cards in a saved tree, where libdrm and libpciaccess cannot be pointed: from the files in sysfs alone. */
#pragma once
#include "base/host.h"

#define PCI_DEVICES "/sys/bus/pci/devices"

struct saved_device {
	struct host_device device;
	char folder[HOST_PATH_MAX]; /* A copy that has lost its links has the card somewhere other than PCI_DEVICES. */
};

/* Returns how many there are, in an array to be freed. */
size_t saved_devices_find(struct host *host, struct saved_device **found);
