#include "metric/heat.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define NEAR_LIMIT_C 5.0
#define ROOM_C 20.0
#define THROTTLE_EVENT "throttle: "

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

static bool may_keep_the_flag_set(const struct card *card)
{
	return !*card->gfx || text_after(card->gfx, "gfx11") || text_after(card->gfx, "gfx120");
}

/* A row has means, so this asks how hot the flagged readings can have been if all others were cold. */
static bool is_too_cool(const struct row *row, double share)
{
	double hottest_c = ROOM_C + (row_get(row, METRIC_TEMP_JUNCTION) - ROOM_C) / share;
	double limit_c = row_get(row, METRIC_TEMP_JUNCTION_LIMIT);

	return !isnan(hottest_c + limit_c) && !heat_is_near_limit(hottest_c, limit_c) && !heat_sensor_at_limit(row);
}

/* Adds `event` to `kept` without the hotspot among its reasons, if anything is left. Returns whether it names another
 * heat limit. */
static bool sift_event(char *event, struct row *kept)
{
	char *rest = (char *)text_after(event, THROTTLE_EVENT), reasons[1024] = "";
	bool other_limit = false;

	if (!rest) {
		row_join_events(kept, event);
		return false;
	}
	for (char *reason; (reason = strsep(&rest, ","));) {
		if (!strcmp(reason = text_trim(reason), HEAT_HOTSPOT_REASON))
			continue;
		other_limit |= text_ends_with(reason, "temperature") || strstr(reason, "heat alarm");
		text_append(reasons, sizeof(reasons), "%s%s", *reasons ? ", " : "", reason);
	}
	if (*reasons)
		row_add_event(kept, THROTTLE_EVENT "%s", reasons);
	return other_limit;
}

void heat_correct_logged_row(struct row *row, const struct card *card, bool *other_limit)
{
	double share = row_get(row, METRIC_THROTTLE_THERMAL) / 100;
	struct row kept = { 0 };

	if (!(share > 0) || *other_limit || !may_keep_the_flag_set(card))
		return;

	char *events = row->event ? memory_strdup(row->event) : NULL;

	for (char *rest = events, *event; (event = strsep(&rest, ";"));)
		*other_limit |= sift_event(event, &kept);
	free(events);
	if (*other_limit || !is_too_cool(row, share)) {
		free(kept.event);
		return;
	}
	row_set(row, METRIC_THROTTLE_THERMAL, 0);
	free(row->event);
	row->event = kept.event;
}
