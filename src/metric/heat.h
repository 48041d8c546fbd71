/* When to trust a thermal throttle flag. RDNA 3 and 4 firmware keeps its hotspot flag set at any temperature, so that
 * flag counts only while the hotspot is near its limit. */
#pragma once
#include "metric/card.h"

/* The flag's name in a throttle event. */
#define HEAT_HOTSPOT_REASON "hotspot temperature"

struct heat_sensor {
	enum metric_id reading, limit;
	const char *name;
};

/* False if either is NAN. */
bool heat_is_near_limit(double celsius, double limit_c);
/* The first of the row's temperatures that is near its limit, or NULL. */
const struct heat_sensor *heat_sensor_at_limit(const struct row *row);

/* Removes the false flag from a logged row's throttle.thermal_pct and events: the first release logged it unfiltered.
 * `other_limit` is per card, false at first, and is set once an event names another thermal limit. */
void heat_correct_logged_row(struct row *row, const struct card *card, bool *other_limit);
