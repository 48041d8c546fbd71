/* Reading the GPRs of halted waves while there is time. */
#pragma once
#include "core/waves/wave_probe.h"

struct gpr_budget {
	/* Asked after each read. Once it says no, that read is dropped and no other is made. */
	bool (*lasts)(void *context);
	void *context;
};

/* `regs` is a set of enum register_group. The capture must be grouped: one wave of each group comes first. What is
 * not reached stays unknown, and a note says so. */
void wave_read_gprs(struct wave_probe *probe, struct wave_capture *capture, unsigned regs, struct gpr_budget budget);
