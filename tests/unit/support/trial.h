/* One run of a command on a fresh simulated machine and the virtual clock. */
#pragma once
#include "sim/sim.h"
#include "support/saboteur.h"

enum scenario_trait {
	AS_USER = 1 << 0,
	ASLEEP = 1 << 1, /* The card has suspended before the command starts. */
	ON_TERMINAL = 1 << 2, /* SIGTERM ends the command after a while. */
	WRITES_REGISTERS = 1 << 3,
	PRINTS_JSON = 1 << 4, /* And the same each time. */
	OLD_KERNEL = 1 << 5,
};

struct scenario {
	const char *chip, *load, *line;
	unsigned traits;
};

struct trial {
	int status;
	char *output, *messages;
	struct sim_audit audit;
	int open_on_host, open_here; /* Descriptors left behind. */
};

/* Takes over the process's standard input and output and its current folder, which is emptied after each run. */
void trial_prepare(const struct scenario *scenario);
struct trial trial_run(const struct scenario *scenario, const struct sabotage *sabotage);
void trial_clear(struct trial *trial);
