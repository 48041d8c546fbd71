/* The kernel's rings and the jobs in them, made from the fence numbers. */
#pragma once
#include "sim/card/card.h"

#define SIM_RING_WORDS 2048

struct sim_ring {
	uint32_t read, write, driver_write; /* As amdgpu_ring_NAME has them, before the ring. */
	uint32_t words[SIM_RING_WORDS];
};

/* The card has one ring for each engine. NULL if it lacks this one. */
const char *sim_ring_name(const struct sim_chip *chip, enum sim_engine engine);
/* `hung` says that the first pending job on the graphics ring runs the stuck shader. */
void sim_ring_fill(const struct sim_chip *chip, enum sim_engine engine, const struct sim_work *work, bool hung,
		   struct sim_ring *ring);
/* These fill a zeroed page. */
void sim_rings_fill_commands(const struct sim_chip *chip, uint32_t *words);
void sim_rings_fill_fences(struct sim_card *card, uint32_t *words);
/* The pages of amdgpu's user queue: its ring with the pointers, and its descriptor with the fence. */
void sim_rings_fill_user_ring(const struct sim_card *card, uint32_t *words);
void sim_rings_fill_user_mqd(const struct sim_card *card, uint32_t *words);
