/* Entries are those of amdgpu_vm.h and gmc_v*_get_vm_pde(); the registers are set as gfxhub_*.c and gmc_v8_0.c do. */
#include "sim/shader/memory.h"

#include <errno.h>
#include <string.h>

#include "base/memory.h"
#include "sim/machine.h"
#include "sim/shader/queue.h"
#include "sim/shader/rings.h"

#define BIT(number) (UINT64_C(1) << (number))
#define VALID BIT(0)
#define SYSTEM_PAGE (BIT(1) | BIT(2))
#define ANY_ACCESS (BIT(4) | BIT(5) | BIT(6))
#define TRANSLATE_FURTHER BIT(56)
#define BLOCK_FRAGMENT_9 (UINT64_C(9) << 59)
#define PAGE_SIZE 4096
#define S_CODE_END 0xbf9f0000

/* In VRAM, each address space has room for a table of each level. */
#define TABLES 0x1000000
#define TABLE_ROOM 0x10000
#define LEVELS_MAX 4
#define OLD_BLOCK_BITS 13 /* amdgpu_vm_get_block_size() for 64 GiB. */

static const unsigned vmids[] = { 0, SIM_VMID, SIM_ROCM_VMID };

/* vm_manager.vram_base_offset */
static uint64_t carve_out(const struct sim_chip *chip)
{
	return sim_chip_has(chip, CHIP_APU) ? 0x420000000 : 0;
}

/* gmc.vram_start */
static uint64_t vram_start(const struct sim_chip *chip)
{
	return chip->gfx < 10 ? 0xf400000000 : 0x8000000000;
}

static bool translates_further(const struct sim_chip *chip)
{
	return sim_chip_has(chip, CHIP_COMPUTE_ONLY);
}

static unsigned depth_of(const struct sim_chip *chip, unsigned vmid)
{
	return vmid == 0 ? 0 : chip->gfx < 9 ? 1 : 3;
}

/* Level 0 holds pages. */
static uint64_t table_address(const struct sim_chip *chip, size_t space, unsigned level)
{
	return (chip->gfx < 9 ? vram_start(chip) : carve_out(chip)) + TABLES +
	       (space * LEVELS_MAX + level) * TABLE_ROOM;
}

static uint64_t page_entry(const struct sim_card *card, unsigned buffer, bool large)
{
	const struct sim_chip *chip = card->chip;
	const struct sim_placement *place = &sim_placements[buffer];
	uint64_t address = place->physical & ~(uint64_t)((large ? SIM_LARGE_PAGE_SIZE : PAGE_SIZE) - 1);

	if (buffer < PROGRAM_COUNT && card->sim->conditions & SIM_UNMAPPED_CODE)
		return 0;
	return (place->system ? address | SYSTEM_PAGE : address + carve_out(chip)) | VALID | ANY_ACCESS |
	       (chip->gfx >= 12			     ? BIT(63)
		: large && !translates_further(chip) ? BIT(54)
						     : 0);
}

static uint64_t directory_entry(const struct sim_card *card, size_t space, unsigned level)
{
	uint64_t flags = level == 2 ? BLOCK_FRAGMENT_9 : level == 1 ? TRANSLATE_FURTHER : 0;

	return table_address(card->chip, space, card->sim->conditions & SIM_LOOPING_TABLES ? level : level - 1) |
	       VALID | (translates_further(card->chip) ? flags : 0);
}

static void fill_table(const struct sim_card *card, uint64_t offset, uint32_t *words)
{
	const struct sim_chip *chip = card->chip;
	size_t space = offset / TABLE_ROOM / LEVELS_MAX;
	unsigned level = offset / TABLE_ROOM % LEVELS_MAX, vmid = vmids[space],
		 bits = chip->gfx < 9 ? OLD_BLOCK_BITS : 9;

	for (unsigned buffer = 0; buffer < BUFFER_COUNT && level <= depth_of(chip, vmid); buffer++) {
		uint64_t address = vmid ? sim_buffer_address(chip, vmid, buffer) : sim_placements[buffer].offset;
		uint64_t at = (address / PAGE_SIZE >> level * bits & (BIT(bits) - 1)) * 8 - offset % TABLE_ROOM;
		unsigned leaf = chip->gfx >= 9 && sim_placements[buffer].offset >= SIM_LARGE_PAGE_SIZE;
		uint64_t entry = level == leaf ? page_entry(card, buffer, leaf) : directory_entry(card, space, level);

		if (level >= leaf && at < PAGE_SIZE &&
		    (vmid || buffer == BUFFER_FENCES || buffer == BUFFER_COMMANDS || buffer == BUFFER_USER_MQD))
			memcpy((char *)words + at, &entry, sizeof(entry));
	}
}

static void fill_code(struct sim_card *card, enum sim_program_id id, uint32_t *words)
{
	const struct sim_program *program = sim_program(card->chip, id);
	uint32_t *code = words + SIM_CODE_OFFSET / 4;

	for (unsigned i = 0; i < program->word_count + 48; i++)
		code[i] = i < program->word_count ? program->words[i] : card->chip->gfx < 10 ? 0 : S_CODE_END;
	if (id == PROGRAM_KERNEL)
		sim_queue_fill_descriptor(card->chip, words);
}

/* Returns which buffer the page is, or BUFFER_COUNT. */
static unsigned fill_page(struct sim_card *card, bool system, uint64_t address, uint32_t *words)
{
	unsigned buffer = 0;

	while (buffer < BUFFER_COUNT &&
	       (sim_placements[buffer].system != system || sim_placements[buffer].physical != address))
		buffer++;
	if (buffer < PROGRAM_COUNT)
		fill_code(card, buffer, words);
	else if (buffer == BUFFER_COMMANDS)
		sim_rings_fill_commands(card->chip, words);
	else if (buffer == BUFFER_FENCES)
		sim_rings_fill_fences(card, words);
	else if (buffer == BUFFER_USER_RING)
		sim_rings_fill_user_ring(card, words);
	else if (buffer == BUFFER_USER_MQD)
		sim_rings_fill_user_mqd(card, words);
	else if (buffer == BUFFER_AQL_QUEUE)
		sim_queue_fill_packets(card, words);
	else if (buffer == BUFFER_ARGUMENTS)
		sim_queue_fill_arguments(card, words);
	else if (!system && address - TABLES < ARRAY_SIZE(vmids) * LEVELS_MAX * TABLE_ROOM)
		fill_table(card, address - TABLES, words);
	return buffer;
}

ssize_t sim_memory_read(struct sim_card *card, bool system, uint64_t address, void *buffer, size_t size)
{
	uint64_t vram_size = (uint64_t)card->chip->vram_mib << 20;
	bool code = false;

	if (!system && (size % 4 || address % 4 || address >= vram_size))
		return size % 4 || address % 4 ? -EINVAL : -ENXIO;
	size = system ? size : MIN(size, vram_size - address);
	card->shared->counts.memory_reads++;
	for (size_t done = 0; done < size;) {
		uint32_t words[SIM_PAGE_WORDS] = { 0 };
		uint64_t within = (address + done) % PAGE_SIZE;
		unsigned found = fill_page(card, system, address + done - within, words);

		if (system && found == BUFFER_COUNT)
			return -EPERM;
		code = code || found < PROGRAM_COUNT;
		done += (size_t)sim_copy_out(words, sizeof(words), (char *)buffer + done, size - done, within);
	}
	card->shared->counts.code_reads += code;
	return (ssize_t)size;
}

/* An unassigned VMID keeps its initial, empty table. */
uint64_t sim_root_table(const struct sim_chip *chip, unsigned vmid)
{
	size_t space = 0;

	while (space < ARRAY_SIZE(vmids) && vmids[space] != vmid)
		space++;
	return table_address(chip, space, depth_of(chip, vmid));
}

static uint64_t last_page(const struct sim_chip *chip, unsigned vmid)
{
	return vmid ? BIT(chip->gfx < 9 ? 24 : 36) - 1 : sim_space_start(chip, 0) / PAGE_SIZE + TABLE_ROOM / 8 - 1;
}

static bool read_old_register(const struct sim_chip *chip, uint32_t offset, uint32_t *value)
{
	uint64_t vram_end = vram_start(chip) + ((uint64_t)chip->vram_mib << 20) - 1;

	if (offset == 0x504 || offset == 0x505) /* VM_CONTEXTn_CNTL */
		*value = offset == 0x504 ? 1 : 1 | 1 << 1 | (OLD_BLOCK_BITS - 9) << 24;
	else if (offset - 0x54f < 8 || offset - 0x50e < 8)
		*value = (uint32_t)(sim_root_table(chip, offset >= 0x54f ? offset - 0x54f : offset - 0x50e + 8) /
				    PAGE_SIZE);
	else if (offset == 0x557)
		*value = (uint32_t)(sim_space_start(chip, 0) / PAGE_SIZE);
	else if (offset == 0x55f || offset == 0x560)
		*value = (uint32_t)last_page(chip, offset - 0x55f);
	else if (offset == 0x809) /* MC_VM_FB_LOCATION */
		*value = (uint32_t)(vram_end >> 24 << 16 | vram_start(chip) >> 24);
	else
		return false;
	return true;
}

static uint32_t context_control(const struct sim_chip *chip, unsigned vmid)
{
	return vmid && translates_further(chip) ? 1 | 2 << 1 | 9 << 3 : 1 | depth_of(chip, vmid) << 1;
}

bool sim_memory_read_register(const struct sim_chip *chip, uint32_t offset, uint32_t *value)
{
	/* The 16 pairs of _BASE_ADDR are followed by those of _START_ADDR and of _END_ADDR. */
	static const struct hub {
		uint32_t control, base, fb_offset, fb_location;
	} hubs[] = { { 0x2880, 0x28eb, 0x296b, 0x2980 },
		     { 0x285c, 0x28c7, 0x2947, 0x295c },
		     { 0x28e8, 0x2953, 0x2807, 0x28d8 },
		     { 0x2884, 0x28ef, 0x2807, 0x2874 } };

	if (chip->gfx < 9)
		return read_old_register(chip, offset, value);

	const struct hub *hub = &hubs[chip->gfx - 9];
	uint32_t index = offset - hub->base, vmid = index / 2 % 16;
	const uint64_t pairs[] = { sim_root_table(chip, vmid) | VALID, vmid ? 0 : sim_space_start(chip, 0) / PAGE_SIZE,
				   last_page(chip, vmid) };

	if (offset - hub->control < 16)
		*value = context_control(chip, offset - hub->control);
	else if (index < 32 * ARRAY_SIZE(pairs))
		*value = (uint32_t)(pairs[index / 32] >> index % 2 * 32);
	else if (offset == hub->fb_offset)
		*value = (uint32_t)(carve_out(chip) >> 24);
	else if (offset - hub->fb_location < 2)
		*value = (uint32_t)(vram_start(chip) >> 24) + (offset - hub->fb_location) * ((chip->vram_mib - 1) >> 4);
	else
		return false;
	return true;
}
