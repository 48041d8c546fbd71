/* umr.log, from `umr --top`: "Time (seconds),TAG.FIELD,...," and then rows of CLOCK_MONOTONIC seconds and raw counts.
 * Every line ends in a comma, and the header comes again each time logging is switched on. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/read/cell.h"
#include "log/read/part.h"
#include "metric/bits.h"

#define HEADER_START "Time (seconds),"

struct umr_column {
	int column;
	bool is_count; /* Of the samples in which a bit was set. */
};

struct umr {
	char *header;
	struct umr_column *column;
	size_t count, capacity;
	double samples; /* In each row. */
};

/* umr files the bits of both registers under one tag. */
static bool is_in_grbm_status2(const char *field)
{
	static const char *const fields[] = { "rlc_busy", "tc_busy",  "tcc_cc_resident", "cpf_busy", "cpc_busy",
					      "cpg_busy", "tcp_busy", "utcl2_busy",	 "ea_busy",  "rmi_busy" };

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!strcmp(field, fields[i]))
			return true;
	return false;
}

/* Maps TAG.FIELD to our key; unknown ones keep their raw value under "umr.". Returns whether it counts samples. */
static bool translate(char *name, char key[2 * METRIC_KEY_MAX])
{
	static const char *const registers[][2] = { { "grbm", "grbm_status" },
						    { "ta", "ta_status" },
						    { "vgt", "vgt_cntl_status" } };
	const size_t size = 2 * METRIC_KEY_MAX;
	struct bit_description bit;

	for (char *at = text_lower(name); (at = strchr(at, ' '));)
		*at = '_';

	const char *tag = strsep(&name, "."), *field = name ?: "", *reg = text_after(tag, "mm") ?: tag;

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (!strcmp(tag, registers[i][0]))
			reg = registers[i][1];
	if (!strcmp(tag, "grbm") && is_in_grbm_status2(field))
		reg = "grbm_status2";
	if (!strcmp(reg, "grbm_status") && !strcmp(field, "gui_active"))
		return text_copy(key, size, metrics[METRIC_GPU_BUSY].key);
	if (bit_describe(text_format(key, size, "%s.%s_pct", reg, field), &bit))
		return true;

	bool is_count = text_ends_with(field, "_busy");

	text_format(key, size, "umr.%s.%s%s", tag, field, is_count ? "_pct" : "");
	return is_count;
}

/* Reads the number before the next comma. */
static bool take_number(char **cursor, double *value)
{
	char *cell = strsep(cursor, ",");

	return *cursor && cell_number(cell, MARK_POINT, "", value) == CELL_VALUE;
}

/* The file does not say how many samples a row has. umr takes 100 or 1000 a second, for a row each second or each
 * tenth, so this takes the least of those that holds every count. */
static int infer_samples(struct part *part, struct umr *umr, struct error *err)
{
	double largest = 0, last_s = NAN, now_s, value;
	int64_t rows = 0, short_rows = 0;
	struct line line;
	int ret;

	while ((ret = input_line(&part->input, &line, err)) > 0) {
		char *cursor = line.text;

		if (!take_number(&cursor, &now_s))
			continue;
		rows++;
		short_rows += now_s > last_s && now_s - last_s < 0.5;
		last_s = now_s;
		for (size_t i = 0; i < umr->count && take_number(&cursor, &value); i++)
			if (umr->column[i].is_count)
				largest = fmax(largest, value);
	}
	umr->samples = largest > 100 ? 1000 : largest > 10 || 2 * short_rows < rows ? 100 : 10;
	notes_add(part->warnings,
		  "%s: umr does not record how many samples a row has: taking %.0f, as the largest count is %.0f",
		  part->input.path, umr->samples, largest);
	return ret;
}

static int umr_open(struct part *part, const struct line *line, struct columns *columns, struct error *err)
{
	char key[2 * METRIC_KEY_MAX];

	if (!text_after(line->text, HEADER_START))
		return 0;

	struct umr *umr = part->state = memory_new(1, sizeof(*umr));

	umr->header = memory_strdup(line->text);
	for (char *cursor = line->text + strlen(HEADER_START); cursor && *cursor;) {
		bool is_count = translate(strsep(&cursor, ","), key);
		int column = part_add_column(part, columns, key, err);

		if (column < 0)
			return column;
		*ARRAY_APPEND(umr->column, umr->count, umr->capacity) = (struct umr_column){ column, is_count };
	}
	int ret = infer_samples(part, umr, err);

	return ret ? ret : 1;
}

static int umr_read(struct part *part, struct line *line, struct row *row, struct error *err)
{
	const struct umr *umr = part->state;
	char *cursor = line->text;
	double value;

	if (text_after(line->text, HEADER_START) && line->ending == ENDS_WITH_NEWLINE) {
		part->resumed = true;
		return strcmp(line->text, umr->header)
			       ? part_fail(
					 part, err,
					 "a second header, with other columns: split the file here, and name both parts")
			       : LINE_SKIPPED;
	}
	if (!take_number(&cursor, &value) || !field_set_number(row, FIELD_MONO, value))
		return part_skip(part, line, "it has no time");
	for (size_t i = 0; i < umr->count; i++) {
		const struct umr_column *column = &umr->column[i];

		if (!take_number(&cursor, &value) || (column->is_count && (value < 0 || value > umr->samples)))
			return part_skip(part, line, "it lacks a count for a column of the header");
		row->value[column->column] = column->is_count ? 100 * value / umr->samples : value;
	}
	row->samples = (int64_t)umr->samples;
	return *cursor ? part_skip(part, line, "it has more cells than the header") : LINE_ROW;
}

static void umr_free(void *state)
{
	struct umr *umr = state;

	free(umr->header);
	free(umr->column);
	free(umr);
}

const struct log_format umr_format = { "umr", umr_open, umr_read, umr_free, false };
