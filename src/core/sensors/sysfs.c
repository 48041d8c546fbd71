/* The files in the card's own directory: load, memory, DPM tables and the PCIe link. */
#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/sensors/sources.h"
#include "decode/sensors/dpm.h"
#include "decode/sensors/gpu_metrics.h"

#define VENDOR_AMD 0x1002

static const struct {
	enum metric_id id;
	enum file_cost cost;
	const char *name;
	double scale;
	int64_t max_age_ns;
} numbers[] = {
	{ METRIC_DRIVER_BUSY, COST_FIRMWARE, "gpu_busy_percent", 1, 0 },
	{ METRIC_MEM_BUSY, COST_FIRMWARE, "mem_busy_percent", 1, 0 },
	{ METRIC_VRAM_USED, COST_NONE, "mem_info_vram_used", 1 / MIB, 0 },
	{ METRIC_VRAM_TOTAL, COST_NONE, "mem_info_vram_total", 1 / MIB, SETTING_AGE_NS },
	{ METRIC_VISIBLE_USED, COST_NONE, "mem_info_vis_vram_used", 1 / MIB, 0 },
	{ METRIC_VISIBLE_TOTAL, COST_NONE, "mem_info_vis_vram_total", 1 / MIB, SETTING_AGE_NS },
	{ METRIC_GTT_USED, COST_NONE, "mem_info_gtt_used", 1 / MIB, 0 },
	{ METRIC_GTT_TOTAL, COST_NONE, "mem_info_gtt_total", 1 / MIB, SETTING_AGE_NS },
};

enum dpm_figure { DPM_SPEED, DPM_LANES, DPM_HIGHEST };

struct figure {
	enum metric_id id;
	enum dpm_figure figure;
	const char *name;
};

static const struct figure clock_levels[] = {
	{ METRIC_CLOCK_GFX, DPM_SPEED, "pp_dpm_sclk" },	  { METRIC_CLOCK_GFX_MAX, DPM_HIGHEST, "pp_dpm_sclk" },
	{ METRIC_CLOCK_MEM, DPM_SPEED, "pp_dpm_mclk" },	  { METRIC_CLOCK_MEM_MAX, DPM_HIGHEST, "pp_dpm_mclk" },
	{ METRIC_CLOCK_SOC, DPM_SPEED, "pp_dpm_socclk" }, { METRIC_CLOCK_FABRIC, DPM_SPEED, "pp_dpm_fclk" },
	{ METRIC_VIDEO_VCLK, DPM_SPEED, "pp_dpm_vclk" },  { METRIC_VIDEO_DCLK, DPM_SPEED, "pp_dpm_dclk" },
};

static const struct figure link_levels[] = {
	{ METRIC_PCIE_SPEED, DPM_SPEED, "pp_dpm_pcie" },
	{ METRIC_PCIE_LANES, DPM_LANES, "pp_dpm_pcie" },
};

static const struct {
	enum metric_id id;
	const char *name;
	int64_t max_age_ns;
} link_files[] = {
	{ METRIC_PCIE_SPEED, "current_link_speed", 0 },
	{ METRIC_PCIE_LANES, "current_link_width", 0 },
	{ METRIC_PCIE_MAX_SPEED, "max_link_speed", NEVER },
	{ METRIC_PCIE_MAX_LANES, "max_link_width", NEVER },
};

/* On Ryzen AI chips the driver divides by 100 what the firmware's header calls a percentage (smu_v14_0_0_ppt.c). If the
 * header is right, 0 and 1 could mean any load. */
static double read_video_load(struct sensors *sensors, struct sensor_source *source)
{
	double pct = sensor_source_read_number(sensors, source);

	if (pct <= 1 && gpu_metrics_families(sensors->gpu->asic.chip) == LAYOUT_NEW_APU)
		return sensor_source_fail(source, "its unit is uncertain on this chip, so 0 or 1 could mean any load");
	return pct;
}

void sysfs_add_load_and_memory(struct sensors *sensors)
{
	struct sensor_file *video =
		sensors_file(sensors, sensors->gpu->sysfs, "vcn_busy_percent", COST_FIRMWARE, NUMBER_FILE_MAX);

	if (video)
		sensor_source_add(sensors, metrics[METRIC_VIDEO_BUSY].key, read_video_load, video);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sensor_source_add_number(
			sensors, metrics[numbers[i].id].key,
			sensors_file(sensors, sensors->gpu->sysfs, numbers[i].name, numbers[i].cost, NUMBER_FILE_MAX),
			numbers[i].scale, numbers[i].max_age_ns);
}

static double read_level(struct sensors *sensors, struct sensor_source *source)
{
	struct dpm_table table;

	if (!sensor_source_fetch(sensors, source))
		return NAN;
	dpm_parse(source->file->data, &table);
	if (!table.count)
		return sensor_source_fail(source, "it lists no levels");
	if (source->which == DPM_HIGHEST)
		return dpm_highest(&table);

	const struct dpm_level *present = dpm_present(&table);

	if (!present)
		return sensor_source_fail(source, "it does not mark a current level");
	return source->which == DPM_LANES ? present->lanes : present->speed;
}

static void add_levels(struct sensors *sensors, const struct figure *figures, size_t count)
{
	for (const struct figure *figure = figures; figure < figures + count; figure++) {
		struct sensor_file *file =
			sensors_file(sensors, sensors->gpu->sysfs, figure->name, COST_FIRMWARE, PAGE_FILE_MAX);

		if (!file)
			continue;

		struct sensor_source *source = sensor_source_add(sensors, metrics[figure->id].key, read_level, file);

		source->which = figure->figure;
		source->max_age_ns = figure->figure == DPM_HIGHEST ? SETTING_AGE_NS : 0;
	}
}

/* "16.0 GT/s PCIe", "16" or "Unknown". */
static double read_link_file(struct sensors *sensors, struct sensor_source *source)
{
	char *end;

	if (!sensor_source_fetch(sensors, source))
		return NAN;

	double value = strtod(source->file->data, &end);

	return end == source->file->data ? sensor_source_fail(source, "the kernel does not know it") : value;
}

static bool is_amd(const struct sensors *sensors, const char *vendor_file)
{
	uint64_t vendor;

	return !host_read_unsigned(sensors->host, sensors->gpu->sysfs, vendor_file, &vendor) && vendor == VENDOR_AMD;
}

static void add_link_files(struct sensors *sensors)
{
	/* From Vega on the GPU sits behind a switch on the card, and the slot's link is that of the switch. */
	bool behind_switch = is_amd(sensors, "../vendor") && is_amd(sensors, "../../vendor");

	text_format(sensors->link, sizeof(sensors->link), "%s%s", sensors->gpu->sysfs, behind_switch ? "/../.." : "");
	for (size_t i = 0; i < ARRAY_SIZE(link_files); i++) {
		struct sensor_file *file =
			sensors_file(sensors, sensors->link, link_files[i].name, COST_WAKES, NUMBER_FILE_MAX);

		if (file)
			sensor_source_add(sensors, metrics[link_files[i].id].key, read_link_file, file)->max_age_ns =
				link_files[i].max_age_ns;
	}
}

/* Up to gfx8 the lanes in pp_dpm_pcie are fixed text, whatever the slot has (smu7_print_clock_levels()). */
static bool has_true_link_levels(const struct gpu *gpu)
{
	return !gpu->asic.chip || gpu->asic.chip->gfx_major >= 9;
}

void sysfs_add_link(struct sensors *sensors)
{
	if (sensors->gpu->apu)
		return;
	if (!has_true_link_levels(sensors->gpu))
		add_link_files(sensors);
	add_levels(sensors, link_levels, ARRAY_SIZE(link_levels));
}

void sysfs_add_fallbacks(struct sensors *sensors)
{
	add_levels(sensors, clock_levels, ARRAY_SIZE(clock_levels));
	if (!sensors->gpu->apu && has_true_link_levels(sensors->gpu))
		add_link_files(sensors);
}
