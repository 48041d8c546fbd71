/* Ids, versions and register offsets are the kernel's (amdgpu_drv.c, *_common_early_init(), *_ip_offset.h). */
#include "sim/card/chip.h"

#include <string.h>

#include "base/memory.h"
#include "sim/sim.h"

#define VEGA (CHIP_FAN | CHIP_POWERPLAY | CHIP_HOTSPOT)
#define NAVI (VEGA | CHIP_GFXOFF | CHIP_DISCOVERY | CHIP_GPU_METRICS)
#define RENOIR (CHIP_APU | CHIP_POWERPLAY | CHIP_GFXOFF | CHIP_DISCOVERY | CHIP_GPU_METRICS)
#define INSTINCT (CHIP_COMPUTE_ONLY | CHIP_POWERPLAY | CHIP_HOTSPOT | CHIP_GPU_METRICS)

/* clang-format off */
static const struct sim_chip chips[] = {
	{ "tahiti", "AMD Radeon R9 200 / HD 7900 Series", 0x6798, 0x00, 110, 0x05, 6, 0, 0, 0,
	  CHIP_FAN, 2, 2, 8, { 0x340d, 0x360d }, 3072, 925, 1375, 250, 3, 16, 0, 0 },
	{ "tahiti-radeon", "AMD Radeon R9 200 / HD 7900 Series", 0x6798, 0x00, 110, 0x05, 6, 0, 0, 0,
	  CHIP_FAN | CHIP_RADEON, 2, 2, 8, { 0x340d, 0x360d }, 3072, 925, 1375, 250, 3, 16, 0, 0 },
	{ "hawaii", "AMD Radeon R9 390 Series", 0x67b0, 0x80, 120, 0x28, 7, 0, 0, 70001,
	  CHIP_FAN | CHIP_POWERPLAY, 4, 1, 11, { 0x340d, 0x360d }, 8192, 1050, 1500, 275, 3, 16, 0, 0 },
	{ "hawaii-radeon", "AMD Radeon R9 390 Series", 0x67b0, 0x80, 120, 0x28, 7, 0, 0, 0,
	  CHIP_FAN | CHIP_RADEON, 4, 1, 11, { 0x340d, 0x360d }, 8192, 1050, 1500, 275, 3, 16, 0, 0 },
	{ "polaris10", "AMD Radeon RX 580 Series", 0x67df, 0xe7, 130, 0x51, 8, 0, 0, 80003,
	  CHIP_FAN | CHIP_POWERPLAY, 4, 1, 9, { 0x340d, 0x360d }, 8192, 1340, 2000, 145, 3, 16, 0, 0 },
	{ "vega10", "AMD Radeon RX Vega", 0x687f, 0xc1, 141, 0x01, 9, IP_VERSION(9, 0, 1), IP_VERSION(4, 0, 0), 90000,
	  VEGA, 4, 1, 16, { 0x1285, 0x1485 }, 8176, 1630, 945, 220, 3, 16, 0, 0 },
	{ "renoir", "AMD Radeon Graphics", 0x1636, 0xc6, 142, 0x91, 9, IP_VERSION(9, 3, 0), IP_VERSION(4, 1, 2), 90012,
	  RENOIR, 1, 1, 8, { 0x1285, 0 }, 512, 1750, 1600, 25, 4, 16, 0, 5 },
	{ "mi210", "AMD Instinct MI210", 0x740f, 0x02, 141, 0x3d, 9, IP_VERSION(9, 4, 2), IP_VERSION(4, 4, 0), 90010,
	  INSTINCT, 8, 1, 14, { 0x1285, 0x1885 }, 65520, 1700, 1600, 300, 4, 16, 0, 6 },
	{ "mi300x", "AMD Instinct MI300X", 0x74a1, 0x00, 141, 0x47, 9, IP_VERSION(9, 4, 3), IP_VERSION(4, 4, 2), 90402,
	  INSTINCT | CHIP_DISCOVERY | CHIP_XCCS, 4, 1, 10, { 0x1285, 0 }, 196592, 2100, 1300, 750, 5, 16, 0, 0 },
	{ "navi21", "AMD Radeon RX 6900 XT", 0x73bf, 0xc0, 143, 0x29, 10, IP_VERSION(10, 3, 0), IP_VERSION(5, 2, 0),
	  100300, NAVI, 4, 2, 10, { 0x1285, 0x1885 }, 16368, 2250, 1000, 255, 4, 16, 13, 2 },
	{ "navi23", "AMD Radeon RX 6600M", 0x73ff, 0xc3, 143, 0x3c, 10, IP_VERSION(10, 3, 4), IP_VERSION(5, 2, 4),
	  100302, NAVI | CHIP_SUSPENDS, 2, 2, 8, { 0x1285, 0x1885 }, 8176, 2416, 875, 100, 4, 8, 13, 2 },
	{ "vangogh", "AMD Custom GPU 0405", 0x163f, 0xae, 144, 0x01, 10, IP_VERSION(10, 3, 1), IP_VERSION(5, 2, 1), 100303,
	  RENOIR | CHIP_VANGOGH, 1, 1, 10, { 0x1285, 0 }, 1024, 1600, 687, 15, 4, 16, 0, 5 },
	{ "navi31", "AMD Radeon RX 7900 XTX", 0x744c, 0xc8, 145, 0x01, 11, IP_VERSION(11, 0, 0), IP_VERSION(6, 0, 0),
	  110000, NAVI, 6, 2, 8, { 0x1285, 0x1885 }, 24560, 2500, 1249, 339, 4, 16, 16, 1 },
	{ "strix-halo", "AMD Radeon 8060S Graphics", 0x1586, 0xc1, 150, 0xc1, 11, IP_VERSION(11, 5, 1), IP_VERSION(6, 1, 1),
	  110501, RENOIR | CHIP_NPU, 2, 2, 10, { 0x1285, 0 }, 512, 2900, 1000, 120, 4, 16, 0, 0 },
	{ "navi48", "AMD Radeon RX 9070 XT", 0x7550, 0xc0, 152, 0x50, 12, IP_VERSION(12, 0, 1), IP_VERSION(7, 0, 1),
	  120001, NAVI, 4, 2, 8, { 0x1284, 0x1884 }, 16304, 2970, 1258, 304, 5, 16, 14, 1 },
	/* A card from the future, which no database knows. */
	{ "unknown", NULL, 0x7ffe, 0xc0, 200, 0x01, 12, IP_VERSION(19, 0, 0), IP_VERSION(19, 0, 0), 190000,
	  NAVI, 4, 2, 8, { 0x1284, 0x1884 }, 32752, 3200, 1500, 320, 5, 16, 14, 1 },
};
/* clang-format on */

const struct sim_chip *sim_chip_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}

const char *sim_chip_name(size_t index)
{
	return index < ARRAY_SIZE(chips) ? chips[index].name : NULL;
}

uint32_t sim_chip_cu_mask(const struct sim_chip *chip, unsigned se, unsigned sh)
{
	unsigned fused = se + 1 < chip->engines || sh + 1 < chip->arrays ? 0 : chip->gfx < 10 ? 1 : 2;

	return se < chip->engines && sh < chip->arrays ? (1u << (chip->cus - fused)) - 1 : 0;
}
