/* wavetop's CSV, as it was written or as a spreadsheet or an editor saved it. */
#include "log/read/csv.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"
#include "log/read/cell.h"

#define QUOTED_LINES_MAX 16
#define OTHER_HEADER "a second header, with other columns: split the file here, and name both parts"

struct csv {
	const struct csv_dialect *dialect;
	char *header;
	size_t header_length;
	char delimiter, mark;
	int *field;
	size_t count, capacity;
	bool has_mono, has_interval, has_gpu, warned_of_dates;
	bool ragged; /* Empty cells at the end of a row are left out. */
	unsigned marks;
	struct date_reader dates;
	char *joined; /* A row that spans several lines. */
};

/* What was wrong with a row's cells. */
struct faults {
	int field;
	char text[40];
	bool has_caption; /* The time cell holds a word, as in a row of totals. */
};

static bool ends_inside_quotes(const char *text, char delimiter)
{
	for (const char *at = text; (at = strchr(at, '"')); at++) {
		if (at > text && at[-1] != delimiter && at[-1] != '=' &&
		    (at[-1] != ' ' || at - 1 == text || at[-2] != delimiter))
			continue;
		do
			at = strchr(at + 1, '"');
		while (at && at[1] == '"' && at++);
		if (!at)
			return true;
	}
	return false;
}

/* Whether two names match, ignoring case and punctuation: "GPU Busy pct" is gpu.busy_pct. */
static bool names_match(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, " ._-");
		b += strspn(b, " ._-");
		if (tolower((unsigned char)*a) != *b || !*a)
			return !*a && !*b;
	}
}

static const char *canonical_name(char *name, char room[CSV_KEY_SIZE])
{
	for (int field = FIELD_TIME; field <= FIELD_EVENT; field++)
		if (names_match(name, field_name(field, NULL)))
			return field_name(field, NULL);
	for (size_t id = 0; id < METRIC_COUNT; id++)
		if (names_match(name, metrics[id].key))
			return metrics[id].key;
	for (char *at = name; (at = strchr(at, ' '));)
		*at = '_';
	return text_lower(text_copy(room, CSV_KEY_SIZE, name));
}

static bool is_header(const char *text, char delimiter, const struct csv_dialect *dialect)
{
	char *copy = memory_strdup(text), room[CSV_KEY_SIZE];
	bool has_clock = false, has_metric = false;

	for (char *cursor = copy; cursor && !(has_clock && has_metric);) {
		const char *name = dialect->key_of(cell_take(&cursor, delimiter), room);
		int field = field_by_name(name);

		has_clock |= field == FIELD_TIME || field == FIELD_MONO || field == FIELD_INTERVAL;
		has_metric |=
			field == FIELD_SAMPLES || field == FIELD_STATE ||
			(islower((unsigned char)*name) && strchr(name, '.') && (!dialect->is_own || strchr(name, '_')));
	}
	free(copy);
	return has_clock && has_metric;
}

/* What the first rows show of each column. */
struct column_probe {
	char name[CSV_KEY_SIZE];
	bool has_number, has_words;
};

static void probe_cell(struct csv *csv, struct column_probe *column, const char *cell)
{
	int field = field_by_name(column->name);
	int64_t time_ns;
	double value;

	if (field == FIELD_TIME) {
		cell_time(&csv->dates, cell, &time_ns);
	} else if (field == FIELD_GPU) {
		column->has_words |= *cell != '\0';
	} else if (*cell && (field == FIELD_IGNORED || field == FIELD_MONO || field == FIELD_INTERVAL)) {
		csv->marks |= cell_decimal_mark(cell);
		if (!column->has_number) {
			enum cell_result result = cell_number(cell, MARK_POINT, "", &value);

			column->has_words |= result == CELL_BAD;
			column->has_number = result == CELL_VALUE;
		}
	}
}

static int probe_rows(struct part *part, struct csv *csv, struct column_probe *columns, struct error *err)
{
	size_t short_rows = 0, rows = 0;
	bool keeps_empty_cells = false;
	struct line line;
	int ret = 0;

	for (; rows < PROBE_ROWS && (ret = input_line(&part->input, &line, err)) > 0; rows++) {
		const char *cell = "";
		size_t index = 0;

		for (char *cursor = line.text; cursor && index < csv->count; index++)
			probe_cell(csv, &columns[index], cell = cell_take(&cursor, csv->delimiter));
		short_rows += line.length && index < csv->count && line.ending == ENDS_WITH_NEWLINE;
		keeps_empty_cells |= index == csv->count && !*cell;
	}
	csv->ragged = short_rows && !keeps_empty_cells;
	csv->mark = csv->marks == MARK_COMMA ? ',' : '.';
	part->input.line = part->first_row.line;
	return MIN(ret, 0);
}

static int map_column(struct part *part, struct csv *csv, const struct column_probe *probe, struct columns *columns,
		      struct error *err)
{
	int field = field_by_name(probe->name);
	/* pandas adds its index under no name, or under the second of these. */
	bool is_index = !*probe->name || text_after(probe->name, "unnamed:");

	if (field == FIELD_IGNORED && !is_index) {
		if (probe->has_words && !probe->has_number && !strchr(probe->name, '.'))
			part_warn(part, "column \"%.40s\" holds no numbers, and is left out", probe->name);
		else if ((field = part_add_column(part, columns, probe->name, err)) < 0)
			return field;
	}
	for (size_t i = 0; field != FIELD_IGNORED && i < csv->count; i++)
		if (csv->field[i] == field)
			return part_fail(part, err, "two columns are named %s: rename or remove one", probe->name);
	csv->has_mono |= field == FIELD_MONO;
	csv->has_gpu |= field == FIELD_GPU && probe->has_words;
	csv->has_interval |= field == FIELD_INTERVAL;
	*ARRAY_APPEND(csv->field, csv->count, csv->capacity) = field;
	return 0;
}

static int read_header(struct part *part, struct csv *csv, struct columns *columns, struct error *err)
{
	char *names = memory_strdup(csv->header), *cursor = names, room[CSV_KEY_SIZE];
	struct column_probe *probes = NULL;
	size_t count = 0, capacity = 0;

	do
		text_copy(ARRAY_APPEND(probes, count, capacity)->name, CSV_KEY_SIZE,
			  csv->dialect->key_of(cell_take(&cursor, csv->delimiter), room));
	while (cursor && count <= LOG_COLUMNS_MAX);
	csv->count = count;

	int ret = count > LOG_COLUMNS_MAX
			  ? part_fail(part, err, "more than the limit of %d columns: remove some", LOG_COLUMNS_MAX)
			  : probe_rows(part, csv, probes, err);

	csv->count = 0;
	for (size_t i = 0; !ret && i < count; i++)
		ret = map_column(part, csv, &probes[i], columns, err);
	if (!ret && !csv->has_interval && csv->dialect->is_own)
		part_warn(part, "there is no interval_s, so each row is assumed to start where the previous one ends");
	free(probes);
	free(names);
	return ret;
}

int csv_open_dialect(struct part *part, const struct line *line, const struct csv_dialect *dialect,
		     struct columns *columns, struct error *err)
{
	const char *delimiter = ",;\t|";

	while (*delimiter && !(strchr(line->text, *delimiter) && is_header(line->text, *delimiter, dialect)))
		delimiter++;
	if (!*delimiter)
		return 0;

	struct csv *csv = part->state = memory_new(1, sizeof(*csv));

	csv->dialect = dialect;
	csv->delimiter = *delimiter;
	csv->header = memory_strdup(line->text);
	csv->header_length = line->length;
	int ret = read_header(part, csv, columns, err);

	return ret ? ret : 1;
}

static int csv_open(struct part *part, const struct line *line, struct columns *columns, struct error *err)
{
	static const struct csv_dialect own = { canonical_name, true };

	return csv_open_dialect(part, line, &own, columns, err);
}

int csv_read_repeated_header(struct part *part, struct line *line, const struct columns *columns, struct error *err)
{
	const struct csv *csv = part->state;
	char *cursor = line->text, room[CSV_KEY_SIZE];

	if (line->ending != ENDS_WITH_NEWLINE)
		return part_skip(part, line, "");
	for (size_t i = 0; cursor || i < csv->count; i++) {
		const char *key = cursor ? csv->dialect->key_of(cell_take(&cursor, csv->delimiter), room) : "";

		if (i < csv->count ? csv->field[i] != FIELD_IGNORED && strcmp(key, field_name(csv->field[i], columns))
				   : *key)
			return part_fail(part, err, OTHER_HEADER);
	}
	part->resumed = true;
	return LINE_SKIPPED;
}

static enum cell_result read_number(struct csv *csv, char *cell, struct row *row, int field)
{
	const char *symbol = field >= 0 ? units[row->columns->metric[field]->unit].symbol : "s";
	const char *rest;
	double value;
	enum cell_result result = (rest = cell_plain_number(cell, csv->mark, &value)) && !*rest
					  ? CELL_VALUE
					  : cell_number(cell, csv->marks, symbol, &value);

	return result == CELL_VALUE && !field_set_number(row, field, value) ? CELL_BAD : result;
}

static int read_cell(struct part *part, char *cell, int field, struct row *row, struct faults *faults,
		     struct error *err)
{
	struct csv *csv = part->state;
	enum cell_result result;

	if (field == FIELD_TIME)
		result = cell_time(&csv->dates, cell, &row->time_ns);
	else if (field >= 0 || field == FIELD_MONO || field == FIELD_INTERVAL || field == FIELD_SAMPLES)
		result = read_number(csv, cell, row, field);
	else
		result = field_set_text(row, field, cell) ? CELL_VALUE : CELL_BAD;
	if (result == CELL_VALUE || result == CELL_EMPTY)
		return 0;
	if (field_by_name(cell) != FIELD_IGNORED && strcasecmp(cell, "gpu"))
		return part_fail(part, err, OTHER_HEADER);
	if (field == FIELD_TIME && (csv->has_mono || csv->has_interval)) {
		faults->has_caption = !strpbrk(cell, "0123456789") && *cell != '#';
		if (faults->field != FIELD_IGNORED)
			return 0;
	} else if (result == CELL_AMBIGUOUS) {
		return part_fail(part, err, "\"%.40s\" in %s is ambiguous: %s", cell, field_name(field, row->columns),
				 field == FIELD_TIME ? "save dates as YYYY-MM-DD"
						     : "save numbers with a decimal point and no thousands separator");
	}
	faults->field = field;
	text_clean(faults->text, sizeof(faults->text), cell);
	return 0;
}

/* Returns how many cells the line has, without empty ones past the header's. */
static int read_cells(struct part *part, char *cursor, struct row *row, struct faults *faults, struct error *err)
{
	const struct csv *csv = part->state;
	const char delimiter = csv->delimiter;
	/* With comma separators, a decimal comma is quoted: '\n' never matches, forcing the slow path. */
	const char mark = (char)(csv->mark == delimiter ? '\n' : csv->mark);
	size_t index = 0;

	for (; cursor && index < csv->count; index++) {
		int field = csv->field[index], ret;
		double value;
		char *rest;

		if (*cursor == delimiter) {
			cursor++;
		} else if (field >= 0 && (rest = cell_plain_number(cursor, mark, &value)) && *rest == delimiter) {
			row->value[field] = value;
			cursor = rest + 1;
		} else if ((ret = read_cell(part, cell_take(&cursor, delimiter), field, row, faults, err))) {
			return ret;
		}
	}
	while (cursor)
		index += *cell_take(&cursor, delimiter) != '\0';
	return (int)index;
}

/* Makes one line of a row whose quoted cell has line breaks. Returns 0 if the quote never closes. */
static int join_lines(struct part *part, struct line *line, struct error *err)
{
	struct csv *csv = part->state;
	struct input_place after = input_tell(&part->input);
	struct line next;
	int ret = 0;

	free(csv->joined);
	line->text = csv->joined = memory_strdup(line->text);
	for (int i = 0; i < QUOTED_LINES_MAX && (ret = input_line(&part->input, &next, err)) > 0; i++) {
		line->text = memory_printf("%s %s", csv->joined, next.text);
		free(csv->joined);
		csv->joined = line->text;
		if (!ends_inside_quotes(line->text, csv->delimiter))
			return 1;
	}
	return ret < 0 ? ret : input_seek(&part->input, after, err);
}

static bool has_its_time(const struct csv *csv, const struct row *row)
{
	/* A row of totals has sums for its times, but neither a date nor a card. */
	if (csv->has_gpu && !*row->gpu && !row->time_ns)
		return false;
	return csv->has_mono ? row->mono_ns != TIME_MISSING : csv->has_interval ? row->interval_ns : row->time_ns;
}

static void report_faults(struct part *part, const struct faults *faults, const struct row *row)
{
	struct csv *csv = part->state;

	if (faults->field == FIELD_TIME && !csv->warned_of_dates)
		part_warn(part, "the date \"%s\" is unclear, so times count from the start: save dates as YYYY-MM-DD",
			  faults->text);
	else if (faults->field != FIELD_TIME && faults->field != FIELD_IGNORED)
		part_warn(part, "\"%s\" is not a valid %s: the cell is left out", faults->text,
			  field_name(faults->field, row->columns));
	csv->warned_of_dates |= faults->field == FIELD_TIME;
}

int csv_read(struct part *part, struct line *line, struct row *row, struct error *err)
{
	const struct csv *csv = part->state;
	struct faults faults = { .field = FIELD_IGNORED };
	int ret;

	if (line->length == csv->header_length && !strcasecmp(line->text, csv->header)) {
		part->resumed = true;
		return LINE_SKIPPED;
	}
	if (ends_inside_quotes(line->text, csv->delimiter) && (ret = join_lines(part, line, err)) <= 0)
		return ret ? ret : part_skip(part, line, "a quotation mark is never closed");

	int count = read_cells(part, line->text, row, &faults, err);

	if (count < 0)
		return count;
	if ((size_t)count > csv->count || ((size_t)count < csv->count && !csv->ragged)) {
		char reason[96];

		return part_skip(part, line,
				 text_format(reason, sizeof(reason), "it has %d cells, but the header has %zu", count,
					     csv->count));
	}
	if (faults.has_caption || !has_its_time(csv, row))
		return part_skip(part, line, "it has no time");
	report_faults(part, &faults, row);
	if (line->ending != ENDS_WITH_NEWLINE && row->events.count && csv->field[csv->count - 1] == FIELD_EVENT)
		part_warn(part, "no newline ends it, so its event may be cut short");
	return LINE_ROW;
}

void csv_free(void *state)
{
	struct csv *csv = state;

	free(csv->header);
	free(csv->field);
	free(csv->joined);
	free(csv);
}

const struct log_format csv_format = { "CSV", csv_open, csv_read, csv_free, false };
