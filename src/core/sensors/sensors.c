#include "core/sensors/sensors.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/sensors/sources.h"
#include "decode/sensors/range.h"

/* The metrics that users expect of any card, so their absence is explained. */
static const enum metric_id usual[] = {
	METRIC_DRIVER_BUSY, METRIC_CLOCK_GFX,  METRIC_CLOCK_MEM,      METRIC_POWER_GPU,	       METRIC_POWER_CAP,
	METRIC_ENERGY_GPU,  METRIC_TEMP_EDGE,  METRIC_TEMP_JUNCTION,  METRIC_TEMP_MEM,	       METRIC_FAN_SPEED,
	METRIC_VOLTAGE_GFX, METRIC_VRAM_USED,  METRIC_VRAM_TOTAL,     METRIC_GTT_USED,	       METRIC_GTT_TOTAL,
	METRIC_PCIE_SPEED,  METRIC_PCIE_LANES, METRIC_THROTTLE_POWER, METRIC_THROTTLE_CURRENT, METRIC_THROTTLE_THERMAL,
	METRIC_VIDEO_BUSY,  METRIC_GFXOFF,     METRIC_ECC_CORRECTED,  METRIC_ECC_UNCORRECTED,
};

static const struct {
	const char *fact, *file;
} facts[] = { { "vbios", "vbios_version" }, { "vram_vendor", "mem_info_vram_vendor" } };

struct sensors *sensors_new(const struct gpu *gpu)
{
	struct sensors *sensors = memory_new(1, sizeof(*sensors));

	sensors->gpu = gpu;
	sensors->host = gpu->host;
	/* Read GFXOFF first, before a firmware query can end it. After that, each metric's best source is first. */
	debugfs_add(sensors);
	sysfs_add_load_and_memory(sensors);
	hwmon_add(sensors);
	sysfs_add_link(sensors);
	firmware_add(sensors);
	sysfs_add_fallbacks(sensors);
	partitions_add(sensors);
	xgmi_add(sensors);
	ecc_add(sensors);
	counters_add(sensors);
	resets_add(sensors);
	traffic_add(sensors);
	text_sensors_add(sensors);
	tuning_add(sensors);
	return sensors;
}

void sensors_free(struct sensors *sensors)
{
	if (!sensors)
		return;
	traffic_free(sensors->traffic);
	sensor_files_free(sensors->files, sensors->host);
	free(sensors->ecc);
	free(sensors->firmware);
	free(sensors->partitions);
	free(sensors->resets);
	rings_free(sensors->rings);
	free(sensors->text);
	tuning_free(sensors->tuning);
	free(sensors->source);
	free(sensors);
}

static bool has_metric(const struct sensors *sensors, enum metric_id id)
{
	const char *key = metrics[id == METRIC_ENERGY_GPU ? METRIC_POWER_GPU : id].key;

	for (size_t i = 0; i < sensors->source_count; i++)
		if (!strcmp(sensors->source[i].key, key))
			return true;
	return false;
}

static void explain_absence(const struct sensors *sensors, enum metric_id id, struct dict *absent)
{
	const struct metric *metric = &metrics[id];

	if (id == METRIC_GFXOFF && sensors->no_debugfs.code)
		dict_set(absent, metric->key, "%s", error_without_object(sensors->no_debugfs.text, sensors->gpu->id));
	else if (id == METRIC_ENERGY_GPU)
		dict_set(absent, metric->key, "the card does not report its power");
	else if (sensors->gpu->apu && text_after(metric->key, "pcie."))
		dict_set(absent, metric->key, "an APU has no PCIe link to a slot");
	else
		dict_set(absent, metric->key, "not reported: the %s has no %s",
			 sensors->host->saved ? "saved tree" : "card", metric->source);
}

void sensors_offer(const struct sensors *sensors, struct columns *offered, struct card *card)
{
	char text[96];

	for (enum metric_id id = 0; id < METRIC_COUNT; id++)
		if (has_metric(sensors, id))
			columns_add(offered, metrics[id].key);
	for (size_t i = 0; i < sensors->source_count; i++)
		columns_add(offered, sensors->source[i].key);
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (!has_metric(sensors, usual[i]))
			explain_absence(sensors, usual[i], &card->absent);
	xgmi_describe(sensors, card);
	if (has_metric(sensors, METRIC_GPU_BUSY))
		dict_set(&card->facts, FACT_BUSY_SOURCE, "the firmware's figure for the whole card (gpu_busy_percent)");
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (host_read_text(sensors->host, sensors->gpu->sysfs, facts[i].file, text, sizeof(text)) > 0)
			dict_set(&card->facts, facts[i].fact, "%s", text_clean(text, sizeof(text), text));
}

void sensors_choose(struct sensors *sensors, const struct columns *columns, bool details)
{
	for (size_t i = 0; i < sensors->source_count; i++)
		sensors->source[i].column = columns_find(columns, sensors->source[i].key);
	sensors->details = details;
}

static void read_source(struct sensors *sensors, struct sensor_source *source, struct row *reading)
{
	double value = source->read(sensors, source);

	if (sensor_value_is_possible(reading->columns->metric[source->column], value))
		reading->value[source->column] = value;
	else if (!isnan(value))
		sensor_source_fail(source, value == 0 ? "it reads 0, which means that there is none"
						      : "it gives an impossible value");
}

static void explain_failure(const struct sensor_source *source, struct dict *absent)
{
	const char *origin = source->file ? source->file->name : "the driver";
	const char *why = source->error ? strerror(-source->error) : source->why;

	if (source->error == -EAGAIN)
		dict_set(absent, source->key, "not read, so that the card can sleep");
	else if (source->error == -EBADF)
		dict_set(absent, source->key, "it comes from the device node, which is not open");
	else if (strstr(why, origin))
		dict_set(absent, source->key, "%s", why);
	else
		dict_set(absent, source->key, "%s: %s", origin, why);
}

/* Infers a reset or an unplug from this reading's failures. */
static int diagnose(struct sensors *sensors)
{
	if (sensors->host->saved)
		return 0;
	if (sensors->vanished) {
		/* Fds opened before an unplug keep failing after a replug. */
		sensor_files_close(sensors->files, sensors->host);
		hwmon_find_dir(sensors);
		if (gpu_presence(sensors->gpu) == GPU_GONE)
			return -ENODEV;
	}
	/* Newer kernels return the same error while the card sleeps. */
	return sensors->refused && !sensors->answered && gpu_presence(sensors->gpu) == GPU_AWAKE ? -EBUSY : 0;
}

int sensors_read(struct sensors *sensors, const struct sensors_request *request, struct row *reading)
{
	sensors->reading++;
	sensors->request = request;
	sensors->answered = sensors->refused = 0;
	sensors->vanished = false;
	for (size_t i = 0; i < sensors->source_count; i++)
		if (sensors->source[i].column >= 0 && isnan(reading->value[sensors->source[i].column]))
			read_source(sensors, &sensors->source[i], reading);
	for (size_t i = 0; i < sensors->source_count; i++) {
		const struct sensor_source *source = &sensors->source[i];

		if (source->column >= 0 && isnan(reading->value[source->column]) &&
		    !dict_get(&reading->absent, source->key))
			explain_failure(source, &reading->absent);
	}
	firmware_report_energy(sensors, reading);
	firmware_report_throttling(sensors, reading);
	partitions_report(sensors, reading);
	ecc_report(sensors, reading);
	resets_report(sensors, reading);
	text_sensors_report(sensors, reading);
	tuning_report(sensors, reading);
	sensors->request = NULL;
	return diagnose(sensors);
}

double sensors_read_busy(struct sensors *sensors)
{
	struct sensor_file *file =
		sensors_file(sensors, sensors->gpu->sysfs, "gpu_busy_percent", COST_FIRMWARE, NUMBER_FILE_MAX);

	if (!file)
		return NAN;
	if (sensor_file_refresh(file, sensors->host) == -ENODEV)
		sensor_files_close(sensors->files, sensors->host);

	double busy = sensor_file_number(file);

	return sensor_value_is_possible(&metrics[METRIC_DRIVER_BUSY], busy) ? busy : NAN;
}
