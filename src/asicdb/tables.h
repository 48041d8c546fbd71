/* The tables that asicdb/generator writes. The large ones hold no pointers, so loading the program never touches them.
 */
#pragma once
#include "asicdb/asicdb.h"

#define TABLE_SEGMENT_INDEXED 15
#define TABLE_SETS_PER_CHIP 8

struct table_field {
	uint32_t name; /* In table_field_names. */
	uint32_t mask;
};

struct table_register {
	uint32_t name; /* In table_register_names. */
	uint32_t offset;
	unsigned first_field : 20, field_count : 8, segment : 4;
};

/* The registers of one version of a block: a run of table_registers, sorted by name in upper case. The same run of
 * table_by_address holds their places in the set, sorted by segment and offset. */
struct table_set {
	uint32_t first, count;
	enum asic_ip ip;
};

struct table_bases {
	uint8_t count;
	uint32_t base[ASIC_SEGMENTS];
};

/* Sorted most specific first, so the first match is the best. */
struct table_packet {
	uint32_t name, labels; /* In table_packet_texts. */
	uint32_t header_mask, header_value, count_mask;
	uint8_t words, count_word;
};

struct table_chip {
	struct asic_chip chip; /* First, so that its pointer can be cast to this struct. */
	const char *alias;
	const char *amdgpu_list, *radeon_list; /* What the ioctl reads: names, each between spaces. */
	uint16_t family, first_revision, last_revision; /* 0 for a chip that is known by its IP version alone. */
	uint8_t set_count, sets[TABLE_SETS_PER_CHIP];
	struct {
		uint16_t first, count;
	} packets[ASIC_PACKET_FORMATS];
	struct table_bases bases[ASIC_IP_COUNT];
};

struct table_pci_id {
	uint16_t device, chip;
};

extern const char table_register_names[], table_field_names[], table_packet_texts[];
extern const struct table_packet table_packets[];
extern const struct table_field table_fields[];
extern const struct table_register table_registers[];
extern const uint16_t table_by_address[];
extern const struct table_set table_sets[];
extern const struct table_chip table_chips[];
extern const struct table_pci_id table_pci_ids[];
extern const size_t table_chip_count, table_pci_id_count;

/* The order of names. Unlike strcasecmp() it is the same in every locale. */
static inline int table_compare_names(const char *a, const char *b)
{
	for (;; a++, b++) {
		int x = *a >= 'a' && *a <= 'z' ? *a - 'a' + 'A' : *a;
		int y = *b >= 'a' && *b <= 'z' ? *b - 'a' + 'A' : *b;

		if (x != y || !x)
			return x - y;
	}
}

static inline const struct table_chip *table_chip_of(const struct asic_chip *chip)
{
	return (const struct table_chip *)chip;
}
