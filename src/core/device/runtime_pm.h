/* Whether a card can runtime-suspend. Asking never wakes it. */
#pragma once
#include "core/device/gpu.h"

/* The autosuspend delay; -1 if the card cannot suspend now, as with a display connected. */
int64_t runtime_pm_delay_ns(const struct gpu *gpu);
