#include <stdio.h>
#include <string.h>

#include "asicdb/tables.h"

/* The sets of the chip in turn; NULL past the last. */
static const struct table_set *set_at(const struct asic *asic, size_t index)
{
	const struct table_chip *chip = table_chip_of(asic->chip);

	return chip && index < chip->set_count ? &table_sets[chip->sets[index]] : NULL;
}

static bool is_listed(const char *list, const char *name)
{
	char word[ASIC_NAME_MAX + 2];

	snprintf(word, sizeof word, " %s ", name);
	return strstr(list, word);
}

/* A header describes as many DMA engines as the largest chip that uses it has. */
static bool engine_is_missing(const struct asic_chip *chip, const char *name)
{
	return !strncmp(name, "SDMA", 4) && name[4] >= '0' + chip->sdma_engines && name[4] <= '9';
}

static void describe(const struct asic *asic, const struct table_set *set, size_t index, struct asic_register *reg)
{
	const struct table_register *row = &table_registers[set->first + index];
	const char *name = table_register_names + row->name;

	*reg = (struct asic_register){
		.offset = row->offset,
		.ip = set->ip,
		.field_count = row->field_count,
		.first_field = row->first_field,
	};
	snprintf(reg->name, sizeof reg->name, "%s", name);
	if (row->segment == TABLE_SEGMENT_INDEXED) {
		reg->placement = ASIC_INDEXED;
	} else if (row->segment >= asic->segments[set->ip] || engine_is_missing(asic->chip, name)) {
		reg->placement = ASIC_UNPLACED;
		reg->offset = ASIC_NO_OFFSET;
	} else {
		reg->offset += asic->base[set->ip][row->segment];
		reg->by_amdgpu_ioctl = is_listed(table_chip_of(asic->chip)->amdgpu_list, name);
		reg->by_radeon_ioctl = is_listed(table_chip_of(asic->chip)->radeon_list, name);
	}
}

bool asic_find_register(const struct asic *asic, const char *name, struct asic_register *reg)
{
	const struct table_set *set;

	for (size_t i = 0; (set = set_at(asic, i)); i++) {
		size_t low = 0, high = set->count;

		while (low < high) {
			size_t middle = low + (high - low) / 2;
			int order = table_compare_names(name, table_register_names +
								      table_registers[set->first + middle].name);

			if (!order) {
				describe(asic, set, middle, reg);
				return true;
			}
			if (order < 0)
				high = middle;
			else
				low = middle + 1;
		}
	}
	return false;
}

static uint64_t address_at(const struct table_set *set, size_t rank)
{
	const struct table_register *row = &table_registers[set->first + table_by_address[set->first + rank]];

	return (uint64_t)row->segment << 32 | row->offset;
}

static bool find_in_segment(const struct asic *asic, const struct table_set *set, unsigned segment, uint32_t offset,
			    struct asic_register *reg)
{
	uint64_t address = (uint64_t)segment << 32 | (offset - asic->base[set->ip][segment]);
	size_t low = 0, high = set->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (address_at(set, middle) < address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low == set->count || address_at(set, low) != address)
		return false;
	describe(asic, set, table_by_address[set->first + low], reg);
	return reg->placement == ASIC_MAPPED;
}

bool asic_register_by_offset(const struct asic *asic, uint32_t offset, struct asic_register *reg)
{
	const struct table_set *set;

	for (size_t i = 0; (set = set_at(asic, i)); i++)
		for (unsigned segment = 0; segment < asic->segments[set->ip]; segment++)
			if (offset >= asic->base[set->ip][segment] && find_in_segment(asic, set, segment, offset, reg))
				return true;
	return false;
}

bool asic_register_at(const struct asic *asic, size_t index, struct asic_register *reg)
{
	const struct table_set *set;

	for (size_t i = 0; (set = set_at(asic, i)); i++) {
		if (index < set->count) {
			describe(asic, set, index, reg);
			return true;
		}
		index -= set->count;
	}
	return false;
}

struct asic_field asic_field_at(const struct asic_register *reg, size_t index)
{
	const struct table_field *row = &table_fields[reg->first_field + index];

	return (struct asic_field){ table_field_names + row->name, row->mask, (unsigned)__builtin_ctz(row->mask) };
}

bool asic_find_field(const struct asic_register *reg, const char *name, struct asic_field *field)
{
	for (size_t i = 0; i < reg->field_count; i++) {
		if (!table_compare_names(name, asic_field_at(reg, i).name)) {
			*field = asic_field_at(reg, i);
			return true;
		}
	}
	return false;
}
