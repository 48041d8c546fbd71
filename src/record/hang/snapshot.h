/* A capture that the user asks for: what a hang's would hold, of whatever the card is doing now. */
#pragma once
#include <stdatomic.h>

#include "record/hang/capture.h"

/* Reads the card into a zeroed `capture`. With `halt`, the waves are halted for a moment, to add their GPRs. A card
 * that sleeps is not woken. */
void snapshot_read(struct hang_capture *capture, const struct gpu *gpu, bool halt);
/* Adds whether the job progresses, the rows, the process and the card's pending devcoredump, and writes what is not yet
 * on disk. `cancelled` (may be NULL) cuts the devcoredump short. */
int snapshot_save(struct hang_capture *capture, const struct hang_setup *setup, const atomic_bool *cancelled,
		  struct error *err);
