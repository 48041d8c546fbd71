#include "log/mangohud/table.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/frames/frames.h"
#include "log/read/cell.h"

#define PROBED_ROWS 200
/* fps times frametime is 1e3 or 1e6. */
#define MICROSECOND_PRODUCT_MIN 3e4
#define PRODUCT_SLACK 5
/* MangoHud reads the clock once for frametime, and again for elapsed. */
#define CLOCK_JITTER_NS (200 * MICROSECOND)

static size_t column_named(const struct mangohud_table *table, const char *name)
{
	size_t column = 0;

	while (column < table->columns && strcmp(table->name[column], name))
		column++;
	return column;
}

bool mangohud_table_take_header(struct mangohud_table *table, char *text)
{
	table->delimiter = *(strpbrk(text, ",;\t|") ?: ",");
	for (table->columns = 0; text && table->columns < MANGOHUD_COLUMNS_MAX; table->columns++) {
		char *name = text_copy(table->name[table->columns], METRIC_KEY_MAX, cell_take(&text, table->delimiter));

		for (text_lower(name); (name = strchr(name, ' '));)
			*name = '_';
	}
	while (table->columns && !*table->name[table->columns - 1])
		table->columns--;
	table->fps = column_named(table, "fps");
	table->frametime = column_named(table, "frametime");
	table->elapsed = column_named(table, "elapsed");
	return MAX(table->fps, MAX(table->frametime, table->elapsed)) < table->columns;
}

static double number_in(const struct mangohud_table *table, char *cell)
{
	/* MangoHud never groups thousands, so a lone mark is decimal unless the file shows otherwise. */
	unsigned mark = table->marks == MARK_POINT || table->marks == MARK_COMMA   ? table->marks
			: strchr(cell, ',') && !strchr(strchr(cell, ',') + 1, ',') ? MARK_COMMA
										   : MARK_POINT;
	double value;
	const char *end = cell_plain_number(cell, mark == MARK_COMMA ? ',' : '.', &value);

	return (end && !*end) || cell_number(cell, mark, "", &value) == CELL_VALUE ? value : NAN;
}

/* False if the row has more cells than the header. */
static bool take_values(const struct mangohud_table *table, char *text, double *value)
{
	for (size_t i = 0; i < table->columns; i++)
		value[i] = text ? number_in(table, cell_take(&text, table->delimiter)) : NAN;
	return !text || !text[strspn(text, ",;\t| \"")];
}

/* NAN if the row does not tell the unit. */
static double unit_product(const struct mangohud_table *table, const double *value)
{
	double product = value[table->frametime] * value[table->fps];

	return product > 0 && isfinite(product) ? product : NAN;
}

static int find_marks(struct mangohud_table *table, struct input *input, struct error *err)
{
	struct line line;
	int ret = 0;

	for (int i = 0; i < PROBED_ROWS && (ret = input_line(input, &line, err)) > 0; i++) {
		for (char *cursor = line.text; cursor;) {
			const char *cell = cell_take(&cursor, table->delimiter);

			/* A mark that comes twice groups thousands. */
			if (strchr(cell, '.') != strrchr(cell, '.'))
				table->marks |= MARK_COMMA;
			else if (strchr(cell, ',') != strrchr(cell, ','))
				table->marks |= MARK_POINT;
			else
				table->marks |= cell_decimal_mark(cell);
		}
	}
	return MIN(ret, 0);
}

static int find_unit(struct mangohud_table *table, struct input *input, struct error *err)
{
	double value[MANGOHUD_COLUMNS_MAX];
	int ret = 0, timed = 0, in_ms = 0, in_us = 0, in_neither = 0;
	struct line line;

	for (int i = 0; i < PROBED_ROWS && (ret = input_line(input, &line, err)) > 0; i++) {
		if (!take_values(table, line.text, value))
			continue;

		double product = unit_product(table, value);
		bool microseconds = product > MICROSECOND_PRODUCT_MIN;

		timed += value[table->frametime] > 0;
		if (fabs(log(product / (microseconds ? 1e6 : 1e3))) > log(PRODUCT_SLACK))
			in_neither++;
		else if (!isnan(product))
			++*(microseconds ? &in_us : &in_ms);
	}
	if (ret < 0)
		return ret;
	if (in_neither > in_ms + in_us)
		return error_set(
			err, -EBADMSG,
			"%s: fps and frametime contradict each other, as when a spreadsheet drops decimal points: use the file that MangoHud wrote",
			input->path);
	if (timed && !in_ms && !in_us)
		return error_set(err, -EBADMSG, "%s: fps is never a number, so the unit of frametime is unknown",
				 input->path);
	table->microseconds = in_us > in_ms;
	return 0;
}

int mangohud_table_probe(struct mangohud_table *table, struct input *input, struct error *err)
{
	struct input_place start = input_tell(input);
	int ret = find_marks(table, input, err);

	if (!ret && !(ret = input_seek(input, start, err)))
		ret = find_unit(table, input, err);
	return ret ?: input_seek(input, start, err);
}

const char *mangohud_table_parse(const struct mangohud_table *table, char *text, struct mangohud_row *row)
{
	row->elapsed_ns = -1;
	if (!take_values(table, text, row->value))
		return "more cells than the header has: decimal commas need quotes or semicolons";

	double elapsed_ns = row->value[table->elapsed], product = unit_product(table, row->value);
	bool microseconds = isnan(product) ? table->microseconds : product > MICROSECOND_PRODUCT_MIN;
	double frametime_ns = row->value[table->frametime] * (microseconds ? 1e3 : 1e6);

	if (elapsed_ns >= 0 && elapsed_ns < (double)FRAMES_SPAN_MAX_NS)
		row->elapsed_ns = llround(elapsed_ns);
	if (row->elapsed_ns < 0)
		return "elapsed is not a number";
	if (isnan(frametime_ns))
		return "frametime is not a number";
	if (frametime_ns < 0 || frametime_ns > FRAME_MS_MAX * 1e6)
		return "impossible frame time";
	row->frametime_ns = llround(frametime_ns);
	return NULL;
}

int64_t mangohud_rounding_ns(int64_t elapsed_ns)
{
	return elapsed_ns / 100000;
}

static void count_row(struct mangohud_table *table, const struct mangohud_row *row)
{
	int64_t misfit_ns = llabs(row->elapsed_ns - table->last_elapsed_ns - row->frametime_ns);

	table->samples += table->rows++ &&
			  misfit_ns > row->frametime_ns / 10 + CLOCK_JITTER_NS + mangohud_rounding_ns(row->elapsed_ns);
	table->last_elapsed_ns = row->elapsed_ns;
	for (size_t i = 0; i < table->columns; i++)
		table->nonzero[i] |= fabs(row->value[i]) > 0;
}

/* The first rows can have no frame yet, or one that dates from before the log. */
static bool precedes_frames(const struct mangohud_table *table, const struct mangohud_row *row, const char *fault)
{
	return !table->rows && row->elapsed_ns >= 0 &&
	       (fault || !row->frametime_ns || row->frametime_ns > row->elapsed_ns + MILLISECOND);
}

int mangohud_table_next(struct mangohud_table *table, struct input *input, struct mangohud_row *row,
			struct notes *notes, struct error *err)
{
	struct line line;
	int ret;

	for (;;) {
		if (!table->rows)
			table->first_row = input_tell(input);
		if ((ret = input_line(input, &line, err)) <= 0)
			break;
		/* Blank, or a caption. */
		if (!strpbrk(line.text, "0123456789"))
			continue;

		const char *fault = mangohud_table_parse(table, line.text, row);

		if (precedes_frames(table, row, fault))
			continue;
		if (!fault && table->rows && row->elapsed_ns < table->last_elapsed_ns + !table->may_be_rounded)
			fault = "elapsed does not increase: are two logs in one file, or has a spreadsheet rounded or sorted it?";
		if (!fault) {
			count_row(table, row);
			return 1;
		}
		if (line.ending == ENDS_WITH_NEWLINE)
			return error_set(err, -EBADMSG, "%s:%" PRId64 ": %s", input->path, input->line, fault);
		notes_add(notes, "%s: the last row is unfinished, and is left out", input->path);
	}
	if (ret == 0 && !table->rows)
		return error_set(err, -ENODATA,
				 "%s: MangoHud logged no frame: did the program draw after logging began?",
				 input->path);
	return ret;
}

bool mangohud_table_has_sensor(const struct mangohud_table *table, size_t column)
{
	return column != table->fps && column != table->frametime && column != table->elapsed && *table->name[column] &&
	       table->nonzero[column];
}

bool mangohud_table_is_sampled(const struct mangohud_table *table, const char *path, struct notes *notes)
{
	if (table->samples <= table->rows / 2)
		return false;
	notes_add(
		notes,
		"%s: its rows are samples, so most frames are missing, and lows and hitches are unknown: set log_interval=0 to get each",
		path);
	return true;
}
