#include "log/mangohud/log_format.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/charset.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/frames/frames.h"
#include "log/mangohud/table.h"
#include "log/read/cell.h"

/* A longer step between samples is a pause in logging. */
#define SAMPLE_STEP_MAX_NS (60 * SECOND)
#define READING_MIN 1e-6

/* A column that is not here becomes hud.NAME. */
static const struct sensor {
	const char *name;
	double scale;
	enum metric_id metric;
	bool can_be_zero; /* For the others, 0 means that there was no reading. */
} sensors[] = {
	{ "gpu_load", 1, METRIC_GPU_BUSY, true },	  { "cpu_load", 1, METRIC_CPU_BUSY, true },
	{ "gpu_power", 1, METRIC_POWER_GPU, false },	  { "cpu_power", 1, METRIC_POWER_CPU, false },
	{ "gpu_temp", 1, METRIC_TEMP_EDGE, false },	  { "cpu_temp", 1, METRIC_TEMP_CPU, false },
	{ "gpu_core_clock", 1, METRIC_CLOCK_GFX, false }, { "gpu_mem_clock", 1, METRIC_CLOCK_MEM, false },
	{ "cpu_mhz", 1, METRIC_CLOCK_CPU, false },	  { "gpu_vram_used", 1024, METRIC_VRAM_USED, false },
};

/* The cells of the line "os,cpu,gpu,ram,kernel,driver". */
enum { SYSTEM_GPU = 2, SYSTEM_KERNEL = 4, SYSTEM_DRIVER, SYSTEM_CELLS };

struct mangohud_log {
	struct mangohud_table table;
	int64_t last_line;
	bool sampled;
	char system[SYSTEM_CELLS][96];
	int column[MANGOHUD_COLUMNS_MAX]; /* In the row; FIELD_IGNORED if it is left out. */
	const struct sensor *sensor[MANGOHUD_COLUMNS_MAX];
};

/* Above the header, a line of names such as "os,cpu,gpu" has a line of values under it. */
static int read_system(struct mangohud_log *log, struct input *input, struct error *err)
{
	int64_t header_line = input->line;
	struct input_place rows = input_tell(input);
	struct line line;
	int ret = input_seek(input, (struct input_place){ 0 }, err);
	bool under_names = false;

	while (ret >= 0 && input->line + 1 < header_line && (ret = input_line(input, &line, err)) > 0) {
		char *cursor = line.text;
		bool are_names = false;

		if (line_is_blank(&line))
			continue;
		for (int i = 0; i < SYSTEM_CELLS && cursor; i++) {
			char *cell = charset_line(cell_take(&cursor, log->table.delimiter));

			if (under_names)
				text_clean(log->system[i], sizeof(log->system[i]), cell);
			are_names |= i == SYSTEM_GPU && !strcasecmp(cell, "gpu");
			free(cell);
		}
		under_names = are_names;
	}
	return ret < 0 ? ret : input_seek(input, rows, err);
}

/* Only the whole file tells a sensor that MangoHud lacks from one that starts at 0. */
static int survey_rows(struct mangohud_log *log, struct part *part, struct error *err)
{
	struct mangohud_row row;
	int ret = mangohud_table_probe(&log->table, &part->input, err);

	while (ret >= 0 && (ret = mangohud_table_next(&log->table, &part->input, &row, part->warnings, err)) > 0)
		log->last_line = part->input.line;
	if (ret)
		return ret;
	part->first_row = log->table.first_row;
	log->sampled = mangohud_table_is_sampled(&log->table, part->input.path, part->warnings);
	return 0;
}

static int add_columns(struct mangohud_log *log, const struct part *part, struct columns *columns, struct error *err)
{
	char key[METRIC_KEY_MAX];

	columns_add(columns, metrics[METRIC_FRAME_RATE].key);
	columns_add(columns, metrics[METRIC_FRAME_TIME].key);
	for (size_t i = 0; i < log->table.columns; i++) {
		log->column[i] = FIELD_IGNORED;
		if (!mangohud_table_has_sensor(&log->table, i))
			continue;
		frame_series_key(key, log->table.name[i]);
		for (const struct sensor *sensor = sensors; sensor < sensors + ARRAY_SIZE(sensors); sensor++)
			if (!strcmp(sensor->name, log->table.name[i]))
				text_copy(key, sizeof(key), metrics[(log->sensor[i] = sensor)->metric].key);
		if ((log->column[i] = part_add_column(part, columns, key, err)) < 0)
			return log->column[i];
	}
	if (columns->column_of[METRIC_POWER_GPU] >= 0) {
		columns_add(columns, metrics[METRIC_ENERGY_GPU].key);
		columns_add(columns, metrics[METRIC_FRAME_EFFICIENCY].key);
	}
	return 0;
}

static int mangohud_open(struct part *part, const struct line *line, struct columns *columns, struct error *err)
{
	struct mangohud_log *log = memory_new(1, sizeof(*log));
	char *header = memory_strdup(line->text);
	bool is_header = mangohud_table_take_header(&log->table, header);

	free(header);
	if (!is_header) {
		free(log);
		return 0;
	}
	part->state = log;
	log->table.may_be_rounded = true;

	int ret = read_system(log, &part->input, err);

	if (!ret)
		ret = survey_rows(log, part, err);
	if (!ret)
		ret = add_columns(log, part, columns, err);
	return ret ?: 1;
}

static int mangohud_read_row(struct part *part, struct line *line, struct row *row, struct error *err)
{
	const struct mangohud_log *log = part->state;
	struct mangohud_row read;

	(void)err;
	if (part->input.line > log->last_line || mangohud_table_parse(&log->table, line->text, &read))
		return LINE_SKIPPED;
	row->mono_ns = read.elapsed_ns;
	row->interval_ns = MAX(read.frametime_ns, 1);
	for (size_t i = 0; i < log->table.columns; i++) {
		const struct sensor *sensor = log->sensor[i];

		if (log->column[i] >= 0 && (!sensor || sensor->can_be_zero || read.value[i] >= READING_MIN))
			row->value[log->column[i]] = read.value[i] * (sensor ? sensor->scale : 1);
	}
	if (read.frametime_ns) {
		row_set(row, METRIC_FRAME_TIME, (double)read.frametime_ns / 1e6);
		row_set(row, METRIC_FRAME_RATE, 1e9 / (double)read.frametime_ns);
	}
	return LINE_ROW;
}

/* A frame starts where the one before ended, unless frames are missing between them. */
static int64_t frame_interval_ns(const struct row *row, int64_t last_ns)
{
	int64_t length_ns = row->interval_ns, step_ns = row->mono_ns - last_ns;

	if (step_ns <= 0 || llabs(step_ns - length_ns) <= mangohud_rounding_ns(row->mono_ns))
		return length_ns;
	return step_ns;
}

void mangohud_place_row(const struct part *part, struct row *row, int64_t last_ns)
{
	const struct mangohud_log *log = part->state;

	if (last_ns != TIME_MISSING) {
		int64_t gap_ns = log->sampled ? SAMPLE_STEP_MAX_NS
					      : row->interval_ns / 2 + MILLISECOND + mangohud_rounding_ns(row->mono_ns);

		if (row->mono_ns - row->interval_ns - last_ns <= gap_ns) {
			row->interval_ns = frame_interval_ns(row, last_ns);
			row->mono_ns = last_ns + row->interval_ns;
		}
	} else if (log->sampled) {
		row->interval_ns = MAX(MIN(part->typical_interval_ns, row->mono_ns), 1);
	}

	double watts = row_get(row, METRIC_POWER_GPU);

	row_set(row, METRIC_ENERGY_GPU, watts * seconds_of(row->interval_ns));
	row_set(row, METRIC_FRAME_EFFICIENCY, row_get(row, METRIC_FRAME_RATE) / watts);
}

void mangohud_describe_run(const struct part *part, struct run_info *info)
{
	const struct mangohud_log *log = part->state;
	const char *mesa = strstr(log->system[SYSTEM_DRIVER], "Mesa ");
	struct card *card = info->card;

	info->frame_rows = log->sampled ? FRAME_ROWS_MEANS : FRAME_ROWS_EACH;
	text_copy(card->name, sizeof(card->name), log->system[SYSTEM_GPU]);
	if (*log->system[SYSTEM_KERNEL])
		dict_set(&card->facts, "kernel", "%s", log->system[SYSTEM_KERNEL]);
	if (mesa)
		dict_set(&card->facts, "mesa", "%s", mesa + strlen("Mesa "));
	dict_set(&card->facts, FACT_BUSY_SOURCE, "MangoHud's gpu_load");
}

const struct log_format mangohud_format = { "MangoHud", mangohud_open, mangohud_read_row, free, false };
