#include "core/monitor/snapshot.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

/* How long past the interval to wait for slow sensors. */
#define SENSOR_TIMEOUT_NS (8 * SECOND)

static void add_late_readings(struct row *row, struct row *late, const struct card *card)
{
	for (size_t i = 0; !row->readings && late->readings && i < row->columns->count; i++)
		if (isnan(row->value[i]) && !card_samples(card, row->columns->metric[i]))
			row->value[i] = late->value[i];
	if (!row->readings) {
		row->readings = late->readings;
		dict_update(&row->details, &late->details);
		dict_update(&row->absent, &late->absent);
	}
	if (!row->processes) {
		row->processes = late->processes;
		late->processes = NULL;
	}
	row_free(late);
}

static bool is_complete(const struct snapshot *snapshot, const struct monitor_config *config)
{
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct row *row = snapshot->row[i];

		if (!row || (!row->readings && row->state != STATE_LOST) || (config->processes && !row->processes))
			return false;
	}
	return true;
}

static void take_rows(struct snapshot *snapshot)
{
	size_t index = 0;

	for (struct row *row; (row = monitor_take(snapshot->monitor)); index = (index + 1) % snapshot->count) {
		if (snapshot->row[index])
			add_late_readings(snapshot->row[index], row, monitor_card(snapshot->monitor, index));
		else
			snapshot->row[index] = row;
	}
}

int snapshot_take(struct snapshot *snapshot, const struct gpu_list *gpus, const struct monitor_config *config,
		  struct error *err)
{
	struct timebase *time = gpus->gpu[0].host->time;

	*snapshot = (struct snapshot){ .row = memory_new(gpus->count, sizeof(*snapshot->row)), .count = gpus->count };

	int ret = monitor_new(gpus, config, &snapshot->monitor, err);

	if (ret == 0)
		ret = monitor_start(snapshot->monitor, err);
	if (ret < 0) {
		snapshot_clear(snapshot);
		return ret;
	}

	int64_t deadline_ns = timebase_now(time) + config->interval_ns + SENSOR_TIMEOUT_NS;
	struct pollfd rows = { .fd = monitor_fd(snapshot->monitor), .events = POLLIN };

	while (!is_complete(snapshot, config) && time->poll(time, &rows, 1, deadline_ns) &&
	       timebase_now(time) < deadline_ns)
		take_rows(snapshot);
	monitor_stop(snapshot->monitor, true);
	take_rows(snapshot);
	return 0;
}

void snapshot_clear(struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->count; i++)
		row_free(snapshot->row[i]);
	free(snapshot->row);
	monitor_free(snapshot->monitor);
	*snapshot = (struct snapshot){ 0 };
}

bool snapshot_sampler_starved(const struct row *row)
{
	/* A card that refuses reads leaves a gap event; one that blocks or reads all ones has another state. */
	return row->state == STATE_ACTIVE && row->samples_asked && !row->samples &&
	       !events_count(&row->events, EVENT_GAP);
}

const char *snapshot_why_absent(const struct snapshot *snapshot, size_t index, const char *key)
{
	static const char *const by_state[STATE_COUNT] = {
		[STATE_ACTIVE] = "this card did not report it",
		[STATE_IDLE] = "the card is idle, so polling is paused",
		[STATE_ASLEEP] = "the card is asleep; --power always wakes it",
		[STATE_RESET] = "the card is being reset",
		[STATE_LOST] = "the card is gone",
	};
	const struct row *row = snapshot->row[index];
	int column = columns_find(row->columns, key);

	if (column >= 0 && !isnan(row->value[column]))
		return NULL;

	bool starved =
		column >= 0 && row->columns->metric[column]->flags & METRIC_SAMPLED && snapshot_sampler_starved(row);

	return card_why_absent(monitor_card(snapshot->monitor, index), key)
		       ?: (starved ? SAMPLER_STARVED : NULL)
		       ?: (row->state == STATE_ACTIVE ? dict_get(&row->absent, key) : NULL)
		       ?: by_state[row->state];
}
