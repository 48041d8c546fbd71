#include "host/saved_devices.h"

#include <fnmatch.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define SLOT_GLOB "[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]"
/* Ends the search in a tree whose links form loops. */
#define FOLDERS_MAX 20000

struct search {
	struct host *host;
	const char *folder; /* Being listed. */
	int folders;
	struct saved_device *found;
	size_t count, capacity;
};

static void add_device(struct search *search, const char *folder, const char *slot)
{
	uint64_t vendor, device;

	for (size_t i = 0; i < search->count; i++)
		if (!strcmp(search->found[i].device.slot, slot))
			return;
	if (strlen(slot) >= PCI_SLOT_MAX || !host_exists(search->host, folder, "drm") ||
	    host_read_unsigned(search->host, folder, "vendor", &vendor) ||
	    host_read_unsigned(search->host, folder, "device", &device))
		return;

	struct saved_device *saved = ARRAY_APPEND(search->found, search->count, search->capacity);

	*saved = (struct saved_device){ .device = { .vendor_id = (uint16_t)vendor, .device_id = (uint16_t)device } };
	text_clean(saved->device.slot, sizeof(saved->device.slot), slot);
	text_copy(saved->folder, sizeof(saved->folder), folder);
}

static void search_in(struct search *search, const char *folder, host_visit *visit)
{
	const char *outer = search->folder;

	search->folder = folder;
	HOST_CALL(search->host, list, folder, visit, search);
	search->folder = outer;
}

/* A root bus such as pci0000:00, a bridge or a card. */
static bool visit_pci(void *context, const char *name)
{
	struct search *search = context;
	char folder[HOST_PATH_MAX];
	bool is_slot = !fnmatch(SLOT_GLOB, name, 0);

	if ((!is_slot && fnmatch("pci*:*", name, 0)) || strlen(search->folder) + strlen(name) + 1 >= sizeof(folder))
		return true;
	text_format(folder, sizeof(folder), "%s/%s", search->folder, name);
	if (is_slot)
		add_device(search, folder, name);
	search_in(search, folder, visit_pci);
	return ++search->folders < FOLDERS_MAX;
}

static bool visit_card(void *context, const char *name)
{
	struct search *search = context;
	char folder[HOST_PATH_MAX], uevent[512], slot[PCI_SLOT_MAX];

	text_format(folder, sizeof(folder), "%s/%s/device", search->folder, name);
	host_read_text(search->host, folder, "uevent", uevent, sizeof(uevent));

	const char *value = text_after(strstr(uevent, "PCI_SLOT_NAME=") ?: "", "PCI_SLOT_NAME=") ?: "";

	text_format(slot, sizeof(slot), "%.*s", (int)strcspn(value, "\r\n"), value);
	if (!fnmatch(SLOT_GLOB, slot, 0))
		add_device(search, folder, slot);
	return true;
}

size_t saved_devices_find(struct host *host, struct saved_device **found)
{
	struct search search = { .host = host };

	search_in(&search, PCI_DEVICES, visit_pci);
	search_in(&search, "/sys/devices", visit_pci);
	search_in(&search, "/sys/class/drm", visit_card);
	*found = search.found;
	return search.count;
}
