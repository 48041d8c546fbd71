/* Hang detection without root: status registers that freeze while the GPU is busy, and resets. Using or closing the
 * node restarts the card's suspend timer, so keep it open only while the card has work. */
#pragma once
#include "core/device/registers.h"
#include "core/device/reset.h"

#define FREEZE_REGISTERS 3

struct status_freeze {
	const struct gpu *gpu;
	bool reads_registers;
	int node; /* Negative while it is closed. */
	struct registers *registers; /* NULL while it is closed, and if they may not or cannot be read. */
	struct asic_register reg[FREEZE_REGISTERS];
	size_t reg_count;

	uint32_t value[FREEZE_REGISTERS];
	int64_t frozen_ns; /* Since when the GPU has been busy with unchanged values; else NEVER. */
	uint64_t changes; /* Distinguishes one freeze from the next. */

	struct reset_detector resets;
};

void status_freeze_init(struct status_freeze *freeze, const struct gpu *gpu, bool reads_registers);
/* Both are idempotent. */
void status_freeze_open(struct status_freeze *freeze);
void status_freeze_close(struct status_freeze *freeze);

/* Reads the registers once. That keeps GFXOFF off for 100 ms, and waits for the end of a reset. */
void status_freeze_sample(struct status_freeze *freeze);
/* Whether a reset has begun or ended since the last call, while the node was open. Touches no hardware. */
bool status_freeze_saw_reset(struct status_freeze *freeze);
