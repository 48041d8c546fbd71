/* Real machine code for the simulated waves to run. */
#pragma once
#include "sim/card/chip.h"

#define SIM_SPOTS_MAX 6

enum sim_program_id { PROGRAM_PIXEL, PROGRAM_VERTEX, PROGRAM_KERNEL, PROGRAM_STUCK, PROGRAM_COUNT };

enum sim_wait {
	WAITS_FOR_NOTHING,
	WAITS_FOR_LOAD,
	WAITS_FOR_SAMPLE,
	WAITS_FOR_SCALAR,
	WAITS_FOR_LOCAL,
	WAITS_FOR_EXPORT,
	WAITS_FOR_BARRIER,
	WAITS_COUNT
};

struct sim_spot {
	unsigned offset, percent; /* In bytes; of the waves of a draw or dispatch. A list ends with 0 percent. */
	enum sim_wait wait;
	const char *mnemonic;
};

struct sim_program {
	unsigned word_count;
	const uint32_t *words;
	struct sim_spot spot[SIM_SPOTS_MAX];
};

const struct sim_program *sim_program(const struct sim_chip *chip, enum sim_program_id id);
unsigned sim_program_lanes(const struct sim_chip *chip, enum sim_program_id id);
unsigned sim_program_vgprs(enum sim_program_id id);
unsigned sim_program_sgprs(const struct sim_chip *chip);
/* *_PGM_RSRC1 */
uint32_t sim_program_resources(const struct sim_chip *chip, enum sim_program_id id);
