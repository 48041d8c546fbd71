#include "core/device/gpu.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/device/driver.h"
#include "core/device/identify.h"
#include "core/device/partitions.h"

#define VENDOR_AMD 0x1002
#define DRM_MAJOR 226
#define DEVICES_MAX (2 * GPU_MAX)
/* AMDGPU_IDS_FLAGS_MODE_*, which older headers lack, and the DRM minor version that added them. */
#define IDS_FLAGS_MODE_MASK 0x300
#define IDS_FLAGS_MODE_VF 0x100
#define DRIVER_MINOR_MODE_FLAGS 62

static void read_driver_name(struct host *host, const char *sysfs, char *name, size_t size)
{
	char path[HOST_PATH_MAX], text[512];

	if (HOST_CALL(host, readlink, text_format(path, sizeof(path), "%s/driver", sysfs), text, sizeof(text)) > 0) {
		text_copy(name, size, strrchr(text, '/') ? strrchr(text, '/') + 1 : text);
		return;
	}
	host_read_text(host, sysfs, "uevent", text, sizeof(text));

	const char *line = text_after(text, "DRIVER=") ?: "";

	text_format(name, size, "%.*s", (int)strcspn(line, " \t\r\n"), line);
}

/* Fails unless the card is bound to amdgpu or radeon. */
static int describe(struct gpu *gpu, struct host *host, const struct host_device *device, struct error *err)
{
	char driver[32];
	uint64_t revision;

	*gpu = (struct gpu){ .host = host, .device_id = device->device_id, .revision = -1 };
	text_copy(gpu->slot, sizeof(gpu->slot), device->slot);
	text_format(gpu->id, sizeof(gpu->id), "%s%s", host->simulated ? "sim:" : "", device->slot);
	text_format(gpu->sysfs, sizeof(gpu->sysfs), "/sys/bus/pci/devices/%s", device->slot);
	text_copy(gpu->card_node, sizeof(gpu->card_node), device->card_node);
	text_copy(gpu->render_node, sizeof(gpu->render_node), device->render_node);
	read_driver_name(host, gpu->sysfs, driver, sizeof(driver));
	if (strcmp(driver, "amdgpu") && strcmp(driver, "radeon"))
		return error_set(
			err, -ENODEV,
			"%s: this AMD GPU has %s%s: load amdgpu for it (`dmesg` says why it did not), or try --demo",
			gpu->id, *driver ? "the driver " : "no driver", driver);
	gpu->driver = strcmp(driver, "radeon") ? DRIVER_AMDGPU : DRIVER_RADEON;
	if (host_read_unsigned(host, gpu->sysfs, "revision", &revision) == 0)
		gpu->revision = (int)(revision & 0xff);
	identify_chip(gpu);
	gpu->several_xccs = partitions_are_possible(gpu);
	identify_name(gpu, device->pci_name);
	return 0;
}

static int by_slot(const void *a, const void *b)
{
	return strcmp(((const struct host_device *)a)->slot, ((const struct host_device *)b)->slot);
}

int gpu_list_find(struct host *host, struct gpu_list *list, struct error *err)
{
	struct host_device *devices = memory_new(DEVICES_MAX, sizeof(*devices));
	int count = HOST_CALL(host, list_devices, devices, DEVICES_MAX);
	size_t capacity = 0;
	struct gpu gpu;

	*list = (struct gpu_list){ 0 };
	if (count < 0)
		error_format(err, -ENODEV, "/sys/bus/pci/devices: cannot list the GPUs: %s: mount sysfs, or try --demo",
			     strerror(-count));
	else
		error_format(
			err, -ENODEV,
			"no AMD GPU found: the PCI bus shows none: check `lspci -d 1002:`, or try a simulated one with --demo");
	qsort(devices, (size_t)MAX(count, 0), sizeof(*devices), by_slot);
	for (int i = 0; i < count && list->count < GPU_MAX; i++) {
		if (devices[i].vendor_id != VENDOR_AMD || describe(&gpu, host, &devices[i], err))
			continue;
		gpu.index = (int)list->count;
		*ARRAY_APPEND(list->gpu, list->count, capacity) = gpu;
	}
	free(devices);
	return list->count ? 0 : -ENODEV;
}

/* By device number, so that links such as /dev/dri/by-path/... work. */
static bool is_same_node(struct host *host, const char *choice, const char *node)
{
	struct host_stat chosen, own;

	if (!*node)
		return false;
	if (!strcmp(choice, node) || !strcmp(choice, basename(node)))
		return true;
	return *choice == '/' && HOST_CALL(host, stat, choice, &chosen) == 0 && S_ISCHR(chosen.mode) &&
	       HOST_CALL(host, stat, node, &own) == 0 && chosen.rdev == own.rdev;
}

static bool is_named(const struct gpu *gpu, const char *choice)
{
	const char *short_slot = text_after(gpu->slot, "0000:"); /* As lspci prints it. */
	uint64_t index;

	if (number_parse_unsigned(choice, &index))
		return index == (uint64_t)gpu->index;
	return !strcasecmp(choice, gpu->slot) || !strcasecmp(choice, gpu->id) ||
	       (short_slot && !strcasecmp(choice, short_slot)) || is_same_node(gpu->host, choice, gpu->card_node) ||
	       is_same_node(gpu->host, choice, gpu->render_node);
}

/* N for a path or name of renderDN; else 0. */
static unsigned render_minor_of(struct host *host, const char *choice)
{
	const char *digits = text_after(text_after(choice, "/dev/dri/") ?: choice, "renderD");
	struct host_stat node;
	uint64_t number;

	if (*choice == '/' && HOST_CALL(host, stat, choice, &node) == 0 && S_ISCHR(node.mode))
		return major(node.rdev) == DRM_MAJOR ? minor(node.rdev) : 0;
	return digits && number_parse_unsigned(digits, &number) && number <= UINT16_MAX ? (unsigned)number : 0;
}

/* The index of the card with a partition on that node, or list->count. */
static size_t find_by_partition(const struct gpu_list *list, unsigned wanted)
{
	size_t candidates = 0, last = 0;
	unsigned minors[PARTITIONS_MAX];

	for (size_t i = 0; wanted && i < list->count; i++) {
		if (!list->gpu[i].several_xccs)
			continue;
		candidates++;
		last = i;
		partitions_find_minors(&list->gpu[i], minors);
		for (size_t n = 0; n < PARTITIONS_MAX; n++)
			if (minors[n] == wanted)
				return i;
	}
	return candidates == 1 && partitions_own_minor(list->gpu[0].host, wanted) ? last : list->count;
}

static int refuse_choice(const struct gpu_list *list, const char *choice, struct error *err)
{
	struct host *host = list->gpu[0].host;
	bool is_spare = partitions_own_minor(host, render_minor_of(host, choice));
	char known[sizeof(err->text)] = "";

	for (size_t i = 0; i < list->count; i++)
		text_append(known, sizeof(known), "%s%d (%s, %s)", i ? ", " : "", list->gpu[i].index, list->gpu[i].slot,
			    list->gpu[i].name);
	return error_set(err, -ENODEV, "%s: %s: give -d one of %s", choice,
			 is_spare ? "no partition uses this node at present" : "no such AMD GPU", known);
}

static size_t find_default(const struct gpu_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!list->gpu[i].apu && gpu_presence(&list->gpu[i]) == GPU_AWAKE)
			return i;
	return 0;
}

/* The card's index, or list->count. */
static size_t find_named(const struct gpu_list *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (is_named(&list->gpu[i], name))
			return i;
	return find_by_partition(list, render_minor_of(list->gpu[0].host, name));
}

int gpu_list_choose(struct gpu_list *list, const char *choice, struct error *err)
{
	bool chosen[GPU_MAX] = { false }, all = false;
	char buffer[HOST_PATH_MAX];
	size_t kept = 0;

	if (!choice)
		chosen[find_default(list)] = true;
	while (choice) {
		const char *name = text_next_item(buffer, sizeof(buffer), &choice);
		size_t index = find_named(list, name);

		if (index < list->count)
			chosen[index] = true;
		else if (!strcmp(name, "all"))
			all = true;
		else
			return refuse_choice(list, name, err);
	}
	for (size_t i = 0; i < list->count; i++)
		if (all || chosen[i])
			list->gpu[kept++] = list->gpu[i];
	list->count = kept;
	return 0;
}

void gpu_list_clear(struct gpu_list *list)
{
	free(list->gpu);
	*list = (struct gpu_list){ 0 };
}

/* 1 or 0; negative if the query fails or the driver is too old. */
static int driver_says_virtual_function(const struct gpu *gpu)
{
	struct drm_amdgpu_info request = { .query = AMDGPU_INFO_DEV_INFO };
	struct drm_amdgpu_info_device device;
	int node = driver_open_awake_node(gpu);

	if (node < 0)
		return node;

	int ret = driver_minor_version(gpu, node) < DRIVER_MINOR_MODE_FLAGS
			  ? -ENOTSUP
			  : driver_query(gpu, node, &request, &device, sizeof(device));

	HOST_CALL(gpu->host, close, node);
	return ret < 0 ? ret : (device.ids_flags & IDS_FLAGS_MODE_MASK) == IDS_FLAGS_MODE_VF;
}

/* A VF lacks pcie_replay_count, as every card does on newer kernels (amdgpu_nbio.c). In one-VF mode it cannot set
 * clocks. In multi-VF mode it has no power files, but nor has any card with amdgpu.dpm=0 (amdgpu_pm.c). */
bool gpu_is_virtual_function(const struct gpu *gpu)
{
	char path[HOST_PATH_MAX], dpm[NUMBER_TEXT_MAX];
	struct host_stat clocks;

	if (gpu->driver != DRIVER_AMDGPU || gpu->host->saved || host_exists(gpu->host, gpu->sysfs, "pcie_replay_count"))
		return false;
	if (HOST_CALL(gpu->host, stat, text_format(path, sizeof(path), "%s/pp_dpm_sclk", gpu->sysfs), &clocks) == 0)
		return !(clocks.mode & S_IWUSR);
	if (host_exists(gpu->host, gpu->sysfs, "hwmon") ||
	    host_exists(gpu->host, gpu->sysfs, "power_dpm_force_performance_level"))
		return false;

	int answer = driver_says_virtual_function(gpu);

	if (answer >= 0)
		return answer;
	return host_read_text(gpu->host, "/sys/module/amdgpu/parameters", "dpm", dpm, sizeof(dpm)) > 0 &&
	       strcmp(dpm, "0");
}
