/* The verbs of `wavetop reg`. Each returns the exit status. */
#pragma once
#include "cli/machine.h"
#include "decode/registers.h"

struct reg_options {
	struct machine_options machine;
	const char *gfx;
	struct register_bank bank;
	uint32_t engine;
	int64_t interval_ns, duration_ns, count;
	bool json, force, wake;
};

struct reg_request {
	const struct invocation *call;
	struct reg_options options;
	char **operands; /* Those after the verb. */
	size_t operand_count;
	const struct asic *asic; /* Its chip is known. */
	const struct gpu *gpu; /* NULL for the first three verbs, which touch no card. */
};

int reg_list(const struct reg_request *request);
int reg_search(const struct reg_request *request);
int reg_decode(const struct reg_request *request);
int reg_read(const struct reg_request *request);
int reg_watch(const struct reg_request *request);
int reg_write(const struct reg_request *request);

/* A document that says which chip, and for a live value which card and bank, it is about. */
struct json_object *reg_new_document(const struct reg_request *request);
/* "NAME = 0x00000000", with the bank and the label of simulated data, and no newline. */
void reg_print_heading(const struct reg_request *request, const struct asic_register *reg, uint32_t value);
/* The heading and the fields, or the same as JSON. */
void reg_print_value(const struct reg_request *request, const struct register_target *target, uint32_t value);
