/* Where each buffer is, in its address space and in physical memory. */
#include "sim/shader/memory.h"

const struct sim_placement sim_placements[BUFFER_COUNT] = {
	[BUFFER_FENCES] = { 0x1000, true, 0x149001000 },
	[BUFFER_COMMANDS] = { 0x2000, true, 0x14a7c3000 },
	[BUFFER_AQL_QUEUE] = { 0x8000, true, 0x151200000 },
	[BUFFER_ARGUMENTS] = { 0x9000, true, 0x151377000 },
	[BUFFER_USER_RING] = { 0xc000, true, 0x151400000 },
	[BUFFER_USER_MQD] = { 0xd000, true, 0x151500000 },
	[PROGRAM_PIXEL] = { 0x104000, false, 0x2345000 },
	[PROGRAM_VERTEX] = { 0x110000, true, 0x162b40000 },
	[PROGRAM_STUCK] = { 0x12c000, false, 0x2711000 },
	[PROGRAM_KERNEL] = { SIM_LARGE_PAGE_SIZE + 0x31000, false, 0x4031000 }, /* In a large page, from gfx9. */
};

uint64_t sim_space_start(const struct sim_chip *chip, unsigned vmid)
{
	if (chip->gfx < 9)
		return vmid == 0 ? 0xff00000000 : vmid == SIM_VMID ? 0x100000000 : 0x200000000;
	return vmid == 0 ? 0x7fff00000000 : vmid == SIM_VMID ? 0x800100000000 : 0x7f3a40000000;
}

uint64_t sim_buffer_address(const struct sim_chip *chip, unsigned vmid, unsigned buffer)
{
	return sim_space_start(chip, vmid) + sim_placements[buffer].offset;
}

uint64_t sim_program_address(const struct sim_chip *chip, unsigned vmid, enum sim_program_id id)
{
	return sim_buffer_address(chip, vmid, id) + SIM_CODE_OFFSET;
}
