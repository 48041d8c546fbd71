/* umr.log, from `umr --top`: "Time (seconds),TAG.FIELD,...," and then rows of CLOCK_MONOTONIC seconds and raw counts.
 * Every line ends in a comma, and the header comes again each time logging is switched on. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/read/csv.h"
#include "metric/bits.h"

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

/* "Time (seconds)", as any tool may have spelled it. */
static bool is_time(const char *name)
{
	const char *unit = text_after(name, "time");

	return unit && text_after(unit + strspn(unit, "_.("), "seconds");
}

/* Maps TAG.FIELD to our key; unknown ones keep their raw value under "umr.". Those that count samples end in _pct. */
static const char *key_of(char *name, char key[CSV_KEY_SIZE])
{
	static const char *const registers[][2] = { { "grbm", "grbm_status" },
						    { "ta", "ta_status" },
						    { "vgt", "vgt_cntl_status" } };
	struct bit_description bit;

	for (char *at = text_lower(name); (at = strchr(at, ' '));)
		*at = '_';
	if (is_time(name))
		return field_name(FIELD_MONO, NULL);
	/* The empty column after the last comma, as pandas and R name it; and what only wavetop's own logs have. */
	if (text_after(name, "unnamed:") || !strcmp(name, "x") || field_by_name(name) != FIELD_IGNORED)
		return "";
	if (!strpbrk(name, "._"))
		return name;

	const char *tag = strsep(&name, strchr(name, '.') ? "." : "_"), *field = name;
	const char *reg = text_after(tag, "mm") ?: tag;

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		if (!strcmp(tag, registers[i][0]))
			reg = registers[i][1];
	if (!strcmp(tag, "grbm") && is_in_grbm_status2(field))
		reg = "grbm_status2";
	if (!strcmp(reg, "grbm_status") && !strcmp(field, "gui_active"))
		return metrics[METRIC_GPU_BUSY].key;
	if (bit_describe(text_format(key, CSV_KEY_SIZE, "%s.%s_pct", reg, field), &bit))
		return key;
	return text_format(key, CSV_KEY_SIZE, "umr.%s.%s%s", tag, field, text_ends_with(field, "_busy") ? "_pct" : "");
}

static bool is_count(const struct row *row, size_t column)
{
	return text_ends_with(row->columns->metric[column]->key, "_pct");
}

/* The file does not say how many samples a row has. umr takes 100 or 1000 a second, for a row each second or each
 * tenth, so this takes the least of those that holds every count. */
static int infer_samples(struct part *part, const struct columns *columns, struct error *err)
{
	struct row *row = row_new(columns);
	int64_t rows = 0, short_rows = 0, last_ns = TIME_MISSING;
	double largest = 0;
	int ret = input_seek(&part->input, part->first_row, err);

	while (ret >= 0 && (ret = part_read(part, row, err)) > 0) {
		short_rows += rows++ && row->mono_ns > last_ns && row->mono_ns - last_ns < SECOND / 2;
		last_ns = row->mono_ns;
		for (size_t i = 0; i < columns->count; i++)
			if (is_count(row, i))
				largest = fmax(largest, row->value[i]);
	}
	row_free(row);
	part->samples = largest > 100 ? 1000 : largest > 10 || 2 * short_rows < rows ? 100 : 10;
	notes_add(part->warnings,
		  "%s: umr does not record how many samples a row has: taking %" PRId64
		  ", as the largest count is %.0f",
		  part->input.path, part->samples, largest);
	return ret;
}

static int umr_open(struct part *part, const struct line *line, struct columns *columns, struct error *err)
{
	static const struct csv_dialect dialect = { key_of, false };
	int ret = csv_open_dialect(part, line, &dialect, columns, err);

	return ret <= 0 ? ret : infer_samples(part, columns, err) ?: 1;
}

/* Leaves the counts as they are until the samples are known. */
static int umr_read(struct part *part, struct line *line, struct row *row, struct error *err)
{
	if (strcasestr(line->text, "seconds"))
		return csv_read_repeated_header(part, line, row->columns, err);

	int ret = csv_read(part, line, row, err);

	if (ret != LINE_ROW || !part->samples)
		return ret;
	for (size_t i = 0; i < row->columns->count; i++) {
		if (!is_count(row, i))
			continue;
		if (row->value[i] < 0 || row->value[i] > (double)part->samples)
			return part_skip(part, line, "it has a count that umr cannot have written");
		row->value[i] = 100 * row->value[i] / (double)part->samples;
	}
	row->samples = part->samples;
	return LINE_ROW;
}

const struct log_format umr_format = { "umr", umr_open, umr_read, csv_free, false };
