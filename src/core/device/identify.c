#include "core/device/identify.h"

#include <amdgpu_drm.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "config.h"
#include "core/device/blocks.h"
#include "core/device/driver.h"

#define NAMES_FILE_MAX (256 * 1024)
/* drm_amdgpu_info_hw_ip.ip_discovery_version, which older headers call padding. */
#define HW_IP_VERSION_WORD 7

struct discovered_ip {
	uint32_t version, base[ASIC_SEGMENTS];
	size_t base_count;
};

static bool read_discovered_ip(const struct gpu *gpu, enum asic_ip ip, struct discovered_ip *out)
{
	char dir[HOST_PATH_MAX];
	uint64_t major, minor, revision;

	text_format(dir, sizeof(dir), "%s/ip_discovery/die/0/%s/0", gpu->sysfs, asic_ip_name(ip));
	if (host_read_unsigned(gpu->host, dir, "major", &major) ||
	    host_read_unsigned(gpu->host, dir, "minor", &minor) ||
	    host_read_unsigned(gpu->host, dir, "revision", &revision))
		return false;
	*out = (struct discovered_ip){ .version = ASIC_VERSION(major, minor, revision) };
	out->base_count = block_read_bases(gpu, dir, out->base);
	return true;
}

static bool identify_by_discovery(struct gpu *gpu)
{
	struct discovered_ip found;

	if (!read_discovered_ip(gpu, ASIC_IP_GC, &found))
		return false;
	asic_init(&gpu->asic, asic_chip_by_gc_version(found.version));
	gpu->asic.version[ASIC_IP_GC] = found.version;
	for (enum asic_ip ip = 0; gpu->asic.chip && ip < ASIC_IP_COUNT; ip++)
		if (read_discovered_ip(gpu, ip, &found) && found.base_count)
			asic_set_ip(&gpu->asic, ip, found.version, found.base, found.base_count);
	return true;
}

static void identify_by_ioctl(struct gpu *gpu, int node, const struct drm_amdgpu_info_device *device)
{
	struct drm_amdgpu_info request = { .query = AMDGPU_INFO_HW_IP_INFO, .query_hw_ip.type = AMDGPU_HW_IP_COMPUTE };
	uint32_t ip[HW_IP_VERSION_WORD + 1];

	if (driver_query(gpu, node, &request, ip, sizeof(ip)))
		return;

	uint32_t version = ip[HW_IP_VERSION_WORD];

	/* An IP version that the tables lack is an unknown chip, even if its family is known. */
	asic_init(&gpu->asic, version ? asic_chip_by_gc_version(version)
				      : asic_chip_by_family(device->family, device->external_rev));
	if (version)
		gpu->asic.version[ASIC_IP_GC] = version;
}

/* False if the card sleeps, or its node cannot be used. */
static bool ask_driver(struct gpu *gpu, bool for_chip)
{
	struct drm_amdgpu_info request = { .query = AMDGPU_INFO_DEV_INFO };
	struct drm_amdgpu_info_device device;
	int node = driver_open_awake_node(gpu);

	if (node < 0)
		return false;

	bool answered = driver_query(gpu, node, &request, &device, sizeof(device)) == 0;

	if (answered && for_chip)
		identify_by_ioctl(gpu, node, &device);
	gpu->apu = answered && device.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
	HOST_CALL(gpu->host, close, node);
	return answered;
}

/* "Only APUs have vddnb", which is hwmon's in1 (amdgpu_pm.c). */
static bool note_vddnb(void *context, const char *hwmon)
{
	struct gpu *gpu = context;
	char name[HOST_PATH_MAX];

	gpu->apu = host_exists(gpu->host, gpu->sysfs, text_format(name, sizeof(name), "hwmon/%s/in1_label", hwmon));
	return !gpu->apu;
}

/* An MI300A has the graphics IP of an MI300X and no vddnb. But it has no VRAM either (is_app_apu in gmc_v9_0.c): Linux
 * 6.12 gives its size as 0, and 7.3 has no such file. */
static bool is_instinct_apu(const struct gpu *gpu)
{
	uint64_t bytes;

	if (!gpu->asic.chip->compute_only || !host_exists(gpu->host, gpu->sysfs, "mem_info_gtt_total"))
		return false;
	return !host_exists(gpu->host, gpu->sysfs, "mem_info_vram_total") ||
	       (host_read_unsigned(gpu->host, gpu->sysfs, "mem_info_vram_total", &bytes) == 0 && bytes == 0);
}

void identify_chip(struct gpu *gpu)
{
	bool discovered = identify_by_discovery(gpu);
	char dir[HOST_PATH_MAX];

	if (!discovered)
		asic_init(&gpu->asic, asic_chip_by_pci_id(gpu->device_id));
	if (!gpu->asic.chip && gpu->driver == DRIVER_AMDGPU && !ask_driver(gpu, !discovered))
		HOST_CALL(gpu->host, list, text_format(dir, sizeof(dir), "%s/hwmon", gpu->sysfs), note_vddnb, gpu);
	if (gpu->asic.chip)
		gpu->apu = gpu->apu || gpu->asic.chip->apu || is_instinct_apu(gpu);
}

/* Lines are "73BF,\tC1,\tAMD Radeon RX 6800 XT". If the revision is unknown, the device id must have only one name. */
static const char *find_name(char *table, const struct gpu *gpu)
{
	const char *only = NULL;
	char *rest, *end;
	int names = 0;

	for (char *line = strtok_r(table, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		if (strtoul(line, &end, 16) != gpu->device_id || *end != ',')
			continue;

		long revision = strtol(end + 1, &end, 16);

		if (*end != ',')
			continue;

		const char *name = text_trim(end + 1);

		if (revision == gpu->revision)
			return name;
		names += !only || strcmp(only, name);
		only = name;
	}
	return gpu->revision < 0 && names == 1 ? only : NULL;
}

/* libdrm's table, but not amdgpu_get_marketing_name(): that needs the device open, which wakes it. */
static bool name_from_libdrm(struct gpu *gpu)
{
	char *table = memory_resize(NULL, NAMES_FILE_MAX, 1);
	ssize_t size = host_read_file(gpu->host, LIBDRM_NAMES_PATH, table, NAMES_FILE_MAX - 1);

	table[MAX(size, 0)] = '\0';
	text_clean(gpu->name, sizeof(gpu->name), find_name(table, gpu) ?: "");
	free(table);
	return *gpu->name;
}

void identify_name(struct gpu *gpu, const char *pci_name)
{
	if (name_from_libdrm(gpu))
		return;
	if (*pci_name)
		text_format(gpu->name, sizeof(gpu->name), "AMD %s", pci_name);
	else
		text_format(gpu->name, sizeof(gpu->name), "AMD %s [1002:%04x]",
			    gpu->asic.chip ? gpu->asic.chip->name : "GPU", gpu->device_id);
}
