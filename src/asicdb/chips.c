#include <string.h>

#include "asicdb/tables.h"

const struct asic_chip *asic_chip_at(size_t index)
{
	return index < table_chip_count ? &table_chips[index].chip : NULL;
}

const struct asic_chip *asic_chip_by_gc_version(uint32_t gc_version)
{
	for (size_t i = 0; i < table_chip_count; i++)
		if (table_chips[i].chip.gc_version == gc_version && table_chips[i].chip.gfx_major >= 9)
			return asic_chip_at(i);
	return NULL;
}

const struct asic_chip *asic_chip_by_pci_id(uint16_t device_id)
{
	for (size_t i = 0; i < table_pci_id_count; i++)
		if (table_pci_ids[i].device == device_id)
			return asic_chip_at(table_pci_ids[i].chip);
	return NULL;
}

const struct asic_chip *asic_chip_by_family(uint32_t family, uint32_t external_rev)
{
	for (size_t i = 0; i < table_chip_count && family; i++) {
		const struct table_chip *row = &table_chips[i];

		if (row->family == family && external_rev >= row->first_revision && external_rev <= row->last_revision)
			return &row->chip;
	}
	return NULL;
}

const struct asic_chip *asic_chip_by_name(const char *name)
{
	for (size_t i = 0; i < table_chip_count && *name; i++) {
		const struct table_chip *row = &table_chips[i];

		if (!table_compare_names(name, row->chip.isa) || !table_compare_names(name, row->chip.name) ||
		    !table_compare_names(name, row->alias))
			return &row->chip;
	}
	return NULL;
}

const char *asic_ip_name(enum asic_ip ip)
{
	/* hw_id_names in amdgpu_discovery.c. */
	static const char names[ASIC_IP_COUNT][8] = {
		[ASIC_IP_GC] = "GC",	   [ASIC_IP_SDMA0] = "SDMA0",	[ASIC_IP_SDMA1] = "SDMA1",
		[ASIC_IP_MMHUB] = "MMHUB", [ASIC_IP_OSSSYS] = "OSSSYS", [ASIC_IP_NBIF] = "NBIF",
		[ASIC_IP_UVD] = "UVD",
	};

	return names[ip];
}

void asic_init(struct asic *asic, const struct asic_chip *chip)
{
	*asic = (struct asic){ .chip = chip };
	if (!chip)
		return;
	for (enum asic_ip ip = 0; ip < ASIC_IP_COUNT; ip++) {
		const struct table_bases *bases = &table_chip_of(chip)->bases[ip];

		asic_set_ip(asic, ip, ip == ASIC_IP_GC ? chip->gc_version : 0, bases->base, bases->count);
	}
}

void asic_set_ip(struct asic *asic, enum asic_ip ip, uint32_t version, const uint32_t *bases, size_t count)
{
	asic->version[ip] = version;
	if (!count)
		return;
	asic->segments[ip] = (uint8_t)(count < ASIC_SEGMENTS ? count : ASIC_SEGMENTS);
	memset(asic->base[ip], 0, sizeof asic->base[ip]);
	memcpy(asic->base[ip], bases, asic->segments[ip] * sizeof *bases);
}
