#include "decode/sensors/throttle.h"

#include <math.h>

#include "base/text.h"
#include "metric/heat.h"

static const char *const words[THROTTLER_COUNT] = {
	[THROTTLER_PPT0] = "package power",
	[THROTTLER_PPT1] = "package power (PPT1)",
	[THROTTLER_PPT2] = "package power (PPT2)",
	[THROTTLER_PPT3] = "package power (PPT3)",
	[THROTTLER_SPL] = "sustained power",
	[THROTTLER_FPPT] = "fast package power",
	[THROTTLER_SPPT] = "slow package power",
	[THROTTLER_SPPT_APU] = "slow APU power",
	[THROTTLER_TDC_GFX] = "graphics current",
	[THROTTLER_TDC_SOC] = "SoC current",
	[THROTTLER_TDC_MEM] = "memory current",
	[THROTTLER_TDC_VDD] = "core rail current",
	[THROTTLER_TDC_CVIP] = "vision processor current",
	[THROTTLER_EDC_CPU] = "peak CPU current",
	[THROTTLER_EDC_GFX] = "peak graphics current",
	[THROTTLER_APCC] = "peak current control",
	[THROTTLER_TEMP_GPU] = "GPU temperature",
	[THROTTLER_TEMP_CORE] = "CPU temperature",
	[THROTTLER_TEMP_MEM] = "memory temperature",
	[THROTTLER_TEMP_EDGE] = "edge temperature",
	[THROTTLER_TEMP_HOTSPOT] = HEAT_HOTSPOT_REASON,
	[THROTTLER_TEMP_SOC] = "SoC temperature",
	[THROTTLER_TEMP_VR_GFX] = "graphics regulator temperature",
	[THROTTLER_TEMP_VR_SOC] = "SoC regulator temperature",
	[THROTTLER_TEMP_VR_MEM0] = "memory regulator temperature",
	[THROTTLER_TEMP_VR_MEM1] = "second memory regulator temperature",
	[THROTTLER_TEMP_LIQUID0] = "coolant temperature",
	[THROTTLER_TEMP_LIQUID1] = "second coolant temperature",
	[THROTTLER_VRHOT0] = "regulator heat alarm",
	[THROTTLER_VRHOT1] = "second regulator heat alarm",
	[THROTTLER_PROCHOT_CPU] = "CPU heat alarm (PROCHOT)",
	[THROTTLER_PROCHOT_GFX] = "GPU heat alarm (PROCHOT)",
	[THROTTLER_PPM] = "platform power management",
	[THROTTLER_FIT] = "reliability limit (FIT)",
};

/* The kernel keeps a range of bits for each kind. */
static const uint64_t kinds[METRIC_COUNT] = {
	[METRIC_THROTTLE_POWER] = THROTTLER_BIT(THROTTLER_TDC_GFX) - THROTTLER_BIT(THROTTLER_PPT0),
	[METRIC_THROTTLE_CURRENT] = THROTTLER_BIT(THROTTLER_TEMP_GPU) - THROTTLER_BIT(THROTTLER_TDC_GFX),
	[METRIC_THROTTLE_THERMAL] = THROTTLER_BIT(THROTTLER_PPM) - THROTTLER_BIT(THROTTLER_TEMP_GPU),
};

double throttle_pct(uint64_t reasons, enum metric_id id)
{
	if (!kinds[id])
		return NAN;
	return reasons & kinds[id] ? 100 : 0;
}

char *throttle_describe(char out[THROTTLE_TEXT_MAX], uint64_t reasons)
{
	out[0] = '\0';
	for (unsigned bit = 0; bit < THROTTLER_COUNT; bit++) {
		const char *comma = out[0] ? ", " : "";

		if (!(reasons & THROTTLER_BIT(bit)))
			continue;
		if (words[bit])
			text_append(out, THROTTLE_TEXT_MAX, "%s%s", comma, words[bit]);
		else
			text_append(out, THROTTLE_TEXT_MAX, "%sreason %u", comma, bit);
	}
	return out;
}
