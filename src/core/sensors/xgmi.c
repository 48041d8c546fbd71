/* The links between the GPUs of one machine. xgmi_error is left alone: reading it clears the count for everyone. */
#include <stdlib.h>

#include "base/text.h"
#include "core/sensors/sources.h"
#include "decode/sensors/gpu_metrics.h"

#define LINKS_FILE "xgmi_num_links"
#define KB_PER_MIB 1024.0

static double read_traffic(struct sensors *sensors, struct feed *feed)
{
	const struct gpu_metrics *table = firmware_table(sensors, feed);

	if (!table)
		return NAN;
	if (!table->counter[feed->which].known)
		return feed_fail(feed, table->fault ?: "the driver leaves it out of gpu_metrics");
	if (firmware_stands_still(sensors))
		return feed_fail(feed, "the firmware's counters stand still");
	return feed_rate(sensors, feed, table->counter[feed->which].value, UINT64_MAX, feed->file->read_ns);
}

static void add_traffic(struct sensors *sensors, enum metric_id id, enum firmware_counter counter)
{
	struct sensor_file *file = firmware_file(sensors);

	if (!file)
		return;

	struct feed *feed = feed_add(sensors, metrics[id].key, read_traffic, file);

	feed->which = counter;
	feed->scale = 1 / KB_PER_MIB;
}

/* From graphics IP 12.1 the driver fills these counters from sums of bandwidth, not of data (smu_v15_0_8_ppt.c). */
void xgmi_add(struct sensors *sensors)
{
	const struct asic_chip *chip = sensors->gpu->asic.chip;

	if (gpu_metrics_families(chip) != LAYOUT_INSTINCT || chip->gfx_major != 9)
		return;
	add_traffic(sensors, METRIC_XGMI_READ, COUNTER_XGMI_READ);
	add_traffic(sensors, METRIC_XGMI_WRITTEN, COUNTER_XGMI_WRITTEN);
}

/* The file has the driver's own record: a hexadecimal number for each GPU of the hive. */
void xgmi_describe(const struct sensors *sensors, struct card *card)
{
	unsigned long links = 0, peers = 0;
	char text[256], *end;

	if (host_read_text(sensors->host, sensors->gpu->sysfs, LINKS_FILE, text, sizeof(text)) <= 0)
		return;
	for (const char *at = text; *at; at = end) {
		unsigned long count = strtoul(at, &end, 16);

		if (end == at || count > UINT8_MAX)
			return;
		links += count;
		peers += count > 0;
	}
	if (links)
		dict_set(&card->facts, "xgmi", "%lu link%s to %lu other GPU%s", links, links == 1 ? "" : "s", peers,
			 peers == 1 ? "" : "s");
}
