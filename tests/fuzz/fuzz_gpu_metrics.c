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

	if (gpu_metrics_decode(data, size, &origin, &table, &err) == 0) {
		uint64_t number;

		throttle_describe(words, table.throttle);
		for (struct layout_cursor at = { 0 }; layout_next_field(table.layout, data, table.size, &at);)
			gpu_metrics_field(data, &at, at.field.count - 1U, &number);
	}
	gating_decode(data, size, &gating);
	return 0;
}
