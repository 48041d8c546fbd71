/* Expected values are from the kernel's headers and drivers, and never from asicdb/. */
#include "support/chips.h"

static struct asic_register find(const struct asic *asic, const char *name)
{
	struct asic_register reg;

	CHECK_THAT(asic_find_register(asic, name, &reg), "%s lacks %s", asic->chip->name, name);
	return reg;
}

TEST(a_sample_of_each_generation_agrees_with_the_kernels_headers)
{
	char *text = memory_strdup(test_read("tests/fixtures/register_sample.tsv", NULL)), *rest = text, *line;
	size_t checked = 0;

	while ((line = strsep(&rest, "\n")) && *line) {
		if (*line == '#')
			continue;
		struct asic asic = *asic_named(strsep(&line, "\t"));
		struct asic_register reg = find(&asic, strsep(&line, "\t"));
		size_t fields = 0;

		CHECK_INT(reg.offset, strtoul(strsep(&line, "\t"), NULL, 16));
		for (; line; fields++) {
			struct asic_field field = asic_field_at(&reg, fields);

			CHECK_TEXT(field.name, strsep(&line, "="));
			CHECK_INT(field.mask, strtoul(strsep(&line, " "), NULL, 16));
		}
		CHECK_INT(reg.field_count, fields);
		checked++;
	}
	CHECK_INT(checked, 120);
	free(text);
}

TEST(every_chip_has_what_the_sampler_reads_and_any_user_may_read_it)
{
	const struct asic_chip *chip;

	for (size_t i = 0; (chip = asic_chip_at(i)); i++) {
		struct asic asic = *asic_named(chip->name);
		struct asic_register status = find(&asic, "grbm_status"), dma = find(&asic, "SDMA0_STATUS_REG");
		struct asic_field field;

		CHECK(asic.chip == chip);
		CHECK_INT(status.offset, 0x2004);
		CHECK(asic_find_field(&status, "gui_active", &field) && field.mask == 0x80000000 && field.shift == 31);
		CHECK(asic_find_field(&dma, "IDLE", &field) && field.mask == 1);
		CHECK(status.by_amdgpu_ioctl && find(&asic, "CP_STAT").by_amdgpu_ioctl);
		CHECK_INT(status.by_radeon_ioctl, chip->gfx_major <= 7);
		CHECK(!find(&asic, "CP_STAT").by_radeon_ioctl && !find(&asic, "TA_STATUS").by_amdgpu_ioctl);
		CHECK_INT(find(&asic, "SQ_WAVE_STATUS").placement, ASIC_INDEXED);
	}
}

TEST(dma_status_is_where_each_driver_computes_it)
{
	static const struct {
		const char *chip;
		uint32_t first, second;
	} cases[] = {
		{ "tahiti", 0x340d, 0x340d + 0x200 },	      { "hawaii", 0x340d, 0x340d + 0x200 },
		{ "polaris10", 0x340d, 0x340d + 0x200 },      { "stoney", 0x340d, ASIC_NO_OFFSET },
		{ "vega10", 0x1260 + 0x25, 0x1460 + 0x25 },   { "vega20", 0x1260 + 0x25, 0x1860 + 0x25 },
		{ "mi200", 0x1260 + 0x25, 0x1860 + 0x25 },    { "navi21", 0x1260 + 0x25, 0x1260 + 0x625 },
		{ "phoenix", 0x1260 + 0x25, ASIC_NO_OFFSET }, { "navi48", 0x1260 + 0x24, 0x1260 + 0x624 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct asic asic = *asic_named(cases[i].chip);
		struct asic_register second = find(&asic, "SDMA1_STATUS_REG");

		CHECK_INT(find(&asic, "SDMA0_STATUS_REG").offset, cases[i].first);
		CHECK_INT(second.offset, cases[i].second);
		CHECK_INT(second.by_amdgpu_ioctl, cases[i].second != ASIC_NO_OFFSET);
	}
}

TEST(a_block_has_no_address_until_the_card_says_where_it_is)
{
	struct asic asic = *asic_named("mi300");

	CHECK_INT(find(&asic, "SDMA0_STATUS_REG").placement, ASIC_UNPLACED);
	asic_set_ip(&asic, ASIC_IP_SDMA0, ASIC_VERSION(4, 4, 2), (const uint32_t[]){ 0x1e000 }, 1);
	CHECK_INT(find(&asic, "SDMA0_STATUS_REG").offset, 0x1e025);
	CHECK(find(&asic, "SDMA0_STATUS_REG").by_amdgpu_ioctl);
}

TEST(chips_are_found_by_each_thing_that_a_kernel_tells)
{
	CHECK_TEXT(asic_chip_by_pci_id(0x6798)->isa, "gfx600");
	CHECK_TEXT(asic_chip_by_pci_id(0x6900)->name, "topaz");
	CHECK_TEXT(asic_chip_by_pci_id(0x73bf)->name, "navi21");
	CHECK(!asic_chip_by_pci_id(0x6718)); /* Cayman is older than gfx6. */
	CHECK_TEXT(asic_chip_by_gc_version(ASIC_VERSION(11, 0, 3))->isa, "gfx1101");
	CHECK_TEXT(asic_chip_by_gc_version(ASIC_VERSION(10, 1, 10))->isa, "gfx1010");
	CHECK(asic_chip_by_gc_version(ASIC_VERSION(9, 4, 2))->compute_only);
	CHECK(!asic_chip_by_gc_version(ASIC_VERSION(13, 0, 0)) && !asic_chip_by_gc_version(ASIC_VERSION(8, 0, 0)));
	CHECK_TEXT(asic_chip_by_family(130, 0x5a)->name, "polaris11");
	CHECK_TEXT(asic_chip_by_family(142, 0x79 + 8)->name, "raven2");
	CHECK_TEXT(asic_chip_by_family(152, 0x51)->isa, "gfx1201");
	CHECK(!asic_chip_by_family(152, 0xff) && !asic_chip_by_family(999, 1) && !asic_chip_by_name(""));
	CHECK(asic_chip_by_name("Sienna_Cichlid") == asic_chip_by_name("GFX1030"));
	CHECK_INT(asic_chip_by_name("oland")->register_bar, 2);
}

TEST(every_register_is_found_again_by_name_and_by_offset)
{
	static const char *const chips[] = { "tahiti", "polaris10", "vega10", "mi100", "navi21", "navi48" };
	struct asic_register reg, again;

	for (size_t c = 0; c < ARRAY_SIZE(chips); c++) {
		struct asic asic = *asic_named(chips[c]);
		size_t i = 0;

		for (; asic_register_at(&asic, i, &reg); i++) {
			CHECK_INT(find(&asic, reg.name).offset, reg.offset);
			if (reg.placement == ASIC_MAPPED)
				CHECK(asic_register_by_offset(&asic, reg.offset, &again) && again.offset == reg.offset);
		}
		CHECK(i > 1800);
		CHECK(!asic_register_by_offset(&asic, ASIC_NO_OFFSET, &again));
	}
}

TEST(the_two_memory_hubs_of_gfx9_are_told_apart)
{
	struct asic asic = *asic_named("vega10");

	CHECK_INT(find(&asic, "VM_CONTEXT1_CNTL").offset, 0x2000 + 0x881);
	CHECK_INT(find(&asic, "MMHUB_VM_CONTEXT1_CNTL").offset, 0x1a000 + 0x6c1);
}

TEST(an_unknown_chip_has_no_registers)
{
	struct asic_register reg;
	struct asic_packet packet;
	struct asic asic;

	asic_init(&asic, NULL);
	CHECK(!asic_find_register(&asic, "GRBM_STATUS", &reg) && !asic_register_at(&asic, 0, &reg));
	CHECK(!asic_register_by_offset(&asic, 0x2004, &reg) && !asic_find_packet(NULL, ASIC_PM4, 0xffff1000, &packet));
}
