/* The card's hwmon directory, by label (amdgpu_pm.c, radeon_pm.c, Documentation/hwmon/sysfs-interface.rst). */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/sensors/sources.h"

#define CHANNELS_MAX 32
#define NO_METRIC METRIC_COUNT

static const struct kind {
	const char *prefix; /* Of its files. */
	const char *group; /* Of its keys. */
	enum metric_unit unit;
	double scale;
	const char *limit; /* The limit's attribute, and its name in a key. */
	const char *limit_word;
} kinds[] = {
	{ "freq", "clock", UNIT_MHZ, 1e-6, NULL, NULL },	 { "power", "power", UNIT_WATT, 1e-6, "cap", "cap" },
	{ "temp", "temp", UNIT_CELSIUS, 1e-3, "crit", "limit" }, { "fan", "fan", UNIT_RPM, 1, "max", "max" },
	{ "in", "voltage", UNIT_MILLIVOLT, 1, NULL, NULL },	 { "curr", "current", UNIT_AMPERE, 1e-3, NULL, NULL },
};

/* Unlabelled channels (radeon and old kernels) are matched by channel name. */
static const struct known {
	const char *prefix, *label, *channel;
	enum metric_id value, limit;
} known[] = {
	{ "freq", "sclk", "freq1", METRIC_CLOCK_GFX, NO_METRIC },
	{ "freq", "mclk", "freq2", METRIC_CLOCK_MEM, NO_METRIC },
	{ "power", "ppt", "power1", METRIC_POWER_GPU, METRIC_POWER_CAP },
	{ "power", "slowppt", "power1", METRIC_POWER_GPU, METRIC_POWER_CAP },
	{ "temp", "edge", "temp1", METRIC_TEMP_EDGE, METRIC_TEMP_EDGE_LIMIT },
	{ "temp", "junction", "", METRIC_TEMP_JUNCTION, METRIC_TEMP_JUNCTION_LIMIT },
	{ "temp", "mem", "", METRIC_TEMP_MEM, METRIC_TEMP_MEM_LIMIT },
	{ "fan", "", "fan1", METRIC_FAN_SPEED, METRIC_FAN_MAX },
	{ "in", "vddgfx", "in0", METRIC_VOLTAGE_GFX, NO_METRIC },
	{ "in", "vddnb", "in1", METRIC_VOLTAGE_SOC, NO_METRIC },
};

static bool take_dir(void *context, const char *name)
{
	struct sensors *sensors = context;

	if (!text_after(name, "hwmon"))
		return true;
	text_format(sensors->hwmon, sizeof(sensors->hwmon), "%s/hwmon/%s", sensors->gpu->sysfs, name);
	return false;
}

void hwmon_find_dir(struct sensors *sensors)
{
	char dir[HOST_PATH_MAX];

	text_format(dir, sizeof(dir), "%s/hwmon", sensors->gpu->sysfs);
	HOST_CALL(sensors->host, list, dir, take_dir, sensors);
}

/* Sets a bit in the mask of the file's kind. */
static bool note_channel(void *context, const char *name)
{
	uint32_t *channels = context;

	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++) {
		const char *digits = text_after(name, kinds[kind].prefix);
		unsigned long number =
			digits && isdigit((unsigned char)*digits) ? strtoul(digits, NULL, 10) : CHANNELS_MAX;

		if (number < CHANNELS_MAX)
			channels[kind] |= UINT32_C(1) << number;
	}
	return true;
}

static struct sensor_file *attribute(struct sensors *sensors, const char *channel, const char *name,
				     enum file_cost cost)
{
	char file[64];

	text_format(file, sizeof(file), "%s_%s", channel, name);
	return sensors_file(sensors, sensors->hwmon, file, cost, NUMBER_FILE_MAX);
}

/* The label, sanitized for use in a key; empty if there is none. */
static void read_label(struct sensors *sensors, const char *channel, char *label, size_t size)
{
	char file[64];

	host_read_text(sensors->host, sensors->hwmon, text_format(file, sizeof(file), "%s_label", channel), label,
		       size);
	for (char *at = text_lower(label); *at; at++)
		if (!strchr("abcdefghijklmnopqrstuvwxyz0123456789", *at))
			*at = '_';
}

static const struct known *find_known(const struct kind *kind, const char *channel, const char *label)
{
	for (const struct known *row = known; row < known + ARRAY_SIZE(known); row++)
		if (!strcmp(row->prefix, kind->prefix) &&
		    !strcmp(*label ? row->label : row->channel, *label ? label : channel))
			return row;
	return NULL;
}

/* From Strix Point on the driver reports 0 for both rails (smu_v14_0_0_ppt.c). If only one is 0, that rail is off. */
static double read_gfx_voltage(struct sensors *sensors, struct sensor_source *source)
{
	double mv = sensor_source_read_number(sensors, source);

	if (mv == 0 && sensors_read_metric(sensors, METRIC_VOLTAGE_SOC) == 0)
		return sensor_source_fail(source, "the driver gives 0 for every voltage of this chip");
	return mv;
}

static void add_channel(struct sensors *sensors, const struct kind *kind, unsigned number)
{
	char channel[16], label[32], key[METRIC_KEY_MAX];

	read_label(sensors, text_format(channel, sizeof(channel), "%s%u", kind->prefix, number), label, sizeof(label));

	const struct known *row = find_known(kind, channel, label);
	const char *name = *label ? label : channel, *suffix = units[kind->unit].suffix;

	text_format(key, sizeof(key), "%s.%s%s", kind->group, name, suffix);
	sensor_source_add_number(sensors, row ? metrics[row->value].key : key,
				 attribute(sensors, channel, "average", COST_FIRMWARE), kind->scale, 0);
	sensor_source_add_number(sensors, row ? metrics[row->value].key : key,
				 attribute(sensors, channel, "input", COST_FIRMWARE), kind->scale, 0);
	if (!kind->limit)
		return;

	/* Never cache the power cap: tuning tools change it at any time. */
	int64_t max_age_ns = kind->unit == UNIT_WATT ? 0 : SETTING_AGE_NS;

	text_format(key, sizeof(key), "%s.%s_%s%s", kind->group, name, kind->limit_word, suffix);
	sensor_source_add_number(sensors, row ? metrics[row->limit].key : key,
				 attribute(sensors, channel, kind->limit, COST_WAKES), kind->scale, max_age_ns);
	if (row && row->value == METRIC_POWER_GPU)
		sensor_source_add_number(sensors, metrics[METRIC_POWER_CAP_MAX].key,
					 attribute(sensors, channel, "cap_max", COST_WAKES), kind->scale,
					 SETTING_AGE_NS);
}

void hwmon_add(struct sensors *sensors)
{
	uint32_t channels[ARRAY_SIZE(kinds)] = { 0 };

	hwmon_find_dir(sensors);
	if (!sensors->hwmon[0])
		return;
	HOST_CALL(sensors->host, list, sensors->hwmon, note_channel, channels);
	for (size_t kind = 0; kind < ARRAY_SIZE(kinds); kind++)
		for (unsigned number = 0; number < CHANNELS_MAX; number++)
			if (channels[kind] >> number & 1)
				add_channel(sensors, &kinds[kind], number);
	for (size_t i = 0; i < sensors->source_count; i++)
		if (!strcmp(sensors->source[i].key, metrics[METRIC_VOLTAGE_GFX].key))
			sensors->source[i].read = read_gfx_voltage;
	sensor_source_add_number(sensors, metrics[METRIC_FAN_PWM].key,
				 sensors_file(sensors, sensors->hwmon, "pwm1", COST_FIRMWARE, NUMBER_FILE_MAX),
				 100.0 / 255, 0);
}
