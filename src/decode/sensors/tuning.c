#include "decode/sensors/tuning.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define LEVELS_MAX 16

enum shape {
	CLOCKS, /* "0: 500Mhz", "1: 2500Mhz" for the lowest and highest; or a level a line, "0: 300MHz 750mV". */
	FAN_CURVE, /* "0: 40C 25%" */
	OFFSET, /* "-50mV" */
	NUMBER,
	SWITCH,
};

/* The headings are those of each firmware's emit_clk_levels() or print_clock_levels(). OD_RANGE is what may be set. */
static const struct section {
	const char *heading, *key;
	enum shape shape;
	const char *unit;
} sections[] = {
	{ "OD_SCLK", "core_clock", CLOCKS, "MHz" },
	{ "OD_SCLK_OFFSET", "core_clock_offset", OFFSET, "MHz" },
	{ "OD_MCLK", "memory_clock", CLOCKS, "MHz" },
	{ "OD_FCLK", "fabric_clock", CLOCKS, "MHz" },
	{ "CCLK_RANGE", "cpu_clock", CLOCKS, "MHz" },
	{ "OD_VDDC_CURVE", "voltage_curve", CLOCKS, "MHz" },
	{ "OD_VDDGFX_OFFSET", "voltage_offset", OFFSET, "mV" },
	{ "OD_FAN_CURVE", "fan_curve", FAN_CURVE, "" },
	{ "OD_ACOUSTIC_LIMIT", "fan_acoustic_limit", NUMBER, " rpm" },
	{ "OD_ACOUSTIC_TARGET", "fan_acoustic_target", NUMBER, " rpm" },
	{ "FAN_TARGET_TEMPERATURE", "fan_target_temperature", NUMBER, " C" },
	{ "FAN_MINIMUM_PWM", "fan_minimum_speed", NUMBER, "%" },
	{ "FAN_ZERO_RPM_ENABLE", "fan_stop", SWITCH, "" },
	{ "FAN_ZERO_RPM_STOP_TEMPERATURE", "fan_stop_temperature", NUMBER, " C" },
};

/* The numbers of one line. */
struct level {
	long number[3];
	size_t count;
};

struct reading {
	const struct section *section; /* NULL in one that is not known. */
	struct level level[LEVELS_MAX];
	size_t count;
};

static const struct section *find_section(const char *line)
{
	size_t length = strcspn(line, ": ");

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (strlen(sections[i].heading) == length && !strncmp(line, sections[i].heading, length))
			return &sections[i];
	return NULL;
}

static struct level parse_level(char *line)
{
	struct level level = { 0 };

	while (*line && level.count < ARRAY_SIZE(level.number)) {
		if (isdigit((unsigned char)line[*line == '-']))
			level.number[level.count++] = strtol(line, &line, 10);
		else
			line++;
	}
	return level;
}

static void describe_levels(const struct reading *reading, char *text, size_t size)
{
	const struct level *first = reading->level;
	bool is_fan = reading->section->shape == FAN_CURVE, all_zero = true;

	for (const struct level *level = first; level < first + reading->count; level++) {
		const long *number = level->number;

		all_zero &= !number[1] && !number[2];
		if (level->count == 3 && is_fan)
			text_append(text, size, "%s%ld%% at %ld C", *text ? ", " : "", number[2], number[1]);
		else if (level->count == 3)
			text_append(text, size, "%s%ld MHz at %ld mV", *text ? ", " : "", number[1], number[2]);
	}
	if (is_fan && *text && all_zero)
		text_copy(text, size, "not set");
	if (is_fan || *text || first->count != 2)
		return;
	if (reading->count == 2 && first[1].count == 2)
		text_format(text, size, "%ld to %ld MHz", first[0].number[1], first[1].number[1]);
	else if (reading->count == 1)
		text_format(text, size, "%s %ld MHz", first->number[0] ? "up to" : "from", first->number[1]);
}

static void end_section(const struct reading *reading, struct dict *settings)
{
	const struct section *section = reading->section;
	long value = reading->level->number[0];
	char key[64], text[512] = "";

	if (!section || !reading->count)
		return;
	if (section->shape == CLOCKS || section->shape == FAN_CURVE)
		describe_levels(reading, text, sizeof(text));
	else if (section->shape == OFFSET)
		text_format(text, sizeof(text), "%s%ld %s", value > 0 ? "+" : "", value, section->unit);
	else if (section->shape == SWITCH)
		text_copy(text, sizeof(text), value ? "on" : "off");
	else
		text_format(text, sizeof(text), "%ld%s", value, section->unit);
	if (*text)
		dict_set(settings, text_format(key, sizeof(key), "tuning.%s", section->key), "%s", text);
}

void tuning_parse_overdrive(const char *text, size_t size, struct dict *settings)
{
	struct reading reading = { 0 };
	char line[128];

	for (size_t at = 0, length; at < size; at += length + 1) {
		for (length = 0; at + length < size && text[at + length] && text[at + length] != '\n';)
			length++;
		text_format(line, sizeof(line), "%.*s", (int)MIN(length, sizeof(line)), text + at);
		if (isalpha((unsigned char)*line)) {
			end_section(&reading, settings);
			reading = (struct reading){ .section = find_section(line) };
			continue;
		}

		struct level level = parse_level(line);

		/* With a star, Cyan Skillfish gives the present clock, and not the setting. */
		if (level.count && !strchr(line, '*') && reading.count < LEVELS_MAX)
			reading.level[reading.count++] = level;
	}
	end_section(&reading, settings);
}

/* Most firmwares list a profile a line, and SMU 13.0.7 a profile a column. In all, the star follows the name. */
void tuning_parse_profile(const char *text, struct dict *settings)
{
	const char *end = strchr(text, '*'), *name;

	if (!end)
		return;
	while (end > text && end[-1] == ' ')
		end--;
	for (name = end; name > text && (isalnum((unsigned char)name[-1]) || name[-1] == '_');)
		name--;
	if (name < end)
		dict_set(settings, "tuning.power_profile", "%.*s", (int)MIN(end - name, 32), name);
}
