/* The reads for one sample: a plan's registers in adjacent runs, minus those that this card lacks or refuses. */
#pragma once
#include "core/monitor/plan.h"

#define LIGHT_CALLS_MAX 3

struct read_runs {
	struct read_run {
		enum register_access method;
		uint32_t first, count, index;
	} run[PLAN_REGISTERS_MAX];
	size_t count;
};

struct reads {
	struct read_runs all;
	/* A light sample is GRBM_STATUS and the registers of the copy and video engines. Where that would be more than
	 * LIGHT_CALLS_MAX calls, only a share of the samples has the engines. */
	struct read_runs light, status_alone;
	double light_share;
	const char *why_left_out[PLAN_REGISTERS_MAX]; /* NULL for a register that is read. */
};

/* Tries each register once. Fails if the card is gone; -ENOTSUP if it refuses GRBM_STATUS, or all of them. */
int reads_probe(struct reads *reads, const struct plan *plan, const struct gpu *gpu, struct registers *registers,
		struct error *err);
/* Does not write the values of the registers that are not in `runs`. */
int reads_fetch(const struct read_runs *runs, struct registers *registers, uint32_t *values);
