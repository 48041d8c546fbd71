#include "decode/sensors/range.h"

#include <string.h>

static const struct range {
	double low, high;
} ranges[UNIT_COUNT] = {
	[UNIT_NONE] = { 1, 32 }, /* Lanes. */
	[UNIT_PERCENT] = { 0, 100 },	 [UNIT_MHZ] = { 0, 10000 },	     [UNIT_WATT] = { 0, 4000 },
	[UNIT_CELSIUS] = { -200, 200 },	 [UNIT_RPM] = { 0, 30000 },	     [UNIT_MIB] = { 0, 1 << 30 },
	[UNIT_GTS] = { 2.5, 128 },	 [UNIT_MILLIVOLT] = { 0, 60000 },    [UNIT_AMPERE] = { 0, 4000 },
	[UNIT_PER_SECOND] = { 0, 1e12 }, [UNIT_MIB_PER_SECOND] = { 0, 1e9 }, [UNIT_MB_PER_SECOND] = { 0, 1e9 },
};

bool sensor_value_is_possible(const struct metric *metric, double value)
{
	const struct range *range = &ranges[metric->unit];
	bool is_limit = metric->fold == FOLD_LAST;
	/* Only the graphics rail can be off while the card responds. */
	bool is_live_rail = metric->unit == UNIT_MILLIVOLT && strcmp(metric->key, metrics[METRIC_VOLTAGE_GFX].key) != 0;

	if (metric->flags & METRIC_IS_COUNT)
		return value >= 0;
	if (value == 0 && (is_limit || is_live_rail || metric->unit == UNIT_CELSIUS))
		return false;
	return value >= range->low && value <= range->high;
}
