/* How a card is tuned, from the text of its overdrive files and of pp_power_profile_mode. */
#pragma once
#include <stddef.h>

#include "base/dict.h"

/* pp_od_clk_voltage, or a file of gpu_od/fan_ctrl. Sets a key such as "tuning.voltage_offset" to "-50 mV" for each
 * section that it knows. The text may hold NULs. */
void tuning_parse_overdrive(const char *text, size_t size, struct dict *settings);
/* Sets "tuning.power_profile" to the name that has a star. */
void tuning_parse_profile(const char *text, struct dict *settings);
