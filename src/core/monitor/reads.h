/* The calls that fetch one sample: a plan's registers, less those that this card lacks or refuses, in adjacent runs. */
#pragma once
#include "core/monitor/plan.h"

struct reads {
	struct read_run {
		enum register_access way;
		uint32_t first, count, index;
	} run[PLAN_REGISTERS_MAX];
	size_t run_count;
	const char *why_left_out[PLAN_REGISTERS_MAX]; /* NULL for a register that is read. */
};

/* Tries each register once. Fails if the card is gone; -ENOTSUP if it refuses what matters. */
int reads_settle(struct reads *reads, const struct plan *plan, const struct gpu *gpu, struct registers *registers,
		 struct error *err);
/* Leaves alone the values of the registers that are left out. */
int reads_fetch(const struct reads *reads, struct registers *registers, uint32_t *values);
