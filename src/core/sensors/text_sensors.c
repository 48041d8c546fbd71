/* Text sensors: the performance level, DPM levels, gating features and the SR-IOV function. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/device/registers.h"
#include "core/sensors/sources.h"
#include "decode/sensors/dpm.h"
#include "decode/sensors/gating.h"
#include "decode/sensors/range.h"

/* Only for display, and each table costs several firmware messages: about once a second is enough. */
#define TEXT_AGE_NS (900 * MILLISECOND)

static const char *const dpm_domains[] = { "sclk", "mclk", "socclk", "fclk",  "dcefclk",
					   "vclk", "dclk", "vclk1",  "dclk1", "pcie" };

struct text_sensors {
	struct sensor_file *level, *dpm[ARRAY_SIZE(dpm_domains)], *config, *virtual_functions;
};

void text_sensors_add(struct sensors *sensors)
{
	struct text_sensors *files = sensors->text = memory_new(1, sizeof(*files));
	const char *dir = sensors->gpu->sysfs;
	char name[32];

	files->level = sensors_file(sensors, dir, "power_dpm_force_performance_level", COST_WAKES, NUMBER_FILE_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(dpm_domains); i++)
		files->dpm[i] = sensors_file(sensors, dir, text_format(name, sizeof(name), "pp_dpm_%s", dpm_domains[i]),
					     COST_FIRMWARE, PAGE_FILE_MAX);
	/* It only copies the driver's flags. amdgpu_pm_info has the same names, but also reads every sensor. */
	files->config = sensors_file(sensors, sensors->debugfs, "amdgpu_gca_config", COST_WAKES, 256);
	files->virtual_functions = sensors_file(sensors, dir, "sriov_numvfs", COST_NONE, NUMBER_FILE_MAX);
}

static bool fetch(struct sensors *sensors, struct sensor_file *file, int64_t max_age_ns)
{
	return file && sensors_fetch(sensors, file, max_age_ns) == 0;
}

static void set_detail(struct row *reading, const char *key, const char *words)
{
	if (*words)
		dict_set(&reading->details, key, "%s", words);
}

static void report_dpm(struct sensors *sensors, struct row *reading)
{
	struct dpm_table table;
	char key[32], text[512];

	for (size_t i = 0; i < ARRAY_SIZE(dpm_domains); i++) {
		if (!fetch(sensors, sensors->text->dpm[i], TEXT_AGE_NS))
			continue;
		dpm_parse(sensors->text->dpm[i]->data, &table);
		set_detail(reading, text_format(key, sizeof(key), "dpm.%s", dpm_domains[i]),
			   dpm_describe(text, sizeof(text), &table));
	}
}

static void report_gating(struct sensors *sensors, struct row *reading)
{
	struct sensor_file *config = sensors->text->config;
	struct gating gating;

	if (!fetch(sensors, config, NEVER) || !gating_decode(config->data, (size_t)config->size, &gating))
		return;
	set_detail(reading, "gating.clock", gating.clock);
	set_detail(reading, "gating.power", gating.power);
}

/* The kernel has no file for it. The sampler's handle belongs to another thread, so this opens one of its own. */
static bool read_active_function(struct sensors *sensors, char *name, size_t size)
{
	struct asic_field is_virtual, number;
	struct registers *registers;
	struct asic_register reg;
	uint32_t value;

	if (!sensors->request->polling || !sensors_may_wake(sensors) || !sensors->debugfs[0] ||
	    !asic_find_register(&sensors->gpu->asic, "RLC_GPU_IOV_ACTIVE_FCN_ID", &reg) ||
	    !asic_find_field(&reg, "PF_VF", &is_virtual) || !asic_find_field(&reg, "VF_ID", &number) ||
	    registers_open(sensors->gpu, ACCESS_AUTO, false, &registers, NULL))
		return false;

	int ret = registers_read(registers, &reg, NULL, &value, NULL);

	registers_close(registers);
	if (ret || value == UINT32_MAX)
		return false;
	/* The driver never reads this field. SDMA0_ACTIVE_FCN_ID has the same layout, and calls the bit VF. */
	if (asic_field_value(is_virtual, value))
		text_format(name, size, "VF %u", asic_field_value(number, value));
	else
		text_copy(name, size, "PF");
	return true;
}

static void report_sriov(struct sensors *sensors, struct row *reading)
{
	struct sensor_file *file = sensors->text->virtual_functions;
	char name[32];

	if (!fetch(sensors, file, SETTING_AGE_NS) || !(sensor_file_number(file) > 0))
		return;
	if (!read_active_function(sensors, name, sizeof(name)))
		text_copy(name, sizeof(name), sensors->debugfs[0] ? "not read" : "needs root");
	dict_set(&reading->details, "sriov_function", "%s (%.0f virtual functions)", name, sensor_file_number(file));
}

/* A log's metadata has the power cap even if its columns do not, so read it as a cached setting. */
static void report_unchosen_cap(struct sensors *sensors, struct row *reading)
{
	char text[NUMBER_TEXT_MAX];

	for (const struct sensor_source *source = sensors->source; source < sensors->source + sensors->source_count;
	     source++) {
		if (source->column >= 0 || strcmp(source->key, metrics[METRIC_POWER_CAP].key) ||
		    !fetch(sensors, source->file, SETTING_AGE_NS))
			continue;

		double watts = sensor_file_number(source->file) * source->scale;

		if (!sensor_value_is_possible(&metrics[METRIC_POWER_CAP], watts))
			continue;
		number_format(text, watts, units[UNIT_WATT].decimals);
		set_detail(reading, "power_cap_w", text);
		return;
	}
}

void text_sensors_report(struct sensors *sensors, struct row *reading)
{
	struct sensor_file *level = sensors->text->level;
	char text[NUMBER_FILE_MAX + 1];

	if (fetch(sensors, level, sensors->details ? TEXT_AGE_NS : SETTING_AGE_NS))
		set_detail(reading, "performance_level", text_clean(text, sizeof(text), text_trim(level->data)));
	report_unchosen_cap(sensors, reading);
	if (!sensors->details)
		return;
	report_sriov(sensors, reading);
	report_dpm(sensors, reading);
	report_gating(sensors, reading);
}
