#include "host/saved_devices.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define SLOT_GLOB "[0-9a-f]*:[0-9a-f][0-9a-f]:[0-9a-f][0-9a-f].[0-7]"
#define ID_GLOB "[[:xdigit:]][[:xdigit:]][[:xdigit:]][[:xdigit:]]"
/* Bounds the search in a tree with symlink loops. */
#define DIRS_MAX 20000

struct search {
	struct host *host;
	const char *dir; /* Being listed. */
	int dirs;
	struct saved_device *found;
	size_t count, capacity;
};

/* The value of KEY= in the device's uevent file; "" if there is none. */
static char *read_uevent(struct host *host, const char *dir, const char *key, char *out, size_t size)
{
	char uevent[512] = "";

	host_read_text(host, dir, "uevent", uevent, sizeof(uevent));

	const char *value = text_after(strstr(uevent, key) ?: "", key) ?: "";

	return text_format(out, size, "%.*s", (int)strcspn(value, "\r\n"), value);
}

/* LACT's snapshots have the device's id only in uevent. */
static bool read_pci_id(struct host *host, const char *dir, uint64_t *vendor, uint64_t *device)
{
	char id[16], *end;

	if (!host_read_unsigned(host, dir, "vendor", vendor) && !host_read_unsigned(host, dir, "device", device))
		return true;
	if (fnmatch(ID_GLOB ":" ID_GLOB, read_uevent(host, dir, "PCI_ID=", id, sizeof(id)), 0))
		return false;
	*vendor = strtoul(id, &end, 16);
	*device = strtoul(end + 1, NULL, 16);
	return true;
}

static void add_device(struct search *search, const char *dir, const char *slot)
{
	uint64_t vendor, device;

	for (size_t i = 0; i < search->count; i++)
		if (!strcmp(search->found[i].device.slot, slot))
			return;
	if (strlen(slot) >= PCI_SLOT_MAX || !read_pci_id(search->host, dir, &vendor, &device))
		return;

	struct saved_device *saved = ARRAY_APPEND(search->found, search->count, search->capacity);

	*saved = (struct saved_device){ .device = { .vendor_id = (uint16_t)vendor, .device_id = (uint16_t)device } };
	text_clean(saved->device.slot, sizeof(saved->device.slot), slot);
	text_copy(saved->dir, sizeof(saved->dir), dir);
}

static void search_in(struct search *search, const char *dir, host_visit *visit)
{
	const char *outer = search->dir;

	search->dir = dir;
	HOST_CALL(search->host, list, dir, visit, search);
	search->dir = outer;
}

/* A root bus such as pci0000:00, a bridge or a card. */
static bool visit_pci(void *context, const char *name)
{
	struct search *search = context;
	char dir[HOST_PATH_MAX];
	bool is_slot = !fnmatch(SLOT_GLOB, name, 0);

	if ((!is_slot && fnmatch("pci*:*", name, 0)) || strlen(search->dir) + strlen(name) + 1 >= sizeof(dir))
		return true;
	text_format(dir, sizeof(dir), "%s/%s", search->dir, name);
	if (is_slot && host_exists(search->host, dir, "drm"))
		add_device(search, dir, name);
	search_in(search, dir, visit_pci);
	return ++search->dirs < DIRS_MAX;
}

static bool visit_card(void *context, const char *name)
{
	struct search *search = context;
	char dir[HOST_PATH_MAX], slot[PCI_SLOT_MAX];

	text_format(dir, sizeof(dir), "%s/%s/device", search->dir, name);
	read_uevent(search->host, dir, "PCI_SLOT_NAME=", slot, sizeof(slot));
	if (!fnmatch(SLOT_GLOB, slot, 0))
		add_device(search, dir, slot);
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
