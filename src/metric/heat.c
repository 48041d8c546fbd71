#include "metric/heat.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define NEAR_LIMIT_C 5.0
#define ROOM_C 20.0

static const struct heat_sensor sensors[] = { { METRIC_TEMP_JUNCTION, METRIC_TEMP_JUNCTION_LIMIT, "hotspot" },
					      { METRIC_TEMP_MEM, METRIC_TEMP_MEM_LIMIT, "memory" },
					      { METRIC_TEMP_EDGE, METRIC_TEMP_EDGE_LIMIT, "edge" } };

bool heat_is_near_limit(double celsius, double limit_c)
{
	return celsius >= limit_c - NEAR_LIMIT_C;
}

const struct heat_sensor *heat_sensor_at_limit(const struct row *row)
{
	for (const struct heat_sensor *sensor = sensors; sensor < sensors + ARRAY_SIZE(sensors); sensor++)
		if (heat_is_near_limit(row_get(row, sensor->reading), row_get(row, sensor->limit)))
			return sensor;
	return NULL;
}

static bool has_sticky_hotspot_flag(const struct card *card)
{
	return !*card->gfx || text_after(card->gfx, "gfx11") || text_after(card->gfx, "gfx120");
}

/* A row has means, so compute the hottest that the flagged readings can have been, if all others were cold. */
static bool is_too_cool(const struct row *row, double share)
{
	double hottest_c = ROOM_C + (row_get(row, METRIC_TEMP_JUNCTION) - ROOM_C) / share;
	double limit_c = row_get(row, METRIC_TEMP_JUNCTION_LIMIT);

	return !isnan(hottest_c + limit_c) && !heat_is_near_limit(hottest_c, limit_c) && !heat_sensor_at_limit(row);
}

/* Adds `event` to `kept` without the hotspot reason, if any reason is left. Returns whether it names another thermal
 * limit. */
static bool filter_event(const struct event *event, struct events *kept)
{
	if (event->kind != EVENT_THROTTLE || !*event->words) {
		events_append(kept, &(struct events){ (struct event *)event, .count = 1 });
		return false;
	}

	char *words = memory_strdup(event->words), *rest = words, reasons[EVENT_TEXT_MAX] = "";
	bool other_limit = false;

	for (char *reason; (reason = strsep(&rest, ","));) {
		if (!strcmp(reason = text_trim(reason), HEAT_HOTSPOT_REASON))
			continue;
		other_limit |= text_ends_with(reason, "temperature") || strstr(reason, "heat alarm");
		text_append(reasons, sizeof(reasons), "%s%s", *reasons ? ", " : "", reason);
	}
	if (*reasons)
		events_add(kept, EVENT_THROTTLE, "%s", reasons);
	free(words);
	return other_limit;
}

void heat_correct_logged_row(struct row *row, const struct card *card, bool *other_limit)
{
	double share = row_get(row, METRIC_THROTTLE_THERMAL) / 100;
	struct events kept = { 0 };

	if (!(share > 0) || *other_limit || !has_sticky_hotspot_flag(card))
		return;
	for (size_t i = 0; i < row->events.count; i++)
		*other_limit |= filter_event(&row->events.event[i], &kept);
	if (*other_limit || !is_too_cool(row, share)) {
		events_clear(&kept);
		return;
	}
	row_set(row, METRIC_THROTTLE_THERMAL, 0);
	events_clear(&row->events);
	row->events = kept;
}
