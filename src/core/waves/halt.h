/* Halting all of a card's waves, which freezes its desktop, for at most HALT_LIMIT_NS. One wavetop at a time halts a
 * card, and the waves run again whatever becomes of it. Any thread may do this. */
#pragma once
#include "core/waves/wave_probe.h"

#define HALT_LIMIT_NS (500 * MILLISECOND)
/* What is left to work in, after allowing for the resuming. */
#define HALT_WORK_NS (430 * MILLISECOND)

struct wave_halt;

/* Waits if another wavetop is halting the card. A failed halt is undone, or the message names the rescue. Waves that
 * start later are not halted. */
int wave_halt_begin(const struct wave_probe *probe, struct wave_halt **out, struct error *err);
/* If this is true, the waves have been halted all the time since then. */
bool wave_halt_holds(const struct wave_halt *halt);
/* Resumes and frees. Fails only if the waves may still be halted. */
int wave_halt_end(struct wave_halt *halt, int64_t *halted_ns, struct error *err);

/* The rescue: resumes all waves, whoever halted them. Another wavetop's halt is first given its time. */
int wave_resume(const struct wave_probe *probe, struct error *err);
