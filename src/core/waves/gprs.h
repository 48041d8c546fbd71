/* Reads the GPRs of halted waves within a time budget. */
#pragma once
#include "core/waves/wave_probe.h"

struct gpr_budget {
	/* Called after each read. Once it returns false, that read is discarded and reading stops. */
	bool (*has_time)(void *context);
	void *context;
};

/* `regs` is a set of enum register_group. The capture must be grouped: one wave of each group is read first. GPRs that
 * are not read stay unknown, with a note. */
void wave_read_gprs(struct wave_probe *probe, struct wave_capture *capture, unsigned regs, struct gpr_budget budget);
