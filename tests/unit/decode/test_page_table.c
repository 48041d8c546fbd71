/* The entries here are put together from amdgpu_vm.h and gmc_v9_0.c. */
#include "base/memory.h"
#include "base/random.h"
#include "decode/vm/page_table.h"
#include "test.h"

#define VALID 1ull
#define SYSTEM 2ull
#define ALL_48_BITS ((struct vm_range){ 0, 1ull << 48 })

static struct {
	uint64_t address, entry;
} vram[8];
static size_t entries, reads;

static void put(uint64_t table, uint64_t index, uint64_t entry)
{
	vram[entries].address = table + 8 * index;
	vram[entries++].entry = entry;
}

static int read_vram(void *context, struct vm_place place, void *buffer, size_t size, struct error *error)
{
	uint64_t entry = context ? random_next(context) | VALID : 0;

	(void)error;
	reads++;
	for (size_t i = 0; i < entries; i++)
		if (place.space == VM_VRAM && vram[i].address == place.address)
			entry = vram[i].entry;
	memcpy(buffer, &entry, size);
	return 0;
}

static void check_maps(const struct vm_context *vm, uint64_t address, enum vm_space space, uint64_t physical)
{
	struct vm_place place;

	CHECK_OK(vm_translate(vm, address, read_vram, NULL, &place, &err));
	CHECK_INT(place.space, space);
	CHECK_INT(place.address, physical);
}

static int failure(const struct vm_context *vm, uint64_t address)
{
	return vm_translate(vm, address, read_vram, NULL, &(struct vm_place){ 0 }, &err);
}

TEST(four_levels_lead_to_small_and_large_pages_even_from_a_sign_extended_address)
{
	struct vm_context vm = {
		.gfx_major = 10, .vmid = 2, .depth = 3, .root = 0x1000 | VALID, .mapped = ALL_48_BITS
	};

	put(0x1000, 256, 0x2000 | VALID);
	put(0x2000, 1, 0x3000 | VALID);
	put(0x3000, 2, 0x4000 | VALID);
	put(0x4000, 3, 0x77000 | 0x70 | VALID);
	put(0x3000, 5, 0x140000000 | 1ull << 54 | SYSTEM | VALID);
	check_maps(&vm, 0x800040403abc, VM_VRAM, 0x77abc);
	check_maps(&vm, 0xffff800040403abc, VM_VRAM, 0x77abc);
	check_maps(&vm, 0x800040b12345, VM_SYSTEM, 0x140112345);
	CHECK_INT(failure(&vm, 0x800040404000), -EFAULT);
	CHECK_TEXT(err.text, "2@0x800040404000 is not mapped");
}

TEST(on_gfx12_bit_63_makes_a_page_and_bit_54_does_not)
{
	struct vm_context vm = {
		.gfx_major = 12, .vmid = 1, .depth = 2, .root = 0x1000 | VALID, .mapped = ALL_48_BITS
	};

	put(0x1000, 0, 0x2000 | 1ull << 54 | VALID);
	put(0x2000, 1, 0x600000 | 1ull << 63 | VALID);
	check_maps(&vm, 0x212345, VM_VRAM, 0x612345);
}

TEST(tables_that_translate_further_have_2_mib_pages_unless_bit_56_is_set)
{
	struct vm_context vm = { .gfx_major = 9,
				 .vmid = 8,
				 .depth = 2,
				 .block_size = 9,
				 .root = 0x40001000 | VALID,
				 .mapped = ALL_48_BITS,
				 .vram_offset = 0x40000000 };

	put(0x1000, 0, 0x40002000 | VALID);
	put(0x2000, 1, 0x40003000 | 9ull << 59 | VALID);
	put(0x3000, 0, 0x40800000 | VALID);
	put(0x3000, 1, 0x40004000 | 1ull << 56 | VALID);
	put(0x4000, 2, 0x40009000 | VALID);
	check_maps(&vm, 0x40012345, VM_VRAM, 0x812345);
	check_maps(&vm, 0x40202010, VM_VRAM, 0x9010);
}

static enum vm_outcome outcome_of(const struct vm_context *vm, uint64_t address)
{
	struct vm_path path;

	vm_walk(vm, address, read_vram, NULL, &path, NULL);
	return path.outcome;
}

TEST(each_entry_that_the_driver_leaves_after_a_fault_is_told_from_a_mapping_on_each_generation)
{
	put(0x1000, 0, 1ull << 51 | SYSTEM | VALID); /* ROCm's */
	put(0x1000, 1, 4 | SYSTEM | VALID); /* With amdgpu.vm_fault_stop */
	put(0x1000, 2, 0x7000 | 0x74 | SYSTEM | VALID);
	put(0x1000, 3, 0x7000 | 0x70 | VALID);
	for (int gfx = 9; gfx <= 13; gfx++) {
		struct vm_context vm = { .gfx_major = MIN(gfx, 12),
					 .wide = gfx == 13,
					 .vmid = 8,
					 .root = 0x1000 | VALID,
					 .mapped = ALL_48_BITS,
					 .dummy_page = 0x7000 };

		CHECK_INT(outcome_of(&vm, 0), VM_FAULTED);
		CHECK_INT(outcome_of(&vm, 0x1000), VM_FAULTED);
		CHECK_INT(outcome_of(&vm, 0x2000), VM_DUMMY);
		CHECK_INT(outcome_of(&vm, 0x3000), VM_MAPPED);
	}
}

/* The second of four cards of 32 GiB, by gc_9_2_1_offset.h or gc_9_4_2_offset.h. */
static int read_hive_register(void *context, const struct asic_register *reg, uint32_t *value, struct error *error)
{
	uint32_t offset = reg->offset - 0x2000, control = *(const uint32_t *)context;

	(void)error;
	*value = offset == control		      ? 0x31
		 : offset == control + 1	      ? 0x800
		 : strstr(reg->name, "CONTEXT8_CNTL") ? 1
		 : strstr(reg->name, "DEFAULT_ADDR")  ? 5
						      : 0;
	return 0;
}

TEST(a_card_of_an_xgmi_hive_takes_only_its_own_share_for_vram)
{
	static const char *const chips[] = { "vega20", "arcturus", "aldebaran" };
	struct vm_context vm;
	struct asic asic;

	put(0x1000, 0, 0x9000 | VALID);
	put(0x1000, 1, 0x800009000 | VALID);
	put(0x1000, 2, 0x1000009000 | VALID);
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
		uint32_t control = i < 2 ? 0x977 : 0x978;

		asic_init(&asic, asic_chip_by_name(chips[i]));
		CHECK_OK(vm_context_read(&asic, (struct vm_hub){ 0 }, 8, read_hive_register, &control, &vm, &err));
		CHECK_INT(vm.dummy_page, 5ull << 44 | 5 << 12);
		vm.root = 0x800001000 | VALID;
		vm.mapped = ALL_48_BITS;
		CHECK_INT(outcome_of(&vm, 0), VM_FOREIGN);
		check_maps(&vm, 0x1000, VM_VRAM, 0x9000);
		CHECK_INT(outcome_of(&vm, 0x2000), VM_FOREIGN);
	}
}

TEST(before_gfx9_tables_are_named_by_controller_address_and_pages_are_not)
{
	struct vm_context vm = { .gfx_major = 8,
				 .vmid = 3,
				 .depth = 1,
				 .block_size = 1,
				 .root = 0xf400001000 | VALID,
				 .mapped = { 0, 1ull << 36 },
				 .vram = { 0xf400000000, 1ull << 33 } };

	put(0x1000, 0x400, 0xf400008000 | VALID);
	put(0x8000, 0x201, 0x55000 | VALID);
	check_maps(&vm, 0x100201008, VM_VRAM, 0x55008);
	CHECK_INT(failure(&vm, 1ull << 36), -EFAULT);
}

TEST(the_kernels_vmid_has_one_flat_table_and_two_windows)
{
	struct vm_context vm = { .gfx_major = 12,
				 .root = 0x5000 | VALID,
				 .mapped = { 0x7fff00000000, 1 << 29 },
				 .vram = { 0x8000000000, 1ull << 34 },
				 .agp = { 0x9000000000, 1ull << 36 } };

	put(0x5000, 0x401, 0x80c0000149001073);
	check_maps(&vm, 0x7fff00401010, VM_SYSTEM, 0x149001010);
	check_maps(&vm, 0x8000123456, VM_VRAM, 0x123456);
	check_maps(&vm, 0x9000001000, VM_SYSTEM, 0x1000);
}

TEST(tables_that_loop_or_read_all_ones_are_refused)
{
	struct vm_context vm = {
		.gfx_major = 11, .vmid = 1, .depth = 3, .root = 0x1000 | VALID, .mapped = ALL_48_BITS
	};

	put(0x1000, 0, 0x1000 | VALID);
	put(0x1000, 1, UINT64_MAX);
	CHECK_INT(failure(&vm, 0), -ELOOP);
	CHECK_INT(failure(&vm, 1ull << 39), -EIO);
}

TEST(no_table_makes_a_walk_read_more_than_five_entries)
{
	uint64_t seed = 1;
	size_t most = 0;

	for (int i = 0; i < 20000; i++) {
		struct vm_context vm = { .gfx_major = 6 + i % 7,
					 .vmid = 1,
					 .depth = random_below(&seed, 4),
					 .block_size = random_below(&seed, 16),
					 .root = VALID,
					 .mapped = ALL_48_BITS };

		reads = 0;
		vm_translate(&vm, random_next(&seed), read_vram, &seed, &(struct vm_place){ 0 }, NULL);
		most = MAX(most, reads);
	}
	CHECK_INT(most, 5);
}

TEST(gc_12_1_has_five_levels_57_virtual_bits_and_52_physical_ones)
{
	struct vm_context vm = { .gfx_major = 12,
				 .wide = true,
				 .vmid = 8,
				 .depth = 4,
				 .root = 0x1000 | VALID,
				 .mapped = { 0, 1ull << 57 } };

	put(0x1000, 256, 0x2000 | VALID);
	put(0x2000, 1, 0x3000 | VALID);
	put(0x3000, 2, 0x4000 | VALID);
	put(0x4000, 3, 0x5000 | VALID);
	put(0x5000, 4, 0xf000000077000 | 1ull << 63 | SYSTEM | VALID);
	check_maps(&vm, 0x100008080604abc, VM_SYSTEM, 0xf000000077abc);
	check_maps(&vm, 0xff00008080604abc, VM_SYSTEM, 0xf000000077abc);
	CHECK_INT(failure(&vm, 0x8080604abc), -EFAULT);
}

TEST(a_walk_tells_an_invalid_page_from_a_sparse_a_faulted_and_a_read_only_one)
{
	struct vm_context vm = { .gfx_major = 11, .vmid = 1, .root = 0x1000 | VALID, .mapped = { 0, 1 << 20 } };
	static const enum vm_outcome outcomes[] = { VM_INVALID, VM_SPARSE, VM_FAULTED, VM_MAPPED };
	struct vm_path path;

	put(0x1000, 1, 1ull << 51 | SYSTEM);
	put(0x1000, 2, 1ull << 51 | SYSTEM | VALID);
	put(0x1000, 3, 0x9000 | 1 << 5 | VALID);
	for (uint64_t page = 0; page < 4; page++) {
		vm_walk(&vm, page << 12, read_vram, NULL, &path, NULL);
		CHECK_INT(path.outcome, outcomes[page]);
		CHECK_INT(path.level[0].index, page);
	}
	CHECK_INT(path.access, VM_READ);
	vm_walk(&vm, 1 << 20, read_vram, NULL, &path, NULL);
	CHECK_INT(path.outcome, VM_OUT_OF_RANGE);
}

TEST(the_nearest_mappings_are_found_across_empty_directories)
{
	struct vm_context vm = {
		.gfx_major = 10, .vmid = 1, .depth = 1, .root = 0x1000 | VALID, .mapped = { 0, 1 << 30 }
	};
	struct vm_path path;
	uint64_t address;

	put(0x1000, 2, 0x2000 | VALID);
	put(0x2000, 500, 0x9000 | VALID);
	put(0x1000, 90, 0x400000 | 1ull << 54 | VALID);
	vm_walk(&vm, 40 << 21, read_vram, NULL, &path, NULL);
	CHECK(vm_nearest_mapped(&vm, &path, false, read_vram, NULL, &address));
	CHECK_INT(address, (2 << 21) + (501 << 12) - 1);
	CHECK(vm_nearest_mapped(&vm, &path, true, read_vram, NULL, &address));
	CHECK_INT(address, 90 << 21);
	vm_walk(&vm, 91 << 21, read_vram, NULL, &path, NULL);
	CHECK(!vm_nearest_mapped(&vm, &path, true, read_vram, NULL, &address));
}
