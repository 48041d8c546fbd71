/* Blocks of which a card has several copies, each with its registers at another address: an MI300's graphics blocks
 * (XCCs), DMA engines and memory hubs, and the video engines of large cards. Copies are numbered as the driver numbers
 * them, without the harvested ones. Reads only sysfs. */
#pragma once
#include "core/device/gpu.h"

/* At least 1. */
unsigned block_copies(const struct gpu *gpu, enum asic_ip ip);
/* Rebases the block's registers in `map`, which starts as gpu->asic, to that copy. False if the card lacks it. */
bool block_choose(const struct gpu *gpu, enum asic_ip ip, unsigned copy, struct asic *map);
/* Reads a copy's register segment bases from its ip_discovery directory. Returns their number. */
size_t block_read_bases(const struct gpu *gpu, const char *dir, uint32_t bases[ASIC_SEGMENTS]);
