/* A card with several XCCs: its load as a whole, its partition mode, and each partition's load and render node. */
#include "core/device/partitions.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/device/kfd.h"
#include "core/sensors/sources.h"
#include "decode/sensors/gpu_metrics.h"

/* On Linux 6.12 each read of a mode reads a register. */
#define MODE_AGE_NS (900 * MILLISECOND)
#define MODE_MAX 16

struct partitions {
	struct sensor_file *mode_file, *memory_mode_file;
	unsigned xccs; /* 0 if the kernel does not say. */
	char mode[MODE_MAX]; /* The last that was known. */
	char why_unused[64];
	bool has_minors;
	uint64_t generation;
	unsigned minor[PARTITIONS_MAX];
};

static int fetch_mode(struct sensors *sensors, struct sensor_file *file, int64_t max_age_ns, char mode[MODE_MAX])
{
	int ret = sensors_check_card(sensors);

	if (!ret)
		ret = sensors_fetch(sensors, file, max_age_ns);

	text_clean(mode, MODE_MAX, ret ? "" : text_trim(file->data));
	return ret;
}

/* As in __aqua_vanjaram_get_xcc_per_xcp(). 0 if unknown. */
static unsigned count_in_mode(const char *mode, unsigned xccs)
{
	static const char *const modes[] = { "SPX", "DPX", "TPX", "QPX" };

	for (unsigned i = 0; i < ARRAY_SIZE(modes); i++)
		if (!strcmp(mode, modes[i]))
			return i + 1;
	return strcmp(mode, "CPX") ? 0 : xccs;
}

/* Where the kernel does not list the XCCs, the firmware's table may. */
static unsigned count_xccs(struct sensors *sensors)
{
	const struct gpu_metrics *table =
		sensors->partitions->xccs ? NULL : firmware_table(sensors, &(struct sensor_source){ 0 });

	return table && table->xcc_count <= PARTITIONS_MAX ? (unsigned)table->xcc_count : sensors->partitions->xccs;
}

static double read_count(struct sensors *sensors, struct sensor_source *source)
{
	struct partitions *partitions = sensors->partitions;
	char mode[MODE_MAX];

	source->file = partitions->mode_file;
	source->error = fetch_mode(sensors, partitions->mode_file, MODE_AGE_NS, mode);
	if (source->error)
		return NAN;

	unsigned count = count_in_mode(mode, count_xccs(sensors));

	if (!count)
		return sensor_source_fail(source,
					  strcmp(mode, "CPX")
						  ? "the partition mode is being changed, or is newer than this wavetop"
						  : "the kernel does not say how many XCCs the card has");
	text_format(partitions->why_unused, sizeof(partitions->why_unused), "the card has no such partition in %s mode",
		    mode);
	return count;
}

/* Each partition has the same number of XCCs, in order (XCP_INST_MASK). */
static double read_load(struct sensors *sensors, struct sensor_source *source)
{
	double count = read_count(sensors, source), sum = 0;

	if (isnan(count))
		return NAN;
	if ((double)source->which >= count)
		return sensor_source_fail(source, sensors->partitions->why_unused);
	source->file = firmware_file(sensors); /* Later errors refer to this file. */
	if (!source->file)
		return sensor_source_fail(source, "the driver gives no gpu_metrics");

	const struct gpu_metrics *table = firmware_table(sensors, source);

	if (!table)
		return NAN;
	if (count == 1 && !isnan(table->value[METRIC_DRIVER_BUSY]))
		return table->value[METRIC_DRIVER_BUSY];
	if (!table->xcc_count)
		return sensor_source_fail(
			source,
			table->fault ?: "gpu_metrics has no load for each XCC: that needs a newer kernel or firmware");

	size_t xccs = count_xccs(sensors), each = xccs / (size_t)count;

	if (!each || xccs % (size_t)count || table->xcc_count > xccs)
		return sensor_source_fail(source, "the XCCs in gpu_metrics do not fit the partition mode");
	for (size_t xcc = source->which * each; xcc < (source->which + 1) * each; xcc++)
		sum += xcc < table->xcc_count ? table->xcc_busy_pct[xcc] : NAN;
	return isnan(sum) ? sensor_source_fail(source, "gpu_metrics lacks the load of one of its XCCs")
			  : sum / (double)each;
}

void partitions_add(struct sensors *sensors)
{
	const struct gpu *gpu = sensors->gpu;

	if (!gpu->several_xccs)
		return;
	sensor_source_add_number(sensors, metrics[METRIC_GPU_BUSY].key,
				 sensors_file(sensors, gpu->sysfs, "gpu_busy_percent", COST_FIRMWARE, NUMBER_FILE_MAX),
				 1, 0);

	struct sensor_file *mode_file =
		sensors_file(sensors, gpu->sysfs, PARTITION_MODE_FILE, COST_WAKES, NUMBER_FILE_MAX);

	if (!mode_file)
		return;

	struct partitions *partitions = sensors->partitions = memory_new(1, sizeof(*partitions));

	partitions->mode_file = mode_file;
	partitions->memory_mode_file =
		sensors_file(sensors, gpu->sysfs, "current_memory_partition", COST_WAKES, NUMBER_FILE_MAX);
	partitions->xccs = partitions_count_xccs(gpu);
	sensor_source_add(sensors, metrics[METRIC_PARTITIONS_IN_USE].key, read_count, mode_file);
	/* One column per possible partition, since the mode can change during a run. */
	for (unsigned i = 0; i < (partitions->xccs ?: PARTITIONS_MAX); i++)
		sensor_source_add(sensors, metrics[partition_busy_id(i)].key, read_load, mode_file)->which = i;
}

static void report_nodes(struct sensors *sensors, bool mode_changed, struct row *reading)
{
	struct partitions *partitions = sensors->partitions;
	uint64_t generation = kfd_generation(sensors->host);
	char key[METRIC_KEY_MAX];

	if (!partitions->has_minors || mode_changed || generation != partitions->generation)
		partitions_find_minors(sensors->gpu, partitions->minor);
	partitions->has_minors = true;
	partitions->generation = generation;
	for (unsigned i = 0; i < PARTITIONS_MAX; i++)
		if (partitions->minor[i])
			dict_set(&reading->details, text_format(key, sizeof(key), DETAIL_PARTITION_NODE, i),
				 "/dev/dri/renderD%u", partitions->minor[i]);
}

void partitions_report(struct sensors *sensors, struct row *reading)
{
	struct partitions *partitions = sensors->partitions;
	char mode[MODE_MAX], memory_mode[MODE_MAX];

	if (!partitions || fetch_mode(sensors, partitions->mode_file, MODE_AGE_NS, mode) || !*mode ||
	    !strcmp(mode, "UNKNOWN"))
		return;

	bool changed = *partitions->mode && strcmp(mode, partitions->mode);

	if (changed)
		events_add(&reading->events, EVENT_PARTITIONS, "from %s to %s", partitions->mode, mode);
	text_copy(partitions->mode, sizeof(partitions->mode), mode);
	dict_set(&reading->details, DETAIL_PARTITION_MODE, "%s", mode);
	if (partitions->memory_mode_file &&
	    !fetch_mode(sensors, partitions->memory_mode_file, SETTING_AGE_NS, memory_mode) && *memory_mode)
		dict_set(&reading->details, DETAIL_PARTITION_MEMORY_MODE, "%s", memory_mode);
	report_nodes(sensors, changed, reading);
}
