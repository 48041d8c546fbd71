/* The kernel's devcoredump of a card (drivers/base/devcoredump.c). It keeps one for each card, for five minutes, and
 * drops any other meanwhile. Reading it leaves it in place; writing to it, which wavetop never does, removes it. */
#pragma once
#include "core/device/gpu.h"

/* Its number, which is never used twice; 0 if the card has none. Needs no root, and does not touch the card. */
uint64_t dump_find(const struct gpu *gpu);
/* The path of its text, which only root may read. Returns `out`. */
char *dump_path(char out[HOST_PATH_MAX], uint64_t number);
