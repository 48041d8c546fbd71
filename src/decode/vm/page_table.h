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
	bool multimedia; /* The MMHUB, which serves the video engines, and on gfx9 the DMA engines too. */
	unsigned copy; /* The XCC, or which MMHUB. */
};

/* One VMID's registers at one moment. */
struct vm_context {
	int gfx_major;
	bool wide; /* As asic_has_wide_addresses(). */
	unsigned vmid;
	unsigned depth, block_size; /* The fields of its CNTL register. */
	uint64_t root; /* In the form of a directory entry. */
	struct vm_range mapped;
	struct vm_range vram; /* Where the memory controller has VRAM. */
	struct vm_range agp; /* VMID 0's window on system memory. */
	/* What entries add to an offset into VRAM: an APU's carve-out, or an XGMI node's share. */
	uint64_t vram_offset;
	uint64_t xgmi_share; /* The size of that share; 0 without XGMI. */
	uint64_t dummy_page; /* Its bus address; 0 if unknown. */
};

typedef int vm_register_reader(void *context, const struct asic_register *reg, uint32_t *value, struct error *err);
typedef int vm_physical_reader(void *context, struct vm_place place, void *buffer, size_t size, struct error *err);

/* On an MI300, `asic` must have the hub's block at that copy. */
int vm_context_read(const struct asic *asic, struct vm_hub hub, unsigned vmid, vm_register_reader *read, void *context,
		    struct vm_context *out, struct error *err);

#define VM_LEVELS_MAX 6

/* One entry that a walk read. */
struct vm_level {
	const char *name; /* "PDE2" to "PDE0", and "PTE". */
	struct vm_place table;
	uint64_t index, entry;
	uint64_t span; /* How many bytes of the address space it covers. */
};

enum vm_outcome {
	VM_UNKNOWN, /* The tables could not be read, or make no sense. */
	VM_MAPPED,
	VM_OUT_OF_RANGE,
	VM_INVALID, /* The last entry lacks the valid bit. */
	VM_SPARSE, /* PRT: a sparse resource's page without memory. */
	VM_FAULTED, /* The driver marked the entry after a fault. */
	VM_DUMMY, /* The driver pointed the entry at its dummy page after a fault. */
	VM_FOREIGN, /* Mapped outside this card's memory, as another XGMI node's is. */
};

enum vm_access { VM_READ = 1, VM_WRITE = 2, VM_EXECUTE = 4, VM_ENCRYPTED = 8 };

struct vm_path {
	uint64_t address; /* Without its sign extension. */
	enum vm_outcome outcome;
	struct vm_level level[VM_LEVELS_MAX]; /* From the root down. None in VMID 0's windows. */
	size_t level_count;
	/* If it is mapped: */
	struct vm_place place;
	unsigned access; /* A set of enum vm_access. */
};

/* Always fills `path`, as far as the walk came. -EFAULT if the address is not mapped, -ELOOP if the tables lead back to
 * themselves. */
int vm_walk(const struct vm_context *vm, uint64_t address, vm_physical_reader *read, void *context,
	    struct vm_path *path, struct error *err);
/* The same, for the place alone. */
int vm_translate(const struct vm_context *vm, uint64_t address, vm_physical_reader *read, void *context,
		 struct vm_place *out, struct error *err);

/* For an address that is not mapped: the nearest mapped byte above it, or below. False if a few hundred entries on that
 * side show none. */
bool vm_nearest_mapped(const struct vm_context *vm, const struct vm_path *from, bool above, vm_physical_reader *read,
		       void *context, uint64_t *address);

/* All that is known of why an address is, or is not, mapped. */
struct vm_report {
	struct vm_context vm;
	struct vm_path path;
	struct {
		bool found;
		uint64_t address;
	} nearest[2]; /* Below and above, by vm_nearest_mapped(). */
};
