/* What is in the card's memory, and the page tables that lead to it. Each page is made when it is read. */
#pragma once
#include <sys/types.h>

#include "sim/card/card.h"
#include "sim/shader/programs.h"

#define SIM_PAGE_WORDS 1024
#define SIM_LARGE_PAGE_SIZE 0x200000
#define SIM_CODE_OFFSET 0x100 /* Of a program in its page. A kernel's descriptor comes before it. */
#define SIM_ROCM_QUEUE 2 /* On the first pipe of the first compute engine. */

/* A page each. The first ones hold the programs, by enum sim_program_id. */
enum sim_buffer {
	BUFFER_COMMANDS = PROGRAM_COUNT,
	BUFFER_FENCES,
	BUFFER_AQL_QUEUE,
	BUFFER_ARGUMENTS,
	BUFFER_USER_RING,
	BUFFER_USER_MQD,
	BUFFER_COUNT
};

extern const struct sim_placement {
	uint32_t offset; /* From the start of the address space's buffers. */
	bool system;
	uint64_t physical;
} sim_placements[BUFFER_COUNT];

/* Without the sign extension of the upper half. */
uint64_t sim_space_start(const struct sim_chip *chip, unsigned vmid);
uint64_t sim_buffer_address(const struct sim_chip *chip, unsigned vmid, unsigned buffer);
uint64_t sim_program_address(const struct sim_chip *chip, unsigned vmid, enum sim_program_id id);

uint64_t sim_root_table(const struct sim_chip *chip, unsigned vmid);

/* amdgpu_ttm_vram_read() and amdgpu_iomem_read(). */
ssize_t sim_memory_read(struct sim_card *card, bool system, uint64_t address, void *buffer, size_t size);
/* False if `offset` is no register of the graphics hub's VM. */
bool sim_memory_read_register(const struct sim_chip *chip, uint32_t offset, uint32_t *value);
