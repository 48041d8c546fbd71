/* The signs of a hang that need no fences: status registers that freeze or stay busy, and resets. Using or closing the
 * node restarts the card's suspend timer, so keep it open only while the card has work. */
#pragma once
#include "core/device/registers.h"
#include "core/device/reset.h"
#include "decode/waves/capture.h"

#define FREEZE_REGISTERS 3

struct xcc_status {
	struct asic_register reg[FREEZE_REGISTERS];
	uint32_t value[FREEZE_REGISTERS];
	int64_t frozen_ns; /* Since when it has been busy with unchanged values; else NEVER. */
	int64_t unbroken_ns; /* The same, but the values may change while it never runs out of waves. */
};

struct status_freeze {
	const struct gpu *gpu;
	bool reads_registers;
	int node; /* Negative while it is closed. */
	struct registers *registers; /* NULL while it is closed, and if they may not or cannot be read. */
	size_t reg_count, xcc_count;
	struct xcc_status xcc[SHAPE_XCCS_MAX]; /* Only root can read those after the first. */
	int64_t asked_ns, sampled_ns; /* The last sample's start and end: a whole reset can lie between. */

	struct reset_detector resets;
};

void status_freeze_init(struct status_freeze *freeze, const struct gpu *gpu, bool reads_registers);
/* Both are idempotent. */
void status_freeze_open(struct status_freeze *freeze);
void status_freeze_close(struct status_freeze *freeze);

/* Reads the registers once. That keeps GFXOFF off for 100 ms, and waits for the end of a reset. */
void status_freeze_sample(struct status_freeze *freeze);
/* The XCC whose work has been unbroken for longest. */
const struct xcc_status *status_freeze_longest(const struct status_freeze *freeze);
bool xcc_status_has_waves(const struct xcc_status *xcc);
/* How many resets have begun since the last call, while the node was open. Touches no hardware. */
unsigned status_freeze_count_resets(struct status_freeze *freeze);
