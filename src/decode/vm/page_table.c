#include "decode/vm/page_table.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>

#define BIT(n) (UINT64_C(1) << (n))
#define ENTRY_VALID BIT(0)
#define ENTRY_SYSTEM BIT(1)
#define PAGE_SHIFT 12
#define DIRECTORY_BITS 9
#define DEPTH_MAX 3
#define LEVELS_MAX (DEPTH_MAX + 2)

/* The entry bits of amdgpu_vm.h. */
static const struct entry_format {
	int from_gfx;
	uint64_t table_mask, page_mask;
	uint64_t is_page; /* In a directory. */
	uint64_t further; /* In a page table: the entry names one more table. */
	uint64_t no_page; /* PRT, which after a fault comes with the valid bit: AMDGPU_VM_NORETRY_FLAGS_TF. */
	unsigned fragment_shift; /* Where the last directory says how large its table's pages are; 0 if it does not. */
} formats[] = {
	{ 12, BIT(48) - BIT(6), BIT(48) - BIT(12), BIT(63), 0, BIT(56), 58 },
	{ 9, BIT(48) - BIT(6), BIT(48) - BIT(12), BIT(54), BIT(56), BIT(51), 59 },
	{ 0, BIT(40) - BIT(12), BIT(40) - BIT(12), 0, 0, 0, 0 },
};

struct walk {
	const struct vm_context *vm;
	const struct entry_format *format;
	uint64_t address;
	vm_physical_reader *read;
	void *context;
	struct error *err;

	uint64_t entry; /* The last entry read. */
	uint64_t offset; /* Of the address within what that entry covers. */
	struct vm_place tables[LEVELS_MAX];
	size_t table_count;
};

static int refuse(const struct walk *walk, int code, const char *why)
{
	return error_set(walk->err, code, "%u@0x%" PRIx64 " %s", walk->vm->vmid, walk->address, why);
}

static int place_of(const struct walk *walk, bool table, struct vm_place *place)
{
	const struct vm_context *vm = walk->vm;
	uint64_t address = walk->entry & (table ? walk->format->table_mask : walk->format->page_mask);
	/* Before gfx9 a table, unlike a page, is named by its address in the memory controller. */
	uint64_t vram_start = table && vm->gfx_major < 9 ? vm->vram.start : vm->vram_offset;

	if (walk->entry == UINT64_MAX)
		return refuse(walk, -EIO, "cannot be found: its page tables read all ones");
	if (!(walk->entry & ENTRY_VALID) || (!table && walk->entry & walk->format->no_page))
		return refuse(walk, -EFAULT, "is not mapped");
	if (walk->entry & ENTRY_SYSTEM)
		*place = (struct vm_place){ VM_SYSTEM, address };
	else if (address >= vram_start)
		*place = (struct vm_place){ VM_VRAM, address - vram_start };
	else
		return refuse(walk, -EFAULT, "is mapped outside this card's memory");
	for (size_t i = 0; i < walk->table_count; i++)
		if (walk->tables[i].space == place->space && walk->tables[i].address == place->address)
			return refuse(walk, -ELOOP, "cannot be found: its page tables loop");
	return 0;
}

/* Descends into the table that the last entry points to, whose entries each cover 1 << shift bytes. */
static int descend(struct walk *walk, unsigned shift)
{
	struct vm_place place;
	int ret = place_of(walk, true, &place);

	if (ret)
		return ret;
	walk->tables[walk->table_count++] = place;
	place.address += (walk->offset >> shift) * sizeof(walk->entry);
	walk->offset &= BIT(shift) - 1;
	ret = walk->read(walk->context, place, &walk->entry, sizeof(walk->entry), walk->err);
	walk->entry = le64toh(walk->entry);
	return ret;
}

static int find_page_entry(struct walk *walk)
{
	const struct entry_format *format = walk->format;
	unsigned page_shift = PAGE_SHIFT;

	for (unsigned level = walk->vm->depth; level > 0; level--) {
		int ret = descend(walk, PAGE_SHIFT + walk->vm->block_size + DIRECTORY_BITS * level);

		if (ret || walk->entry & format->is_page)
			return ret;
	}
	if (walk->vm->depth && format->fragment_shift)
		page_shift += (unsigned)(walk->entry >> format->fragment_shift) & 0x1f;

	int ret = descend(walk, page_shift);

	return !ret && page_shift > PAGE_SHIFT && walk->entry & format->further ? descend(walk, PAGE_SHIFT) : ret;
}

static bool holds(struct vm_range range, uint64_t address)
{
	return address >= range.start && address - range.start < range.size;
}

int vm_translate(const struct vm_context *vm, uint64_t address, vm_physical_reader *read, void *context,
		 struct vm_place *out, struct error *err)
{
	struct walk walk = { .vm = vm, .format = formats, .read = read, .context = context, .err = err };

	walk.address = address = vm_address(address);
	while (walk.format->from_gfx > vm->gfx_major)
		walk.format++;
	/* The kernel's VMID reaches these two without a table (amdgpu_gmc_vram_location, amdgpu_gmc_agp_addr). */
	if (vm->vmid == 0 && holds(vm->vram, address)) {
		*out = (struct vm_place){ VM_VRAM, address - vm->vram.start };
		return 0;
	}
	if (vm->vmid == 0 && holds(vm->agp, address)) {
		*out = (struct vm_place){ VM_SYSTEM, address - vm->agp.start };
		return 0;
	}
	if (vm->depth > DEPTH_MAX || vm->block_size > 15)
		return refuse(&walk, -EINVAL, "cannot be found: its page tables have an impossible shape");
	if (!holds(vm->mapped, address))
		return refuse(&walk, -EFAULT, "is not mapped: it is outside the VMID's range");
	walk.entry = vm->root;
	walk.offset = address - vm->mapped.start;

	int ret = find_page_entry(&walk);

	if (!ret)
		ret = place_of(&walk, false, out);
	if (!ret)
		out->address += walk.offset;
	return ret;
}
