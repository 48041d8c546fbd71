#include "host/pci.h"

#include <errno.h>
#include <pciaccess.h>
#include <string.h>
#include <xf86drm.h>

#include "base/lock.h"
#include "base/text.h"

#define DRM_DEVICES_MAX 256
#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_ACCELERATOR 0x12

/* libpciaccess keeps one global list of devices, with no lock of its own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool initialised;

static struct pci_device_iterator *iterate_bus(void)
{
	initialised = initialised || pci_system_init() == 0;
	return initialised ? pci_slot_match_iterator_create(NULL) : NULL;
}

static char *format_slot(char slot[PCI_SLOT_MAX], unsigned domain, unsigned bus, unsigned device, unsigned function)
{
	return text_format(slot, PCI_SLOT_MAX, "%04x:%02x:%02x.%x", domain, bus, device, function);
}

static char *slot_of(char slot[PCI_SLOT_MAX], const struct pci_device *device)
{
	return format_slot(slot, device->domain, device->bus, device->dev, device->func);
}

static int list_drm_devices(struct host_device *devices, int capacity)
{
	drmDevicePtr found[DRM_DEVICES_MAX];
	/* Without DRM_DEVICE_GET_PCI_REVISION, which may read the config space and so wake the card. */
	int total = drmGetDevices2(0, found, DRM_DEVICES_MAX), count = 0;

	for (int i = 0; i < total && count < capacity; i++) {
		if (found[i]->bustype != DRM_BUS_PCI)
			continue;

		const drmPciBusInfo *bus = found[i]->businfo.pci;
		struct host_device *device = &devices[count++];

		*device = (struct host_device){ .vendor_id = found[i]->deviceinfo.pci->vendor_id,
						.device_id = found[i]->deviceinfo.pci->device_id };
		format_slot(device->slot, bus->domain, bus->bus, bus->dev, bus->func);
		if (found[i]->available_nodes & 1 << DRM_NODE_PRIMARY)
			text_copy(device->card_node, sizeof(device->card_node), found[i]->nodes[DRM_NODE_PRIMARY]);
		if (found[i]->available_nodes & 1 << DRM_NODE_RENDER)
			text_copy(device->render_node, sizeof(device->render_node), found[i]->nodes[DRM_NODE_RENDER]);
	}
	if (total > 0)
		drmFreeDevices(found, total);
	return count;
}

/* libpciaccess adds the cards that have no node here: no driver, or a container. Nothing is probed, as that wakes. */
int pci_list_devices(struct host *host, struct host_device *devices, int capacity)
{
	int count = list_drm_devices(devices, capacity);
	char slot[PCI_SLOT_MAX];

	(void)host;
	SCOPED_LOCK(&lock);

	struct pci_device_iterator *bus = iterate_bus();

	for (struct pci_device *found; bus && (found = pci_device_next(bus));) {
		unsigned class = found->device_class >> 16;
		int i = 0;

		if (class != PCI_CLASS_DISPLAY && class != PCI_CLASS_ACCELERATOR)
			continue;
		slot_of(slot, found);
		while (i < count && strcmp(devices[i].slot, slot))
			i++;
		if (i == capacity)
			continue;
		if (i == count) {
			devices[count++] =
				(struct host_device){ .vendor_id = found->vendor_id, .device_id = found->device_id };
			text_copy(devices[i].slot, sizeof(slot), slot);
		}
		text_clean(devices[i].pci_name, sizeof(devices[i].pci_name), pci_device_get_device_name(found) ?: "");
	}
	pci_iterator_destroy(bus);
	return count;
}

static int map_region(struct pci_device *device, int index, struct host_bar *bar)
{
	int cause = pci_device_probe(device);
	const struct pci_mem_region *region = &device->regions[index];
	void *memory;

	if (!cause && !region->size)
		cause = ENXIO;
	if (!cause)
		cause = pci_device_map_range(device, region->base_addr, region->size, 0, &memory);
	if (!cause)
		*bar = (struct host_bar){ .words = memory, .size = region->size, .handle = device };
	return -cause;
}

int pci_map_bar(struct host *host, const char *slot, int index, struct host_bar *bar)
{
	char name[PCI_SLOT_MAX];
	int ret = -ENODEV;

	(void)host;
	SCOPED_LOCK(&lock);

	struct pci_device_iterator *bus = iterate_bus();

	for (struct pci_device *device; bus && (device = pci_device_next(bus));)
		if (!strcmp(slot_of(name, device), slot))
			ret = map_region(device, index, bar);
	pci_iterator_destroy(bus);
	return ret;
}

void pci_unmap_bar(struct host *host, struct host_bar *bar)
{
	(void)host;
	pthread_mutex_lock(&lock);
	pci_device_unmap_range(bar->handle, (void *)bar->words, bar->size);
	pthread_mutex_unlock(&lock);
	*bar = (struct host_bar){ 0 };
}

void pci_release(void)
{
	SCOPED_LOCK(&lock);
	if (initialised)
		pci_system_cleanup();
	initialised = false;
}
