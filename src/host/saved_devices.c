#include "host/saved_devices.h"

#include <string.h>

#include "base/text.h"

#define PCI_DEVICES "/sys/bus/pci/devices"

struct search {
	struct host *host;
	struct host_device *devices;
	int count, capacity;
};

static bool add_device(void *context, const char *slot)
{
	struct search *search = context;
	char folder[HOST_PATH_MAX];
	uint64_t vendor, device;

	text_format(folder, sizeof(folder), PCI_DEVICES "/%s", slot);
	if (strlen(slot) < PCI_SLOT_MAX && host_exists(search->host, folder, "drm") &&
	    host_read_unsigned(search->host, folder, "vendor", &vendor) == 0 &&
	    host_read_unsigned(search->host, folder, "device", &device) == 0) {
		struct host_device *found = &search->devices[search->count++];

		*found = (struct host_device){ .vendor_id = (uint16_t)vendor, .device_id = (uint16_t)device };
		text_clean(found->slot, sizeof(found->slot), slot);
	}
	return search->count < search->capacity;
}

int saved_list_devices(struct host *host, struct host_device *devices, int capacity)
{
	struct search search = { host, devices, 0, capacity };
	int ret = HOST_CALL(host, list, PCI_DEVICES, add_device, &search);

	return ret < 0 ? ret : search.count;
}
