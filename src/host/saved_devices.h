/* Finds the cards in a saved tree from its sysfs files, since libdrm and libpciaccess cannot be pointed at it. */
#pragma once
#include "base/host.h"

#define PCI_DEVICES "/sys/bus/pci/devices"

struct saved_device {
	struct host_device device;
	char dir[HOST_PATH_MAX]; /* Not under PCI_DEVICES if the copy lost its symlinks. */
};

/* Returns how many there are, in an array to be freed. */
size_t saved_devices_find(struct host *host, struct saved_device **found);
