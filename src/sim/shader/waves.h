/* The waves in a card's slots. Like the registers, they are a function of time, which halting stops. */
#pragma once
#include "sim/card/registers.h"

#define SIM_SQ_CMD 0x237b
#define SIM_WAVE_WORDS_MAX 32

/* As the driver is asked: from gfx10, `cu` is wgp << 2 | simd. */
struct sim_slot {
	uint32_t se, sh, cu, simd, wave;
};

/* gfx_v*_read_wave_data(). Returns how many words. */
size_t sim_wave_read(struct sim_card *card, const struct sim_slot *slot, uint32_t words[SIM_WAVE_WORDS_MAX]);
/* gfx_v*_read_wave_sgprs() and _vgprs(). */
void sim_wave_read_gprs(struct sim_card *card, const struct sim_slot *slot, bool vector, uint32_t lane, uint32_t first,
			uint32_t count, uint32_t *words);
void sim_waves_command(struct sim_card *card, const struct sim_bank *bank, uint32_t command);
size_t sim_waves_list(struct sim_card *card, struct sim_wave *waves, size_t capacity);
