/* The options of `wavetop waves`, in its own spelling and in umr's. */
#pragma once
#include "cli/machine.h"
#include "cli/waves/code_objects.h"
#include "core/shaders/search.h"
#include "output/waves/print.h"

struct waves_options {
	struct machine_options machine;
	struct shader_search search; /* Except its code objects. */
	bool user_queue;
	struct code_object_options code_objects;
	bool halt, json, tui, force;
	struct wave_format format;
	const char *save, *from;
	const struct asic_chip *chip; /* --gfx */
	bool umr_flag;
	int regs_chosen, umr_chosen; /* A bit for each name given to --regs and to -O. */
};

extern const struct cli_option waves_option_table[];

/* As options_parse(), and refuses options that contradict each other. */
int waves_parse_options(struct invocation *call, struct waves_options *options);
