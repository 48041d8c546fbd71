/* Whether a card can runtime-suspend. Asking never wakes it. */
#pragma once
#include "core/device/gpu.h"

/* How long the card must be left alone before it suspends; -1 if it cannot now, as with a display connected. */
int64_t runtime_pm_delay_ns(const struct gpu *gpu);
