#include "decode/sensors/gating.h"
#include "decode/sensors/gpu_metrics.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct gpu_metrics_origin origin = { size > 4 ? asic_chip_at(data[4]) : NULL, 0 };
	char words[THROTTLE_TEXT_MAX];
	struct gpu_metrics table;
	struct gating gating;
	struct error err;

	if (gpu_metrics_decode(data, size, &origin, &table, &err) == 0)
		throttle_describe(words, table.throttle);
	gating_decode(data, size, &gating);
	return 0;
}
