/* A card's registers. Offsets are in dwords, with the segment's base added. */
#pragma once
#include "sim/card/card.h"

#define SIM_GRBM_STATUS 0x2004
#define SIM_BROADCAST UINT32_MAX

struct sim_bank {
	bool by_grbm, by_srbm;
	uint32_t se, sh, instance, me, pipe, queue, vmid;
};

/* Whether the driver's ioctl reads it for anyone. */
bool sim_register_is_allowed(const struct sim_chip *chip, uint32_t offset);
/* A status register while a mask of BLOCK() is busy. */
uint32_t sim_status_register(const struct sim_chip *chip, uint32_t offset, unsigned blocks);
/* `bank` may be NULL. */
void sim_registers_read(struct sim_card *card, const struct sim_bank *bank, uint32_t first, uint32_t count,
			uint32_t *values);
void sim_register_write(struct sim_card *card, const struct sim_bank *bank, uint32_t offset, uint32_t value);

#define SIM_BAR_SIZE (256 * 1024)
/* Copies the status registers into an image of the register BAR. */
void sim_registers_refresh_bar(struct sim_card *card, volatile uint32_t *words);
