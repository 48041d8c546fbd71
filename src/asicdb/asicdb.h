/* Chips, registers and fields: const tables that the build makes from the JSON in asicdb/. Safe on any thread. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASIC_VERSION(major, minor, revision) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8 | (uint32_t)(revision))
#define ASIC_NAME_MAX 96
#define ASIC_SEGMENTS 8

struct asic_chip {
	const char *name; /* "navi21" */
	const char *isa; /* "gfx1030" */
	uint32_t gc_version; /* ASIC_VERSION() of the graphics IP. */
	int gfx_major; /* 6 to 12 */
	bool apu;
	bool compute_only; /* No graphics pipeline: Instinct parts from MI100 on. */
	int sdma_engines;
	int register_bar; /* The PCI BAR that holds the registers. */
};

/* GC 12.1 has 57-bit addresses. Its PC, page tables and fault status are not laid out as GC 12.0's. */
static inline bool asic_has_wide_addresses(uint32_t gc_version)
{
	return gc_version >= ASIC_VERSION(12, 1, 0);
}

/* From MI300 an Instinct card has several graphics blocks. */
static inline bool asic_has_xccs(const struct asic_chip *chip)
{
	return chip->compute_only && chip->gc_version >= ASIC_VERSION(9, 4, 3);
}

/* Each gives NULL for a chip that the tables lack. Before gfx9 a version does not tell chips apart, and gives NULL. */
const struct asic_chip *asic_chip_by_gc_version(uint32_t gc_version);
const struct asic_chip *asic_chip_by_pci_id(uint16_t device_id);
/* From AMDGPU_INFO_DEV_INFO, for kernels that give no IP version. */
const struct asic_chip *asic_chip_by_family(uint32_t family, uint32_t external_rev);
/* By ISA or by name, in any letter case. */
const struct asic_chip *asic_chip_by_name(const char *name);
/* Every chip in turn; NULL past the last. */
const struct asic_chip *asic_chip_at(size_t index);

/* The hardware blocks whose register offsets are relative to segment bases. */
enum asic_ip {
	ASIC_IP_GC,
	ASIC_IP_SDMA0,
	ASIC_IP_SDMA1,
	ASIC_IP_MMHUB,
	ASIC_IP_OSSSYS,
	ASIC_IP_NBIF,
	ASIC_IP_UVD,
	ASIC_IP_COUNT
};

/* The block's directory in sysfs under ip_discovery/die/0. */
const char *asic_ip_name(enum asic_ip ip);

/* One card's register map: a chip, and its blocks' base addresses. */
struct asic {
	const struct asic_chip *chip; /* NULL if unknown; then no register is found. */
	uint32_t base[ASIC_IP_COUNT][ASIC_SEGMENTS];
	uint8_t segments[ASIC_IP_COUNT]; /* How many of the bases are known. */
	uint32_t version[ASIC_IP_COUNT]; /* 0 if unknown. */
};

/* Takes bases and versions from the kernel's headers. `chip` may be NULL. */
void asic_init(struct asic *asic, const struct asic_chip *chip);
/* Replaces them with what the card's own discovery table says. */
void asic_set_ip(struct asic *asic, enum asic_ip ip, uint32_t version, const uint32_t *bases, size_t count);

#define ASIC_NO_OFFSET UINT32_MAX

/* Only a mapped register can be read or written; the others can still be decoded. */
enum asic_placement {
	ASIC_MAPPED,
	ASIC_INDEXED, /* Behind an index and data pair, as SQ_WAVE_* are. `offset` is the index. */
	ASIC_UNPLACED, /* The chip lacks that engine, or the block's base is unknown. `offset` is ASIC_NO_OFFSET. */
};

struct asic_register {
	char name[ASIC_NAME_MAX]; /* The kernel's, without "mm" or "reg". */
	uint32_t offset; /* In dwords from the start of the register space, base included. */
	enum asic_placement placement;
	enum asic_ip ip; /* Whose bases it uses: GC for every register before gfx9, and for SDMA from gfx10. */
	bool by_amdgpu_ioctl, by_radeon_ioctl; /* On that driver's list of registers that anyone may read. */
	size_t field_count;
	uint32_t first_field; /* For asic_field_at(). */
};

struct asic_field {
	const char *name;
	uint32_t mask;
	unsigned shift;
};

/* By name, in any letter case. The DMA engines' status is SDMA0_STATUS_REG and SDMA1_STATUS_REG on every chip.
 * On gfx9 the MMHUB's registers have the same names as the graphics hub's, so there they start with MMHUB_. */
bool asic_find_register(const struct asic *asic, const char *name, struct asic_register *reg);
/* The mapped register at that offset; of several names for it, the shortest. */
bool asic_register_by_offset(const struct asic *asic, uint32_t offset, struct asic_register *reg);
/* Every register in turn, block by block and by name within a block; false past the last. */
bool asic_register_at(const struct asic *asic, size_t index, struct asic_register *reg);
/* Fields come lowest bit first. */
struct asic_field asic_field_at(const struct asic_register *reg, size_t index);
bool asic_find_field(const struct asic_register *reg, const char *name, struct asic_field *field);

static inline uint32_t asic_field_value(struct asic_field field, uint32_t value)
{
	return (value & field.mask) >> field.shift;
}

enum asic_packet_format { ASIC_PM4, ASIC_DMA, ASIC_PACKET_FORMATS };

/* A kind of command packet. Its length is `words`, plus the field `count_mask` of its word number `count_word`. */
struct asic_packet {
	const char *name;
	const char *labels; /* Of the words after the header, between spaces; there may be fewer than words. */
	uint32_t words, count_word, count_mask;
};

/* The kind of packet that starts with `header`. */
bool asic_find_packet(const struct asic_chip *chip, enum asic_packet_format format, uint32_t header,
		      struct asic_packet *packet);
