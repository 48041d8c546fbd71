/* The user queue of a ROCm load: its AQL packets, the kernel that they dispatch, and its hardware descriptor. */
#pragma once
#include "sim/card/registers.h"

#define SIM_AQL_QUEUE_SIZE 4096
#define SIM_HQD_WORDS 56

/* These fill zeroed memory. */
void sim_queue_fill_packets(struct sim_card *card, uint32_t *words);
void sim_queue_fill_arguments(struct sim_card *card, uint32_t *words);
void sim_queue_fill_descriptor(const struct sim_chip *chip, uint32_t *words);
/* CP_MQD_BASE_ADDR to CP_HQD_PQ_WPTR_HI. The driver's copy in memory has no VMID: the firmware gives it one. */
void sim_queue_fill_hqd(struct sim_card *card, unsigned vmid, uint32_t words[SIM_HQD_WORDS]);

/* The offset of CP_MQD_BASE_ADDR. */
uint32_t sim_queue_first_register(const struct sim_chip *chip);
/* The queue's registers in this bank, and the table of each VMID's PASID. False for any other `offset`. */
bool sim_queue_read_register(struct sim_card *card, const struct sim_bank *bank, uint32_t offset, uint32_t *value);
/* What the firmware puts in a wave's trap temporaries, by their number. The wave is of the packet before the read
 * index. False for a register that it leaves alone. */
bool sim_queue_ttmp(const struct sim_card *card, const struct sim_wave *wave, uint32_t ttmp, uint32_t *value);
