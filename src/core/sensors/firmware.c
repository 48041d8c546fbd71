/* gpu_metrics: the sensors that hwmon lacks, and throttling. */
#include <errno.h>

#include "base/memory.h"
#include "core/sensors/sources.h"
#include "decode/sensors/energy.h"
#include "decode/sensors/gpu_metrics.h"

/* A throttle reason raises a new event only after being absent this long. */
#define THROTTLE_QUIET_NS (60 * SECOND)
/* RDNA 2 and 3 report throttling on an idle card too. That goes in the columns, but raises no event. */
#define THROTTLE_EVENT_LOAD_PCT 50

struct firmware {
	struct sensor_file *file;
	struct gpu_metrics_origin origin;
	uint64_t reading; /* The reading that set `table` or `decode_error`. */
	struct gpu_metrics table;
	struct error decode_error; /* Its code is 0 if the table is good. */
	bool stale; /* Its cycle counter has not changed since the previous reading. */
	int64_t quiet_from_ns[THROTTLER_COUNT];
	struct energy_check energy_check;
	struct energy_reading energy;
	uint64_t energy_reading; /* The reading that set `energy`. */
};

static void decode_once(struct sensors *sensors)
{
	struct firmware *firmware = sensors->firmware;
	const struct sensor_file *file = firmware->file;

	if (firmware->reading == sensors->reading)
		return;

	struct gpu_metrics earlier = firmware->table;
	bool follows = firmware->reading && firmware->reading + 1 == sensors->reading && !firmware->decode_error.code;

	firmware->reading = sensors->reading;
	firmware->decode_error.code = 0;
	if (gpu_metrics_decode(file->data, (size_t)file->size, &firmware->origin, &firmware->table,
			       &firmware->decode_error))
		return;
	if (follows && !sensors->host->saved)
		gpu_metrics_compare_residency(&firmware->table, &earlier);
	if (firmware->table.throttle & THROTTLER_BIT(THROTTLER_TEMP_HOTSPOT))
		gpu_metrics_check_hotspot(&firmware->table, firmware->origin.chip,
					  sensors_read_metric(sensors, METRIC_TEMP_JUNCTION_LIMIT));
	firmware->stale = follows && earlier.counter[COUNTER_CYCLES].known &&
			  earlier.counter[COUNTER_CYCLES].value == firmware->table.counter[COUNTER_CYCLES].value;
}

struct sensor_file *firmware_file(const struct sensors *sensors)
{
	return sensors->firmware ? sensors->firmware->file : NULL;
}

const struct gpu_metrics *firmware_table(struct sensors *sensors, struct sensor_source *source)
{
	const struct firmware *firmware = sensors->firmware;

	source->error = firmware ? sensors_fetch(sensors, firmware->file, 0) : -ENOENT;
	if (!firmware || source->error)
		return NULL;
	decode_once(sensors);
	if (!firmware->decode_error.code)
		return &firmware->table;
	sensor_source_fail(source, firmware->decode_error.code == -ENOTSUP ? "its layout is newer than this wavetop"
									   : "its size does not fit its layout");
	return NULL;
}

bool firmware_is_stale(const struct sensors *sensors)
{
	return sensors->firmware->stale;
}

static double read_field(struct sensors *sensors, struct sensor_source *source)
{
	const struct gpu_metrics *table = firmware_table(sensors, source);

	if (!table)
		return NAN;
	if (isnan(table->value[source->which]))
		return sensor_source_fail(source, table->why_absent[source->which] ?: "its layout lacks this figure");
	return table->value[source->which];
}

/* Reading a live card's table would wake it, so infer its layout from the chip. */
static enum layout_family expected_families(struct sensors *sensors)
{
	struct firmware *firmware = sensors->firmware;
	struct sensor_file *file = firmware->file;
	struct gpu_metrics table;

	if (sensors->host->saved && sensor_file_refresh(file, sensors->host) > 0 &&
	    !gpu_metrics_decode(file->data, (size_t)file->size, &firmware->origin, &table, NULL))
		return table.layout->family;
	return gpu_metrics_families(firmware->origin.chip);
}

void firmware_add(struct sensors *sensors)
{
	const struct gpu *gpu = sensors->gpu;
	struct sensor_file *file =
		sensors_file(sensors, gpu->sysfs, "gpu_metrics", COST_FIRMWARE, GPU_METRICS_SIZE_MAX);
	bool gives[METRIC_COUNT] = { 0 };
	uint64_t version = 0;

	if (!file)
		return;
	host_read_unsigned(sensors->host, gpu->sysfs, "fw_version/smc_fw_version", &version);
	sensors->firmware = memory_new(1, sizeof(*sensors->firmware));
	sensors->firmware->file = file;
	sensors->firmware->origin = (struct gpu_metrics_origin){ gpu->asic.chip, (uint32_t)version };
	gpu_metrics_offer(expected_families(sensors), gives);
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (gives[id])
			sensor_source_add(sensors, metrics[id].key, read_field, file)->which = id;
}

void firmware_report_energy(struct sensors *sensors, struct row *reading)
{
	struct firmware *firmware = sensors->firmware;
	double unit_j = gpu_metrics_energy_unit_j(sensors->gpu->asic.chip);

	if (!firmware || unit_j == 0 || reading->columns->column_of[METRIC_ENERGY_GPU] < 0 ||
	    sensors_fetch(sensors, firmware->file, 0))
		return;
	decode_once(sensors);

	const struct gpu_metrics *table = &firmware->table;
	struct energy_reading now = { table->counter[COUNTER_ENERGY].value, table->value[METRIC_POWER_GPU],
				      firmware->file->read_ns };

	if (firmware->decode_error.code || !table->counter[COUNTER_ENERGY].known)
		return;
	if (firmware->energy_reading && firmware->energy_reading + 1 == sensors->reading)
		row_set(reading, METRIC_ENERGY_GPU,
			energy_step_j(&firmware->energy_check, firmware->energy, now, unit_j));
	firmware->energy = now;
	firmware->energy_reading = sensors->reading;
}

/* The `reasons` that have not been seen recently. */
static uint64_t new_reasons(struct firmware *firmware, uint64_t reasons, int64_t now_ns)
{
	uint64_t fresh = 0;

	for (unsigned bit = 0; bit < THROTTLER_COUNT; bit++) {
		if (!(reasons & THROTTLER_BIT(bit)))
			continue;
		if (now_ns >= firmware->quiet_from_ns[bit])
			fresh |= THROTTLER_BIT(bit);
		firmware->quiet_from_ns[bit] = now_ns + THROTTLE_QUIET_NS;
	}
	return fresh;
}

/* One partition of eight at full load is 12% of the card's. */
static double highest_load_pct(const struct gpu_metrics *table)
{
	double pct = table->value[METRIC_DRIVER_BUSY];

	for (size_t i = 0; i < table->xcc_count; i++)
		pct = fmax(pct, table->xcc_busy_pct[i]);
	return pct;
}

void firmware_report_throttling(struct sensors *sensors, struct row *reading)
{
	struct firmware *firmware = sensors->firmware;
	char words[THROTTLE_TEXT_MAX];

	if (!firmware || firmware->reading != sensors->reading || firmware->decode_error.code ||
	    !firmware->table.throttle)
		return;
	dict_set(&reading->details, "throttle_reasons", "%s", throttle_describe(words, firmware->table.throttle));
	if (highest_load_pct(&firmware->table) < THROTTLE_EVENT_LOAD_PCT)
		return;

	uint64_t fresh = new_reasons(firmware, firmware->table.throttle, firmware->file->read_ns);

	if (fresh)
		events_add(&reading->events, EVENT_THROTTLE, "%s", throttle_describe(words, fresh));
}
