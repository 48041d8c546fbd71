/* What a card is and what it is called. Neither call wakes a sleeping card. */
#pragma once
#include "core/device/gpu.h"

/* Sets gpu->asic and gpu->apu. */
void identify_chip(struct gpu *gpu);
/* Sets gpu->name. `pci_name` is the host's, and may be empty. */
void identify_name(struct gpu *gpu, const char *pci_name);
