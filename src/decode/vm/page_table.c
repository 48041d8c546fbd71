#include "decode/vm/page_table.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>

#define BIT(n) (UINT64_C(1) << (n))
#define ENTRY_VALID BIT(0)
#define ENTRY_SYSTEM BIT(1)
#define ENTRY_TMZ BIT(3)
#define ENTRY_EXECUTABLE BIT(4)
#define ENTRY_READABLE BIT(5)
#define ENTRY_WRITEABLE BIT(6)
#define PAGE_SHIFT 12
#define DIRECTORY_BITS 9
#define NEAREST_STEPS_MAX 512

/* The entry bits of amdgpu_vm.h. */
static const struct entry_format {
	int from_gfx;
	unsigned depth_max;
	uint64_t table_mask, page_mask;
	uint64_t is_page; /* In a directory. */
	uint64_t further; /* In a page table: the entry names one more table. */
	uint64_t sparse; /* PRT. */
	unsigned fragment_shift; /* Where the last directory says how large its table's pages are; 0 if it does not. */
} wide_format = { 12, 4, BIT(52) - BIT(6), BIT(52) - BIT(12), BIT(63), 0, BIT(56), 58 }, formats[] = {
	{ 12, 3, BIT(48) - BIT(6), BIT(48) - BIT(12), BIT(63), 0, BIT(56), 58 },
	{ 9, 3, BIT(48) - BIT(6), BIT(48) - BIT(12), BIT(54), BIT(56), BIT(51), 59 },
	{ 0, 3, BIT(40) - BIT(12), BIT(40) - BIT(12), 0, 0, 0, 0 },
};

struct walk {
	const struct vm_context *vm;
	const struct entry_format *format;
	vm_physical_reader *read;
	void *context;
	struct vm_path *path;
	struct error *err;

	uint64_t entry; /* The last entry read. */
	uint64_t offset; /* Of the address within what that entry covers. */
};

static int refuse(const struct walk *walk, int code, const char *why)
{
	return error_set(walk->err, code, "%u@0x%" PRIx64 " %s", walk->vm->vmid, walk->path->address, why);
}

static int fault(const struct walk *walk, enum vm_outcome outcome, const char *why)
{
	walk->path->outcome = outcome;
	return refuse(walk, -EFAULT, why);
}

/* What amdgpu_vm_handle_fault() leaves, unless it uses the dummy page: system page 0 without any access. For ROCm it
 * adds bit 51 (AMDGPU_VM_NORETRY_FLAGS_TF), also on gfx12, where that is not PRT. */
static bool is_fault_mark(uint64_t entry)
{
	const uint64_t address_bits = BIT(48) - BIT(PAGE_SHIFT), set = ENTRY_VALID | ENTRY_SYSTEM;

	return (entry & (set | address_bits | ENTRY_READABLE | ENTRY_WRITEABLE)) == set;
}

static int place_of(const struct walk *walk, bool table, struct vm_place *place)
{
	const struct vm_context *vm = walk->vm;
	const struct vm_path *path = walk->path;
	uint64_t address = walk->entry & (table ? walk->format->table_mask : walk->format->page_mask);
	/* Before gfx9 a table, unlike a page, is named by its address in the memory controller. */
	uint64_t vram_start = table && vm->gfx_major < 9 ? vm->vram.start : vm->vram_offset;

	if (walk->entry == UINT64_MAX)
		return refuse(walk, -EIO, "cannot be found: its page tables read all ones");
	if (!(walk->entry & ENTRY_VALID))
		return fault(walk, !table && walk->entry & walk->format->sparse ? VM_SPARSE : VM_INVALID,
			     "is not mapped");
	if (!table && is_fault_mark(walk->entry))
		return fault(walk, VM_FAULTED, "is not mapped");
	if (!table && walk->entry & ENTRY_SYSTEM && vm->dummy_page && address == vm->dummy_page)
		return fault(walk, VM_DUMMY, "is not mapped");
	if (walk->entry & ENTRY_SYSTEM)
		*place = (struct vm_place){ VM_SYSTEM, address };
	else if (address >= vram_start && (!vm->xgmi_share || address - vram_start < vm->xgmi_share))
		*place = (struct vm_place){ VM_VRAM, address - vram_start };
	else
		return fault(walk, VM_FOREIGN, "is mapped outside this card's memory");
	for (size_t i = 0; i < path->level_count; i++)
		if (path->level[i].table.space == place->space && path->level[i].table.address == place->address)
			return refuse(walk, -ELOOP, "cannot be found: its page tables loop");
	return 0;
}

/* Descends into the table that the last entry points to, whose entries each cover 1 << shift bytes. */
static int descend(struct walk *walk, unsigned shift, unsigned directories_below)
{
	static const char *const names[] = { "PTE", "PDE0", "PDE1", "PDE2", "PDE3" };
	struct vm_level level = { names[directories_below], .index = walk->offset >> shift, .span = BIT(shift) };
	int ret = place_of(walk, true, &level.table);

	if (ret)
		return ret;

	struct vm_place place = { level.table.space, level.table.address + level.index * sizeof(level.entry) };

	ret = walk->read(walk->context, place, &level.entry, sizeof(level.entry), walk->err);
	if (ret)
		return ret;
	walk->offset &= level.span - 1;
	walk->entry = level.entry = le64toh(level.entry);
	walk->path->level[walk->path->level_count++] = level;
	return 0;
}

static int find_page_entry(struct walk *walk)
{
	const struct entry_format *format = walk->format;
	unsigned page_shift = PAGE_SHIFT;

	for (unsigned level = walk->vm->depth; level > 0; level--) {
		int ret = descend(walk, PAGE_SHIFT + walk->vm->block_size + DIRECTORY_BITS * level, level);

		if (ret || walk->entry & format->is_page)
			return ret;
	}
	if (walk->vm->depth && format->fragment_shift)
		page_shift += (unsigned)(walk->entry >> format->fragment_shift) & 0x1f;

	int ret = descend(walk, page_shift, 0);

	return !ret && page_shift > PAGE_SHIFT && walk->entry & format->further ? descend(walk, PAGE_SHIFT, 0) : ret;
}

static bool holds(struct vm_range range, uint64_t address)
{
	return address >= range.start && address - range.start < range.size;
}

/* Before gfx8 every page may be executed, and before gfx9 none is encrypted. */
static unsigned access_of(const struct walk *walk)
{
	uint64_t entry = walk->entry;
	int gfx = walk->vm->gfx_major;

	return (entry & ENTRY_READABLE ? VM_READ : 0u) | (entry & ENTRY_WRITEABLE ? VM_WRITE : 0u) |
	       (entry & ENTRY_EXECUTABLE || gfx < 8 ? VM_EXECUTE : 0u) |
	       (entry & ENTRY_TMZ && gfx >= 9 ? VM_ENCRYPTED : 0u);
}

static int arrive(struct vm_path *path, struct vm_place place, unsigned access)
{
	path->outcome = VM_MAPPED;
	path->place = place;
	path->access = access;
	return 0;
}

int vm_walk(const struct vm_context *vm, uint64_t address, vm_physical_reader *read, void *context,
	    struct vm_path *path, struct error *err)
{
	struct walk walk = { vm, vm->wide ? &wide_format : formats, read, context, path, .err = err };
	const unsigned any_access = VM_READ | VM_WRITE | VM_EXECUTE;
	struct vm_place place;

	address = vm_address_in(vm->wide, address);
	*path = (struct vm_path){ .address = address };
	while (!vm->wide && walk.format->from_gfx > vm->gfx_major)
		walk.format++;
	/* The kernel's VMID reaches these two without a table (amdgpu_gmc_vram_location, amdgpu_gmc_agp_addr). */
	if (vm->vmid == 0 && holds(vm->vram, address))
		return arrive(path, (struct vm_place){ VM_VRAM, address - vm->vram.start }, any_access);
	if (vm->vmid == 0 && holds(vm->agp, address))
		return arrive(path, (struct vm_place){ VM_SYSTEM, address - vm->agp.start }, any_access);
	if (vm->depth > walk.format->depth_max || vm->block_size > 15)
		return refuse(&walk, -EINVAL, "cannot be found: its page tables have an impossible shape");
	if (!holds(vm->mapped, address))
		return fault(&walk, VM_OUT_OF_RANGE, "is not mapped: it is outside the VMID's range");
	walk.entry = vm->root;
	walk.offset = address - vm->mapped.start;

	int ret = find_page_entry(&walk) ?: place_of(&walk, false, &place);

	return ret ?: arrive(path, (struct vm_place){ place.space, place.address + walk.offset }, access_of(&walk));
}

int vm_translate(const struct vm_context *vm, uint64_t address, vm_physical_reader *read, void *context,
		 struct vm_place *out, struct error *err)
{
	struct vm_path path;
	int ret = vm_walk(vm, address, read, context, &path, err);

	if (!ret)
		*out = path.place;
	return ret;
}

bool vm_nearest_mapped(const struct vm_context *vm, const struct vm_path *from, bool above, vm_physical_reader *read,
		       void *context, uint64_t *address)
{
	struct vm_path path = *from;

	/* Each step passes all that the last entry covers. */
	for (int steps = 0; steps < NEAREST_STEPS_MAX && path.level_count && path.outcome != VM_UNKNOWN; steps++) {
		uint64_t span = path.level[path.level_count - 1].span;
		uint64_t start = path.address - (path.address - vm->mapped.start) % span;

		*address = above ? start + span : start - 1;
		if (!holds(vm->mapped, *address))
			break;
		if (!vm_walk(vm, *address, read, context, &path, NULL))
			return true;
	}
	return false;
}
