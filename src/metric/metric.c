#include "metric/metric.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/bits.h"

const struct unit units[UNIT_COUNT] = {
	[UNIT_NONE] = { "", "", 3 },
	[UNIT_PERCENT] = { "_pct", "%", 2 },
	[UNIT_MHZ] = { "_mhz", "MHz", 1 },
	[UNIT_WATT] = { "_w", "W", 3 },
	[UNIT_JOULE] = { "_j", "J", 5 },
	[UNIT_CELSIUS] = { "_c", "°C", 2 },
	[UNIT_RPM] = { "_rpm", "rpm", 0 },
	[UNIT_MIB] = { "_mib", "MiB", 2 },
	[UNIT_GTS] = { "_gts", "GT/s", 1 },
	[UNIT_MILLIVOLT] = { "_mv", "mV", 0 },
	[UNIT_AMPERE] = { "_a", "A", 3 },
	[UNIT_PER_SECOND] = { "_per_s", "/s", 2 },
	[UNIT_MIB_PER_SECOND] = { "_mib_per_s", "MiB/s", 3 },
	[UNIT_SECOND] = { "_s", "s", 6 },
	[UNIT_MILLISECOND] = { "_ms", "ms", 3 },
	[UNIT_FPS] = { "_fps", "fps", 2 },
	[UNIT_PER_JOULE] = { "_per_j", "/J", 4 },
	[UNIT_MB_PER_SECOND] = { "_mb_per_s", "MB/s", 1 },
	[UNIT_HZ] = { "_hz", "Hz", 2 },
	[UNIT_PER_MINUTE] = { "_per_min", "/min", 2 },
};

const struct metric metrics[METRIC_COUNT] = {
#define METRIC(id, ...) [METRIC_##id] = { __VA_ARGS__ },
#include "metric/table/all.def"
#undef METRIC
};

/* Keys whose middle part is a name that only the machine or the application knows. */
static const struct family {
	const char *prefix;
	unsigned flags;
	const char *source, *help;
} families[] = {
	{ "fences.", METRIC_NEEDS_ROOT, "debugfs amdgpu_fence_info",
	  "Jobs that this ring finished each second. ROCm and user queues bypass the rings: while they may be in use, a ring that has had no job is unknown." },
	{ "hud.", 0, "GALLIUM_HUD or MangoHud", "A series that the application's HUD recorded under this name." },
	{ FIRST_XCC_PREFIX, 0, "the first XCC's status registers", "A bit that wavetop does not know." },
	{ "temp.", METRIC_LOWER_IS_BETTER, "hwmon", "The temperature of the hwmon sensor with this label." },
	{ "clock.", 0, "hwmon", "The clock of the hwmon sensor with this label." },
	{ "voltage.", 0, "hwmon", "The voltage of the hwmon sensor with this label." },
	{ "current.", 0, "hwmon", "The current of the hwmon sensor with this label." },
	{ "fan.", 0, "hwmon", "The speed of the fan with this number." },
	{ "power.", 0, "hwmon", "The power of the hwmon sensor with this label." },
	{ "", 0, "unknown", "This is not one of wavetop's own metrics." },
};

static const struct family *family_of(const char *key)
{
	const struct family *family = families;

	while (!text_after(key, family->prefix))
		family++;
	return family;
}

bool metric_has_family(const char *key)
{
	return *family_of(key)->prefix;
}

bool metric_is_cadence(const struct metric *metric)
{
	return text_after(metric->key, "cadence.");
}

static enum metric_unit unit_of(const char *key)
{
	enum metric_unit best = UNIT_NONE;

	for (enum metric_unit unit = 0; unit < UNIT_COUNT; unit++)
		if (text_ends_with(key, units[unit].suffix) && strlen(units[unit].suffix) > strlen(units[best].suffix))
			best = unit;
	return best;
}

/* One allocation, with the strings after the struct. */
static struct metric *packed_copy(struct metric metric)
{
	const char **strings[] = { &metric.key, &metric.label, &metric.source, &metric.help };
	size_t size = sizeof(metric);

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++)
		size += strlen(*strings[i]) + 1;

	struct metric *copy = memory_new(1, size);
	char *end = (char *)(copy + 1);

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		size_t length = strlen(*strings[i]) + 1;

		*strings[i] = memcpy(end, *strings[i], length);
		end += length;
	}
	*copy = metric;
	return copy;
}

struct metric *metric_describe(const char *key)
{
	const struct family *family = family_of(key);
	struct bit_description bit;
	char label[METRIC_KEY_MAX];

	for (size_t i = 0; i < METRIC_COUNT; i++)
		if (!strcmp(metrics[i].key, key))
			return packed_copy(metrics[i]);
	if (bit_describe(key, &bit))
		return packed_copy(
			(struct metric){ key, bit.label, UNIT_PERCENT, FOLD_MEAN, bit.flags, bit.source, bit.help });

	enum metric_unit unit = unit_of(key);

	text_copy(label, sizeof(label), text_after(key, family->prefix));
	if (strlen(label) > strlen(units[unit].suffix) && text_ends_with(label, units[unit].suffix))
		label[strlen(label) - strlen(units[unit].suffix)] = '\0';
	if (text_after(key, "fences."))
		text_append(label, sizeof(label), " jobs");
	return packed_copy((struct metric){ key, label, unit, unit == UNIT_JOULE ? FOLD_SUM : FOLD_MEAN, family->flags,
					    family->source, family->help });
}

/* Wilson's interval, which does not shrink to nothing at 0% and 100%. */
double metric_sampling_error(double pct, double samples)
{
	const double z = 1.96, share = pct / 100;

	if (!(samples > 0))
		return NAN;
	return 100 * z * sqrt(samples * share * (1 - share) + z * z / 4) / (samples + z * z);
}
