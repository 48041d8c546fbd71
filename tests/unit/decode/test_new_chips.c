/* The chips that are known by their graphics IP version alone. Expected values are from Linux 7.3's
 * amdgpu_discovery.c, kfd_device.c and register headers. */
#include "decode/code/disassembler.h"
#include "decode/hang/coredump.h"
#include "decode/vm/page_table.h"
#include "decode/waves/wave.h"
#include "test.h"

TEST(each_graphics_ip_version_has_its_isa_and_its_kind)
{
	static const struct {
		uint32_t version;
		char isa[8];
		bool apu, xccs;
	} cases[] = {
		{ ASIC_VERSION(9, 5, 0), "gfx950", false, true },   { ASIC_VERSION(11, 5, 3), "gfx1153", true, false },
		{ ASIC_VERSION(11, 5, 4), "gfx1154", true, false }, { ASIC_VERSION(11, 5, 6), "gfx1154", true, false },
		{ ASIC_VERSION(11, 7, 0), "gfx1170", true, false }, { ASIC_VERSION(11, 7, 1), "gfx1171", true, false },
		{ ASIC_VERSION(12, 1, 0), "gfx1250", false, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct asic_chip *chip = asic_chip_by_gc_version(cases[i].version);

		CHECK_THAT(chip && asic_chip_by_name(cases[i].isa), "no %s", cases[i].isa);
		CHECK_TEXT(chip->isa, cases[i].isa);
		CHECK_INT(chip->apu, cases[i].apu);
		CHECK_INT(asic_has_xccs(chip), cases[i].xccs);
	}
}

TEST(a_revision_that_two_chips_share_means_the_one_that_old_kernels_drive)
{
	CHECK_TEXT(asic_chip_by_family(150, 0x01)->isa, "gfx1150");
	CHECK_TEXT(asic_chip_by_family(152, 0x50)->isa, "gfx1201");
	CHECK(!asic_chip_by_family(0, 0));
}

TEST(gc_12_1_has_its_own_list_of_registers_that_anyone_may_read)
{
	struct asic_register reg;
	struct asic asic;

	asic_init(&asic, asic_chip_by_name("gfx1250"));
	CHECK(asic_find_register(&asic, "GRBM_STATUS3", &reg) && reg.by_amdgpu_ioctl);
	CHECK(asic_find_register(&asic, "SDMA1_STATUS_REG", &reg) && !reg.by_amdgpu_ioctl);
	CHECK_INT(reg.offset, 0x1260 + 0x624);
	CHECK(!asic_find_register(&asic, "GRBM_STATUS_SE2", &reg));
}

TEST(a_pc_has_57_bits_on_gc_12_1_and_48_before)
{
	static const uint32_t reply[] = { 4, 1 << 16, 0x1000, 0x01abcdef };

	for (int wide = 0; wide < 2; wide++) {
		struct wave wave = wave_blank((struct wave_slot){ 0 });
		struct wave_model model;

		CHECK_OK(wave_model_init(&model, asic_chip_by_name(wide ? "gfx1250" : "gfx1201"), &err));
		CHECK_INT(wave_decode(&model, reply, ARRAY_SIZE(reply), &wave), SLOT_WAVE);
		CHECK_INT(wave.pc, wide ? 0x1abcdef00001000 : 0xcdef00001000);
	}
}

/* Bit 18 is RW on GC 12.0, and part of the client's id on 12.1. */
TEST(a_fault_status_of_gc_12_1_is_not_read_as_that_of_12_0)
{
	static const char text[] = "**** AMDGPU Device Coredump ****\n[gfxhub] Page fault observed\n"
				   "Faulty page starting at address: 0x0000000000001000\n"
				   "Protection fault status register: 0x40000\n";
	struct coredump dump;

	coredump_parse(text, asic_chip_by_name("gfx1201"), &dump);
	CHECK_INT(dump.fault.access, FAULT_WRITE);
	coredump_clear(&dump);
	coredump_parse(text, asic_chip_by_name("gfx1250"), &dump);
	CHECK_INT(dump.fault.status, 0x40000);
	CHECK_INT(dump.fault.access, FAULT_READ);
	coredump_clear(&dump);
}

/* LLVM would end the process if it were asked for an ISA that it lacks. */
TEST(every_isa_from_gfx8_is_disassembled_or_names_the_llvm_that_it_needs)
{
	const struct asic_chip *chip;

	for (size_t i = 0; (chip = asic_chip_at(i)); i++) {
		struct disassembler *disassembler = NULL;
		const uint32_t end = chip->gfx_major < 11 ? 0xbf810000 : 0xbfb00000;
		char text[INSTRUCTION_TEXT_MAX];

		if (chip->gfx_major < 8)
			continue;
		if (disassembler_open(chip->isa, true, &disassembler, &err) < 0) {
			CHECK_CONTAINS(err.text, " or newer");
			continue;
		}
		CHECK_INT(disassembler_decode(disassembler, &end, 1, text), 1);
		CHECK_TEXT(text, "s_endpgm");
		disassembler_close(disassembler);
	}
}
