/* Resets, as a rate and as events. */
#include "base/memory.h"
#include "core/device/reset.h"
#include "core/sensors/sources.h"

struct resets {
	struct reset_detector detector;
	uint64_t reading; /* The one that `error` and `news` are of. */
	int error;
	struct reset_news news;
	uint64_t total;
};

static void look_once(struct sensors *sensors)
{
	struct resets *resets = sensors->resets;

	if (resets->reading == sensors->reading)
		return;
	resets->reading = sensors->reading;
	resets->error = reset_check(&resets->detector, sensors->gpu, sensors_node(sensors), &resets->news);
	resets->total += resets->news.begun;
}

static double read_rate(struct sensors *sensors, struct sensor_source *source)
{
	look_once(sensors);
	source->error = sensors->resets->error;
	return source->error ? NAN
			     : sensor_source_rate(sensors, source, sensors->resets->total, UINT64_MAX,
						  host_now(sensors->host));
}

void resets_add(struct sensors *sensors)
{
	if (sensors->host->saved)
		return;
	sensors->resets = memory_new(1, sizeof(*sensors->resets));
	sensor_source_add(sensors, metrics[METRIC_RESETS].key, read_rate, NULL);
}

/* Whatever columns are chosen, and however long ago the last check was. The row builder merges the signs of one reset.
 */
void resets_report(struct sensors *sensors, struct row *reading)
{
	if (!sensors->resets)
		return;
	look_once(sensors);

	const struct reset_news *news = &sensors->resets->news;

	if (news->begun || news->counted)
		events_add(&reading->events, news->begun ? EVENT_RESET : EVENT_RECOVERED, "%s",
			   news->vram_lost ? "the contents of video memory were lost" : "");
}
