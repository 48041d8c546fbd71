/* The task that samples one card's status registers. Time is cut into slots of 1/rate, and each slot is sampled once,
 * at a random offset: a fixed rate would alias with the frame rate. Samples wait in a bounded ring for one reader. */
#pragma once
#include "core/monitor/plan.h"

struct sample {
	int64_t time_ns;
	uint32_t value[]; /* One for each register of the plan. */
};

/* Since the start. */
struct sampler_counts {
	uint64_t taken, working; /* Working: those in which the GPU had work. */
	uint64_t all_ones; /* Dropped, because the card read all ones, as without power. */
	uint64_t skipped; /* Not taken, because the ring was full. */
	bool failing; /* It could not open or read the card, and has taken no sample since. */
};

struct sampler;

/* `gpu` and `plan` must outlive it. */
struct sampler *sampler_new(const struct gpu *gpu, enum register_access access, const struct plan *plan, int rate_hz);
void sampler_free(struct sampler *sampler);

/* Before the start, for a card that may be woken: opens it now, so that errors are reported at once. Notes in `absent`
 * the registers that the card lacks or refuses. */
int sampler_check(struct sampler *sampler, struct dict *absent, struct error *err);
int sampler_start(struct sampler *sampler, int64_t origin_ns, struct error *err);
void sampler_stop(struct sampler *sampler);

/* The rest is safe on any thread. While it does not poll, the sampler keeps no file open. */
void sampler_set_polling(struct sampler *sampler, bool polling);
/* While light, it reads only the registers of bit_group_is_light(). */
void sampler_set_light(struct sampler *sampler, bool light);
struct sampler_counts sampler_counts(const struct sampler *sampler);
/* The time of the newest sample; 0 before the first. */
int64_t sampler_last_taken(const struct sampler *sampler);
/* When the read in progress began; NEVER if there is none. The ioctl blocks for the whole of a reset. */
int64_t sampler_blocked_since(const struct sampler *sampler);
/* Returns true, with the cause, once per run of failures. */
bool sampler_take_failure(struct sampler *sampler, struct error *err);

/* For the one reader: the oldest sample, or NULL; it is valid until sampler_pop(). */
const struct sample *sampler_peek(struct sampler *sampler);
void sampler_pop(struct sampler *sampler);
/* The reader must drain the ring at least this often. */
int64_t sampler_drain_period(const struct sampler *sampler);
