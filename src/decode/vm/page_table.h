/* From a GPU virtual address to a physical one, as the graphics hub does it (amdgpu_vm_pt.c, gmc_v*.c, gfxhub_*.c). */
#pragma once
#include "asicdb/asicdb.h"
#include "decode/vm/reader.h"

enum vm_space { VM_VRAM, VM_SYSTEM };

/* An offset into VRAM, or a bus address of system memory. */
struct vm_place {
	enum vm_space space;
	uint64_t address;
};

struct vm_range {
	uint64_t start, size;
};

/* Each hub has 16 VMIDs of its own, so an address means nothing without one. A zeroed one is the first graphics hub. */
struct vm_hub {
	bool multimedia; /* gfx9's MMHUB, which serves its DMA engines. Later ones use the graphics hub. */
	unsigned copy; /* The XCC, or which MMHUB. */
};

/* One VMID's registers at one moment. */
struct vm_context {
	int gfx_major;
	unsigned vmid;
	unsigned depth, block_size; /* The fields of its CNTL register. */
	uint64_t root; /* In the form of a directory entry. */
	struct vm_range mapped;
	struct vm_range vram; /* Where the memory controller has VRAM. */
	struct vm_range agp; /* VMID 0's window on system memory. */
	/* What entries add to an offset into VRAM: an APU's carve-out, or an XGMI node's share. */
	uint64_t vram_offset;
};

typedef int vm_register_reader(void *context, const struct asic_register *reg, uint32_t *value, struct error *err);
typedef int vm_physical_reader(void *context, struct vm_place place, void *buffer, size_t size, struct error *err);

/* On an MI300, `asic` must have the hub's block at that copy. */
int vm_context_read(const struct asic *asic, struct vm_hub hub, unsigned vmid, vm_register_reader *read, void *context,
		    struct vm_context *out, struct error *err);

/* Reads at most five entries. -EFAULT if the address is not mapped, -ELOOP if the tables lead back to themselves. */
int vm_translate(const struct vm_context *vm, uint64_t address, vm_physical_reader *read, void *context,
		 struct vm_place *out, struct error *err);
