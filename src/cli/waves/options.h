/* The options of `wavetop waves`, in its own spelling and in umr's. */
#pragma once
#include "cli/machine.h"
#include "cli/waves/print.h"

struct waves_options {
	struct machine_options machine;
	const char *target; /* The operand; NULL without one, and for "none". */
	bool halt, json, tui, force;
	struct wave_format format;
	const char *save, *from;
	const struct asic_chip *chip; /* --gfx */
	bool umr_flag;
};

/* As options_parse(), and refuses options that contradict each other. */
int waves_parse_options(struct invocation *call, struct waves_options *options);
