/* The reads for one sample: a plan's registers in adjacent runs, minus those that this card lacks or refuses. */
#pragma once
#include "core/monitor/plan.h"

struct reads {
	struct read_run {
		enum register_access method;
		uint32_t first, count, index;
	} run[PLAN_REGISTERS_MAX];
	size_t run_count;
	const char *why_left_out[PLAN_REGISTERS_MAX]; /* NULL for a register that is read. */
};

/* Tries each register once. Fails if the card is gone; -ENOTSUP if it refuses GRBM_STATUS, or all of them. */
int reads_probe(struct reads *reads, const struct plan *plan, const struct gpu *gpu, struct registers *registers,
		struct error *err);
/* Does not write the values of the registers that are left out. */
int reads_fetch(const struct reads *reads, struct registers *registers, uint32_t *values);
