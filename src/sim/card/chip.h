/* The cards that can be simulated. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum sim_chip_trait {
	CHIP_APU = 1 << 0,
	CHIP_RADEON = 1 << 1, /* Driven by radeon, not amdgpu. */
	CHIP_GFXOFF = 1 << 2,
	CHIP_SUSPENDS = 1 << 3,
	CHIP_COMPUTE_ONLY = 1 << 4,
	CHIP_DISCOVERY = 1 << 5, /* amdgpu_discovery.c reads its IP versions from the card, and shows them in sysfs. */
	CHIP_FAN = 1 << 6,
	CHIP_HOTSPOT = 1 << 7, /* Has junction and memory temperatures. */
	CHIP_POWERPLAY = 1 << 8, /* Has load, power and voltage sensors. */
	CHIP_GPU_METRICS = 1 << 9,
	CHIP_NPU = 1 << 10, /* Ryzen AI, from Strix Point on. */
	CHIP_VANGOGH = 1 << 12, /* The one APU with a power cap in hwmon. */
	CHIP_XCCS =
		1 << 11, /* SIM_XCCS of them, which can be partitioned. The shader engines below are those of one. */
};

#define SIM_XCCS 8
#define IP_VERSION(major, minor, revision) ((major) << 16 | (minor) << 8 | (revision))

struct sim_chip {
	const char *name, *product;
	uint16_t device_id;
	uint8_t revision, family, external_revision;
	unsigned gfx; /* The generation, 6 to 12. */
	uint32_t gc_version, sdma_version; /* 0 before gfx9. */
	unsigned kfd_target; /* gfx_target_version; 0 where KFD does not drive it. */
	unsigned traits;
	unsigned engines, arrays, cus; /* Arrays in each shader engine, and CUs in each array. */
	uint32_t dma_status[2]; /* SDMAn_STATUS_REG; 0 if the engine is missing. */
	unsigned vram_mib, gfx_mhz, mem_mhz, cap_w, pcie_generation, pcie_lanes;
	unsigned power_throttle_bit, heat_throttle_bit; /* THROTTLER_*_BIT of its firmware. */
};

const struct sim_chip *sim_chip_find(const char *name);

static inline bool sim_chip_has(const struct sim_chip *chip, unsigned traits)
{
	return (chip->traits & traits) == traits;
}

/* The CUs of an array that work. The last one of the chip's last array is fused off; from gfx10, its WGP. */
uint32_t sim_chip_cu_mask(const struct sim_chip *chip, unsigned se, unsigned sh);
