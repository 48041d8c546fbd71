#include "decode/sensors/dpm.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

/* "1: 2660Mhz *", "S: 19Mhz" for deep sleep, or "1: 16.0GT/s, x16 619Mhz *". */
static bool parse_level(char *line, struct dpm_level *level)
{
	char speed[12], lanes[3];
	int start = 0;

	if (sscanf(text_lower(line), "%*[0-9s]: %11[0-9.] %n", speed, &start) != 1 || !start)
		return false;

	const char *unit = line + start;

	*level = (struct dpm_level){ .starred = strchr(unit, '*') != NULL };
	if (sscanf(unit, "gt/s, x%2[0-9]", lanes) == 1)
		level->lanes = (unsigned)strtoul(lanes, NULL, 10);
	return (level->lanes || text_after(unit, "mhz")) && number_parse(speed, &level->speed);
}

void dpm_parse(const char *text, struct dpm_table *table)
{
	char line[80];

	table->count = 0;
	while (*text && table->count < DPM_LEVELS_MAX) {
		size_t length = strcspn(text, "\n");

		text_format(line, sizeof(line), "%.*s", (int)length, text);
		text += length + (text[length] == '\n');
		table->count += parse_level(line, &table->level[table->count]);
	}
}

const struct dpm_level *dpm_present(const struct dpm_table *table)
{
	const struct dpm_level *present = NULL;

	for (const struct dpm_level *level = table->level; level < table->level + table->count; level++) {
		if (!level->starred)
			continue;
		if (present && (present->speed != level->speed || present->lanes != level->lanes))
			return NULL;
		present = level;
	}
	return present;
}

double dpm_highest(const struct dpm_table *table)
{
	double highest = NAN;

	/* A fine-grained clock lists its current value between its minimum and maximum, and it can be above both
	 * (smu_cmn_print_dpm_clk_levels()). */
	if (table->count == 3 && table->level[1].starred && table->level[2].speed >= table->level[0].speed)
		return table->level[2].speed;
	for (size_t i = 0; i < table->count; i++)
		highest = fmax(highest, table->level[i].speed);
	return highest;
}

char *dpm_describe(char *out, size_t size, const struct dpm_table *table)
{
	out[0] = '\0';
	for (const struct dpm_level *level = table->level; level < table->level + table->count; level++) {
		text_append(out, size, "%s%g", level->starred ? "[" : "", level->speed);
		if (level->lanes)
			text_append(out, size, "x%u", level->lanes);
		text_append(out, size, "%s ", level->starred ? "]" : "");
	}
	return table->count ? text_append(out, size, "%s", table->level[0].lanes ? "GT/s" : "MHz") : out;
}
