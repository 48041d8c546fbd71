#include "sim/shader/programs.h"

static const struct sim_program programs[][PROGRAM_COUNT] = {
#include "sim/shader/programs.inc"
};

const struct sim_program *sim_program(const struct sim_chip *chip, enum sim_program_id id)
{
	return &programs[chip->gfx - 6][id];
}

unsigned sim_program_lanes(const struct sim_chip *chip, enum sim_program_id id)
{
	return chip->gfx < 10 || id == PROGRAM_PIXEL || id == PROGRAM_STUCK ? 64 : 32;
}

unsigned sim_program_vgprs(enum sim_program_id id)
{
	static const unsigned counts[PROGRAM_COUNT] = { 24, 16, 32, 16 };

	return counts[id];
}

unsigned sim_program_sgprs(const struct sim_chip *chip)
{
	return chip->gfx < 10 ? 32 : 106;
}

uint32_t sim_program_resources(const struct sim_chip *chip, enum sim_program_id id)
{
	const uint32_t float_mode = 0xc0 << 12;
	bool by_eights = sim_program_lanes(chip, id) == 32 || sim_chip_has(chip, CHIP_COMPUTE_ONLY);

	return (sim_program_vgprs(id) / (by_eights ? 8 : 4) - 1) |
	       (chip->gfx < 10 ? (sim_program_sgprs(chip) / 8 - 1) << 6 : 0) | float_mode;
}
