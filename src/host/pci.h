/* The Linux host's view of the PCI bus, through libdrm and libpciaccess. The calls are those of struct host_ops. */
#pragma once
#include "base/host.h"

int pci_list_devices(struct host *host, struct host_device *devices, int capacity);
int pci_map_bar(struct host *host, const char *slot, int index, struct host_bar *bar);
void pci_unmap_bar(struct host *host, struct host_bar *bar);
/* Frees what libpciaccess holds. No BAR may be mapped. */
void pci_release(void);
