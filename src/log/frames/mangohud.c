#include "log/frames/mangohud.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/read/cell.h"
#include "log/read/input.h"

#define HEADER_WITHIN_LINES 32
#define COLUMNS_MAX 64
#define NAME_TIME_FORMAT "%Y-%m-%d_%H-%M-%S"
#define NAME_TIME_LENGTH 19
/* `elapsed` is on CLOCK_MONOTONIC_RAW. NTP slews CLOCK_MONOTONIC by the crystal's error, which is seldom more. */
#define CLOCK_DRIFT 50e-6
#define WRITE_DELAY_NS (10 * MILLISECOND)
#define WRITE_ROW_NS (10 * MICROSECOND)

struct table {
	struct input input;
	char delimiter;
	size_t columns, fps, frametime, elapsed;
	char name[COLUMNS_MAX][METRIC_KEY_MAX];
	float *cell; /* `columns` for each frame. */
	size_t rows, capacity;
	bool microseconds;
};

static size_t column_named(const struct table *table, const char *name)
{
	size_t column = 0;

	while (column < table->columns && strcmp(table->name[column], name))
		column++;
	return column;
}

static bool take_header(struct table *table, char *text)
{
	table->delimiter = *(strpbrk(text, ",;\t|") ?: ",");
	for (table->columns = 0; text && table->columns < COLUMNS_MAX; table->columns++)
		text_lower(text_copy(table->name[table->columns], METRIC_KEY_MAX, cell_take(&text, table->delimiter)));
	while (table->columns && !*table->name[table->columns - 1])
		table->columns--;
	table->fps = column_named(table, "fps");
	table->frametime = column_named(table, "frametime");
	table->elapsed = column_named(table, "elapsed");
	return MAX(table->fps, MAX(table->frametime, table->elapsed)) < table->columns;
}

static int find_header(struct table *table, struct error *err)
{
	struct line line;
	int ret = input_seek(&table->input, (struct input_place){ 0 }, err);

	while (ret >= 0 && table->input.line < HEADER_WITHIN_LINES && (ret = input_line(&table->input, &line, err)) > 0)
		if (take_header(table, line.text))
			return 0;
	if (ret < 0)
		return ret;
	if (!table->input.line)
		return error_set(err, -ENODATA, "%s: empty: MangoHud logged no frame", table->input.path);
	return error_set(err, -EBADMSG, "%s: not MangoHud's log: no header has fps, frametime and elapsed%s",
			 table->input.path,
			 text_ends_with(table->input.path, "_summary.csv") ? ": give the file without _summary" : "");
}

/* MangoHud never groups thousands, so a lone mark is decimal. If a spreadsheet has grouped a frame time in
 * microseconds, it reads as the same time in milliseconds. */
static double number_in(char *cell)
{
	double value;
	const char *end = cell_plain_number(cell, strchr(cell, ',') ? ',' : '.', &value);

	if ((end && !*end) || cell_number(cell, MARK_POINT, "", &value) == CELL_VALUE)
		return value;
	return cell_number(cell, MARK_COMMA, "", &value) == CELL_VALUE ? value : NAN;
}

/* Returns how many cells the row has. */
static size_t take_values(const struct table *table, char *text, double *value)
{
	size_t count = 0;

	for (; text && count < table->columns; count++)
		value[count] = number_in(cell_take(&text, table->delimiter));
	for (size_t i = count; i < table->columns; i++)
		value[i] = NAN;
	return count + (text && text[strspn(text, ",;\t| ")]);
}

/* Returns why the row is no frame, or NULL. */
static const char *add_row(struct table *table, const double *value, struct frames *frames)
{
	double frametime = value[table->frametime], elapsed_ns = value[table->elapsed];
	double product = frametime * value[table->fps];

	if (isnan(frametime) || !(elapsed_ns >= 0 && elapsed_ns < (double)FRAMES_SPAN_MAX_NS))
		return "frametime or elapsed is not a number";
	if (llround(elapsed_ns) <= frames_end_ns(frames) && frames->count)
		return "elapsed does not increase: are two logs in one file, or has a spreadsheet rounded or sorted it?";
	/* Microseconds up to 0.6.8, and milliseconds since. */
	if (product > 0 && isfinite(product))
		table->microseconds = product > 3e4;
	else if (!frames->count && frametime > 0)
		return "fps is not a number, so the unit of frametime is unknown";

	double length_ns = frametime * (table->microseconds ? 1e3 : 1e6);

	/* A first row can have no frame yet, or one that dates from before the log. */
	if (!frames->count && (length_ns <= 0 || length_ns > elapsed_ns + (double)MILLISECOND)) {
		frames->lines_before = (size_t)table->input.line;
		return NULL;
	}
	if (length_ns < 0 || length_ns > FRAME_MS_MAX * 1e6)
		return "impossible frame time";
	if (frames->count == FRAMES_MAX)
		return "more frames than the limit of 20 million: use a part of it";
	frames_add(frames, (struct frame){ llround(elapsed_ns), llround(length_ns), 1 });
	table->cell = memory_extend(table->cell, table->rows, &table->capacity, table->columns * sizeof(float));
	for (size_t i = 0; i < table->columns; i++)
		table->cell[table->rows * table->columns + i] = (float)value[i];
	table->rows++;
	return NULL;
}

static int read_rows(struct table *table, struct frames *frames, struct error *err)
{
	const char *path = table->input.path;
	double value[COLUMNS_MAX];
	struct line line;
	int ret;

	frames->lines_before = (size_t)table->input.line;
	while ((ret = input_line(&table->input, &line, err)) > 0) {
		if (!line.text[strspn(line.text, ",;\t| \"")])
			continue;

		const char *fault = take_values(table, line.text, value) > table->columns
					    ? "more cells than the header has: decimal commas need quotes or semicolons"
					    : add_row(table, value, frames);

		if (fault && line.ending == ENDS_WITH_NEWLINE)
			return error_set(err, -EBADMSG, "%s:%" PRId64 ": %s", path, table->input.line, fault);
		if (fault)
			notes_add(&frames->notes, "%s: the last row is unfinished, and is left out", path);
	}
	if (ret == 0 && !frames->count)
		return error_set(err, -ENODATA,
				 "%s: MangoHud logged no frame: did the program draw after logging began?", path);
	return ret;
}

/* MangoHud writes 0 for a sensor that it cannot read. */
static void add_series(const struct table *table, struct frames *frames)
{
	for (size_t column = 0; column < table->columns; column++) {
		bool is_read = false;

		if (column == table->fps || column == table->frametime || column == table->elapsed ||
		    !*table->name[column])
			continue;
		for (size_t row = 0; row < table->rows && !is_read; row++)
			is_read = fabsf(table->cell[row * table->columns + column]) > 0;

		float *value = is_read ? frames_series(frames, table->name[column]) : NULL;

		for (size_t row = 0; value && row < table->rows; row++)
			value[row] = table->cell[row * table->columns + column];
	}
}

/* With a log_interval, each row has only the latest frame at that moment. */
static void turn_samples_into_periods(const char *path, struct frames *frames)
{
	struct frame *frame = frames->frame;
	size_t misfits = 0;

	for (size_t i = 1; i < frames->count; i++)
		misfits += llabs(frame[i].end_ns - frame[i - 1].end_ns - frame[i].length_ns) >
			   frame[i].length_ns / 2 + MILLISECOND;
	if (misfits <= frames->count / 2)
		return;
	frames->periods = true;
	notes_add(&frames->notes,
		  "%s: its rows are samples, so most frames are missing: set log_interval=0 to get each", path);
	for (size_t i = 1; i < frames->count; i++) {
		int64_t period_ns = frame[i].end_ns - frame[i - 1].end_ns;

		frame[i].count = (double)period_ns / (double)frame[i].length_ns;
		frame[i].length_ns = period_ns;
	}
}

/* The name has the local time of the stop up to 0.6.8, and of the start since. */
static int64_t end_by_name(const char *path, bool names_the_stop, int64_t span_ns)
{
	const char *suffix = strrchr(path, '.');
	struct tm local = { .tm_isdst = -1 };

	if (!suffix || suffix - path < NAME_TIME_LENGTH ||
	    strptime(suffix - NAME_TIME_LENGTH, NAME_TIME_FORMAT, &local) != suffix || local.tm_year < 100 ||
	    local.tm_year > 190)
		return 0;
	return mktime(&local) * SECOND + SECOND / 2 + (names_the_stop ? 0 : span_ns);
}

static void read_file_clock(const struct table *table, struct frames *frames)
{
	struct file_clock *clock = &frames->file;
	struct stat info;

	frames->error_ns = llround((double)frames_end_ns(frames) * CLOCK_DRIFT);
	clock->named_ns = end_by_name(table->input.path, table->microseconds, frames_end_ns(frames));
	clock->doubt_ns = INT64_MAX;
	clock->error_ns = WRITE_DELAY_NS;
	/* These versions write all rows when logging stops, which a key press does one frame after the last. */
	if (table->microseconds)
		clock->error_ns += frames_median_length_ns(frames) + (int64_t)frames->count * WRITE_ROW_NS;
	if (stat(table->input.path, &info) || info.st_mtime < 0 || info.st_mtime > INT64_MAX / SECOND / 2)
		return;
	clock->modified_ns = info.st_mtim.tv_sec * SECOND + info.st_mtim.tv_nsec;
	clock->error_ns += file_time_rounding_ns(clock->modified_ns);
	if (!clock->named_ns)
		return;

	int64_t apart_ns = llabs(clock->modified_ns - clock->named_ns), margin_ns = SECOND / 2 + clock->error_ns;

	/* The name may be in another time zone, but a copy made exactly that much later looks the same. */
	if (apart_ns <= margin_ns)
		clock->doubt_ns = 0;
	else if (apart_ns < 2 * SECOND || time_zones_apart(apart_ns, margin_ns))
		clock->doubt_ns = apart_ns + SECOND / 2;
	else
		clock->modified_ns = 0;
}

int mangohud_read(const char *path, struct frames *out, struct error *err)
{
	struct table table = { .input.path = path };

	*out = (struct frames){ .tool = TOOL_MANGOHUD, .may_drift = true };

	int ret = find_header(&table, err);

	if (!ret)
		ret = read_rows(&table, out, err);

	if (ret == 0) {
		add_series(&table, out);
		turn_samples_into_periods(path, out);
		read_file_clock(&table, out);
	}
	input_clear(&table.input);
	free(table.cell);
	return ret;
}

static int is_log(const struct dirent *entry)
{
	return text_ends_with(entry->d_name, ".csv") && !text_ends_with(entry->d_name, "_summary.csv");
}

int mangohud_find(const char *dir, char **path, struct error *err)
{
	struct dirent **entries = NULL;
	int count = scandir(dir, &entries, is_log, alphasort), ret = 0;

	if (count == 1)
		*path = memory_printf("%s/%s", dir, entries[0]->d_name);
	else if (count > 1)
		ret = error_set(err, -EBADMSG, "%s: it has %d logs: name one, such as %s", dir, count,
				entries[count - 1]->d_name);
	else
		ret = error_set(
			err, -ENODATA,
			"%s: MangoHud wrote no CSV here. Up to 0.6.8 it writes only if logging stops before the program does: set log_duration, or use `wavetop log --mangohud`",
			dir);
	for (int i = 0; i < count; i++)
		free(entries[i]);
	free(entries);
	return ret;
}
