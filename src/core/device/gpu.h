/* The machine's AMD GPUs. Finding and naming them never wakes one. */
#pragma once
#include "asicdb/asicdb.h"
#include "base/error.h"
#include "base/host.h"
#include "metric/row.h"

#define GPU_MAX 64

enum gpu_driver { DRIVER_AMDGPU, DRIVER_RADEON };

/* Never changes once it is listed, so any thread may read it. */
struct gpu {
	struct host *host;
	int index; /* For -d: in the order of the PCI slots. */
	char slot[PCI_SLOT_MAX];
	char id[GPU_ID_MAX]; /* The slot; after "sim:" if simulated. */
	char name[96];
	char sysfs[64]; /* /sys/bus/pci/devices/SLOT */
	char card_node[32], render_node[32];
	uint16_t device_id;
	int revision; /* -1 if unknown. */
	enum gpu_driver driver;
	struct asic asic; /* Its chip is NULL if unknown. */
	bool apu;
	bool several_xccs; /* Compute dies. The status registers are those of the first alone. */
};

struct gpu_list {
	struct gpu *gpu;
	size_t count;
};

/* Fails if no AMD GPU has a driver. */
int gpu_list_find(struct host *host, struct gpu_list *list, struct error *err);
/* Keeps the cards that -d lists, in their own order. Each item is an index, a PCI slot, a device node of the card or of
 * a partition, or "all". NULL keeps the default card. */
int gpu_list_choose(struct gpu_list *list, const char *choice, struct error *err);
void gpu_list_clear(struct gpu_list *list);

/* GFXOFF came with gfx9. Not every later card uses it. */
static inline bool gpu_may_have_gfxoff(const struct gpu *gpu)
{
	return !gpu->asic.chip || gpu->asic.chip->gfx_major >= 9;
}

enum gpu_presence { GPU_AWAKE, GPU_ASLEEP, GPU_GONE };

/* Neither of these wakes the card. */
enum gpu_presence gpu_presence(const struct gpu *gpu);
/* Whether it is an SR-IOV virtual function, as in a cloud. */
bool gpu_is_virtual_function(const struct gpu *gpu);
