/* Halts all of a card's waves, which freezes its desktop, for at most HALT_LIMIT_NS. Only one wavetop halts a card at a
 * time, and the waves resume even if it is killed. Safe on any thread. */
#pragma once
#include "core/waves/wave_probe.h"

#define HALT_LIMIT_NS (500 * MILLISECOND)

struct wave_halt;

/* Waits if another wavetop is halting the card. A failed halt is undone, or the error says how to resume. Waves that
 * start later are not halted. */
int wave_halt_begin(const struct wave_probe *probe, struct wave_halt **out, struct error *err);
/* The time available for reading, which is less where jobs time out soon. */
int64_t wave_halt_work_ns(const struct wave_halt *halt);
/* True if the waves have stayed halted since wave_halt_begin(). */
bool wave_halt_holds(const struct wave_halt *halt);
/* Resumes and frees. Returns the time halted, and adds it to `capture`, which also learns if waves may still be halted.
 * Beside a ROCm process it goes on resuming for a third of a second. */
int64_t wave_halt_end(struct wave_halt *halt, struct wave_capture *capture);

/* For `wavetop resume`: resumes all waves, whoever halted them. First waits for another wavetop's halt to end. */
int wave_resume(const struct wave_probe *probe, struct error *err);
