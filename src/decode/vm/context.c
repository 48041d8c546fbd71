/* Reading a VMID's registers. */
#include <errno.h>
#include <stdio.h>

#include "base/text.h"
#include "decode/vm/page_table.h"

#define PAGE_SHIFT 12
#define APERTURE_SHIFT 24

/* Keeps the first failure, so that a run of reads needs one check. */
struct source {
	const struct asic *asic;
	const char *prefix; /* Of the hub's register names. */
	vm_register_reader *read;
	void *context;
	struct error *err;
	int status;
	struct asic_register last;
};

static const char *prefix_of(const struct asic_chip *chip, struct vm_hub hub)
{
	if (!hub.multimedia)
		return chip->gfx_major >= 10 ? "GC" : "";
	if (chip->gfx_major >= 10)
		return "MM";
	if (chip->gc_version == ASIC_VERSION(9, 4, 1)) /* MI100 has two in one block (mmhub_v9_4.c). */
		return hub.copy ? "MMHUB_VML2VC1_" : "MMHUB_VML2VC0_";
	return "MMHUB_";
}

static bool find(struct source *from, const char *name)
{
	char prefixed[2 * ASIC_NAME_MAX];

	snprintf(prefixed, sizeof(prefixed), "%s%s", from->prefix, name);
	return asic_find_register(from->asic, prefixed, &from->last);
}

__attribute__((format(printf, 2, 3))) static uint64_t value_of(struct source *from, const char *format, ...)
{
	char name[ASIC_NAME_MAX];
	uint32_t value = 0;

	TEXT_FORMAT_ARGS(name, format);
	if (from->status)
		return 0;
	if (find(from, name))
		from->status = from->read(from->context, &from->last, &value, from->err);
	else
		from->status =
			error_set(from->err, -ENOTSUP, "%s: no register %s is known, so its page tables cannot be read",
				  from->asic->chip->name, name);
	return value;
}

/* Of the register that was read last. */
static unsigned field_of(const struct source *from, const char *name, uint64_t value)
{
	struct asic_field field;

	return !from->status && asic_find_field(&from->last, name, &field) ? asic_field_value(field, (uint32_t)value)
									   : 0;
}

static uint64_t table_register(struct source *from, unsigned vmid, const char *which)
{
	if (from->asic->chip->gfx_major < 9)
		return value_of(from, "VM_CONTEXT%u_PAGE_TABLE_%s_ADDR", vmid, which);

	uint64_t low = value_of(from, "VM_CONTEXT%u_PAGE_TABLE_%s_ADDR_LO32", vmid, which);

	return value_of(from, "VM_CONTEXT%u_PAGE_TABLE_%s_ADDR_HI32", vmid, which) << 32 | low;
}

static struct vm_range range_of(uint64_t first, uint64_t last, unsigned shift)
{
	return (struct vm_range){ first << shift, last < first ? 0 : (last - first + 1) << shift };
}

static void read_old_apertures(struct source *from, struct vm_context *vm)
{
	uint64_t location = value_of(from, "MC_VM_FB_LOCATION");

	vm->vram = range_of(location & 0xffff, location >> 16, APERTURE_SHIFT);
	if (from->asic->chip->apu)
		vm->vram_offset = value_of(from, "MC_VM_FB_OFFSET") << 22;
}

/* The tables of Vega 20 and MI100 lack two registers that the driver reads by gc_9_2_1_offset.h. */
static uint64_t unlisted_value(struct source *from, const char *name, uint32_t past_fb_offset)
{
	uint32_t value = 0;

	if (from->status || !find(from, "MC_VM_FB_OFFSET"))
		return 0;
	text_copy(from->last.name, sizeof(from->last.name), name);
	from->last.offset += past_fb_offset;
	from->status = from->read(from->context, &from->last, &value, from->err);
	return value;
}

/* Cards that are joined by XGMI share one physical address space (gfxhub_v1_1_get_xgmi_info). Empty for others. */
static struct vm_range xgmi_share(struct source *from)
{
	uint32_t version = from->asic->chip->gc_version;
	uint64_t node = 0, size = 0;

	if (version == ASIC_VERSION(9, 4, 0) || version == ASIC_VERSION(9, 4, 1)) {
		uint64_t control = unlisted_value(from, "MC_VM_XGMI_LFB_CNTL", 0xc);

		node = control & 0x7;
		size = control & 0x70 ? unlisted_value(from, "MC_VM_XGMI_LFB_SIZE", 0xd) & 0xffff : 0;
	} else if (find(from, "MC_VM_XGMI_LFB_CNTL")) {
		uint64_t control = value_of(from, "MC_VM_XGMI_LFB_CNTL");

		node = field_of(from, "PF_LFB_REGION", control);
		if (field_of(from, "PF_MAX_REGION", control))
			size = field_of(from, "PF_LFB_SIZE", value_of(from, "MC_VM_XGMI_LFB_SIZE"));
	}
	return (struct vm_range){ node * size << APERTURE_SHIFT, size << APERTURE_SHIFT };
}

/* The driver gives the hub the same page as a fault's default (gfxhub_v1_0_init_system_aperture_regs). */
static uint64_t dummy_page(struct source *from)
{
	uint64_t low = value_of(from, "VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_LO32");

	return (value_of(from, "VM_L2_PROTECTION_FAULT_DEFAULT_ADDR_HI32") << 32 | low) << PAGE_SHIFT;
}

/* In units of 16 MiB. */
static uint64_t aperture_edge(struct source *from, const char *name)
{
	if (!asic_has_wide_addresses(from->asic->chip->gc_version))
		return value_of(from, "%s", name) & 0xffffff;

	uint64_t low = value_of(from, "%s_LO32", name);

	return (value_of(from, "%s_HI32", name) & 1) << 32 | low;
}

static struct vm_range aperture(struct source *from, const char *first_name, const char *last_name)
{
	uint64_t first = aperture_edge(from, first_name);
	uint64_t last = aperture_edge(from, last_name);

	return last ? range_of(first, last, APERTURE_SHIFT) : (struct vm_range){ 0 };
}

static void read_apertures(struct source *from, struct vm_context *vm)
{
	struct vm_range share = xgmi_share(from);

	vm->vram_offset = (value_of(from, "MC_VM_FB_OFFSET") << APERTURE_SHIFT) + share.start;
	vm->xgmi_share = share.size;
	if (vm->vmid) {
		vm->dummy_page = dummy_page(from);
		return;
	}
	vm->vram = aperture(from, "MC_VM_FB_LOCATION_BASE", "MC_VM_FB_LOCATION_TOP");
	if (share.size && share.start < vm->vram.size)
		vm->vram = (struct vm_range){ vm->vram.start + share.start, share.size };
	if (vm->wide || find(from, "MC_VM_AGP_BOT"))
		vm->agp = aperture(from, "MC_VM_AGP_BOT", "MC_VM_AGP_TOP");
}

int vm_context_read(const struct asic *asic, struct vm_hub hub, unsigned vmid, vm_register_reader *read, void *context,
		    struct vm_context *out, struct error *err)
{
	if (!asic->chip)
		return error_set(err, -ENOTSUP, "this chip is unknown, so its page tables cannot be read");
	if (vmid >= VMID_COUNT)
		return error_set(err, -EINVAL, "VMID %u: there are only VMIDs 0 to %d", vmid, VMID_COUNT - 1);

	struct source from = { asic, prefix_of(asic->chip, hub), read, context, .err = err };
	struct vm_context vm = { .gfx_major = asic->chip->gfx_major,
				 .wide = asic_has_wide_addresses(asic->chip->gc_version),
				 .vmid = vmid };
	bool old = vm.gfx_major < 9;
	unsigned shared = old && vmid ? 1 : vmid; /* Before gfx9, VMIDs 1 to 15 share all but the root. */
	uint64_t control = value_of(&from, "VM_CONTEXT%u_CNTL", shared);

	if (control == UINT32_MAX)
		return error_set(err, -EIO, "VMID %u: its registers read all ones: the GPU is powered off or gone",
				 vmid);
	if (!from.status && !field_of(&from, "ENABLE_CONTEXT", control))
		return error_set(err, -EFAULT, "VMID %u has no page tables: its context is switched off", vmid);
	vm.depth = field_of(&from, "PAGE_TABLE_DEPTH", control);
	vm.block_size = field_of(&from, "PAGE_TABLE_BLOCK_SIZE", control);
	vm.root = table_register(&from, vmid, "BASE");
	if (old)
		vm.root = vm.root << PAGE_SHIFT | 1;

	uint64_t first_page = table_register(&from, shared, "START");

	vm.mapped = range_of(first_page, table_register(&from, shared, "END"), PAGE_SHIFT);
	from.prefix = prefix_of(asic->chip, (struct vm_hub){ 0 }); /* All hubs have the same apertures. */
	(old ? read_old_apertures : read_apertures)(&from, &vm);
	if (!from.status)
		*out = vm;
	return from.status;
}
