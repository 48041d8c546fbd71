/* Throttle reasons: a set of the kernel's SMU_THROTTLER_* bits (amdgpu_smu.h). */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "metric/metric.h"

#define THROTTLE_TEXT_MAX 1280

enum throttler {
	THROTTLER_PPT0,
	THROTTLER_PPT1,
	THROTTLER_PPT2,
	THROTTLER_PPT3,
	THROTTLER_SPL,
	THROTTLER_FPPT,
	THROTTLER_SPPT,
	THROTTLER_SPPT_APU,
	THROTTLER_TDC_GFX = 16,
	THROTTLER_TDC_SOC,
	THROTTLER_TDC_MEM,
	THROTTLER_TDC_VDD,
	THROTTLER_TDC_CVIP,
	THROTTLER_EDC_CPU,
	THROTTLER_EDC_GFX,
	THROTTLER_APCC,
	THROTTLER_TEMP_GPU = 32,
	THROTTLER_TEMP_CORE,
	THROTTLER_TEMP_MEM,
	THROTTLER_TEMP_EDGE,
	THROTTLER_TEMP_HOTSPOT,
	THROTTLER_TEMP_SOC,
	THROTTLER_TEMP_VR_GFX,
	THROTTLER_TEMP_VR_SOC,
	THROTTLER_TEMP_VR_MEM0,
	THROTTLER_TEMP_VR_MEM1,
	THROTTLER_TEMP_LIQUID0,
	THROTTLER_TEMP_LIQUID1,
	THROTTLER_VRHOT0,
	THROTTLER_VRHOT1,
	THROTTLER_PROCHOT_CPU,
	THROTTLER_PROCHOT_GFX,
	THROTTLER_PPM = 56,
	THROTTLER_FIT,
	THROTTLER_COUNT = 64
};

#define THROTTLER_BIT(throttler) (UINT64_C(1) << (throttler))

/* 100 or 0 for one of the throttle.* metrics; NAN for any other. */
double throttle_pct(uint64_t reasons, enum metric_id id);
/* "package power, hotspot temperature"; empty for none. Returns `out`. */
char *throttle_describe(char out[THROTTLE_TEXT_MAX], uint64_t reasons);
