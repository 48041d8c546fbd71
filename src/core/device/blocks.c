#include "core/device/blocks.h"

#include <stdlib.h>

#include "base/text.h"

#define COPIES_MAX 16

/* As aqua_vanjaram_populate_ip_map(). */
static bool find_copy(const struct gpu *gpu, enum asic_ip ip, unsigned copy, char dir[HOST_PATH_MAX])
{
	uint64_t harvested;

	if (!gpu->asic.chip || (ip == ASIC_IP_GC && !asic_has_xccs(gpu->asic.chip)))
		return false;
	for (unsigned i = 0; i < COPIES_MAX; i++) {
		text_format(dir, HOST_PATH_MAX, "%s/ip_discovery/die/0/%s/%u", gpu->sysfs, asic_ip_name(ip), i);
		if (!host_read_unsigned(gpu->host, dir, "harvest", &harvested) && !harvested && !copy--)
			return true;
	}
	return false;
}

unsigned block_copies(const struct gpu *gpu, enum asic_ip ip)
{
	char dir[HOST_PATH_MAX];
	unsigned count = 1;

	while (find_copy(gpu, ip, count, dir))
		count++;
	return count;
}

size_t block_read_bases(const struct gpu *gpu, const char *dir, uint32_t bases[ASIC_SEGMENTS])
{
	char text[256] = "", *end;
	size_t count = 0;

	host_read_text(gpu->host, dir, "base_addr", text, sizeof(text));
	for (const char *at = text; count < ASIC_SEGMENTS; at = end) {
		uint32_t base = (uint32_t)strtoul(at, &end, 16);

		if (end == at)
			break;
		bases[count++] = base;
	}
	return count;
}

bool block_choose(const struct gpu *gpu, enum asic_ip ip, unsigned copy, struct asic *map)
{
	char dir[HOST_PATH_MAX];
	uint32_t bases[ASIC_SEGMENTS];

	if (!find_copy(gpu, ip, copy, dir))
		return copy == 0;

	size_t count = block_read_bases(gpu, dir, bases);

	asic_set_ip(map, ip, map->version[ip], bases, count);
	return count > 0 || copy == 0;
}
