/* The links between the GPUs of one machine. xgmi_error is not read: that clears the count for everyone. */
#include <stdlib.h>

#include "core/sensors/sources.h"
#include "decode/sensors/gpu_metrics.h"

#define LINKS_FILE "xgmi_num_links"
#define KB_PER_MIB 1024.0

static double read_traffic(struct sensors *sensors, struct sensor_source *source)
{
	const struct gpu_metrics *table = firmware_table(sensors, source);

	if (!table)
		return NAN;
	if (!table->counter[source->which].known)
		return sensor_source_fail(source, table->fault ?: "the driver leaves it out of gpu_metrics");
	if (firmware_is_stale(sensors))
		return sensor_source_fail(source, "the firmware's counters are not updating");
	return sensor_source_rate(sensors, source, table->counter[source->which].value, UINT64_MAX,
				  source->file->read_ns);
}

static void add_traffic(struct sensors *sensors, enum metric_id id, enum firmware_counter counter)
{
	struct sensor_file *file = firmware_file(sensors);

	if (!file)
		return;

	struct sensor_source *source = sensor_source_add(sensors, metrics[id].key, read_traffic, file);

	source->which = counter;
	source->scale = 1 / KB_PER_MIB;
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
