#include "log/frames/mangohud.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/mangohud/table.h"

#define HEADER_WITHIN_LINES 32
#define NAME_TIME_FORMAT "%Y-%m-%d_%H-%M-%S"
#define NAME_TIME_LENGTH 19
/* `elapsed` is on CLOCK_MONOTONIC_RAW. NTP slews CLOCK_MONOTONIC by the crystal's error, which is seldom more. */
#define CLOCK_DRIFT 50e-6
#define WRITE_DELAY_NS (10 * MILLISECOND)
#define WRITE_ROW_NS (10 * MICROSECOND)

struct table {
	struct input input;
	struct mangohud_table lines;
	float *cell; /* One for each column of each frame. */
	size_t capacity;
};

static int find_header(struct table *table, struct error *err)
{
	struct line line;
	int ret = input_seek(&table->input, (struct input_place){ 0 }, err);

	while (ret >= 0 && table->input.line < HEADER_WITHIN_LINES && (ret = input_line(&table->input, &line, err)) > 0)
		if (mangohud_table_take_header(&table->lines, line.text))
			return mangohud_table_probe(&table->lines, &table->input, err);
	if (ret < 0)
		return ret;
	if (!table->input.line)
		return error_set(err, -ENODATA, "%s: empty: MangoHud logged no frame", table->input.path);
	return error_set(err, -EBADMSG, "%s: not MangoHud's log: no header has fps, frametime and elapsed%s",
			 table->input.path,
			 text_ends_with(table->input.path, "_summary.csv") ? ": give the file without _summary" : "");
}

static int read_rows(struct table *table, struct frames *frames, struct error *err)
{
	size_t columns = table->lines.columns;
	struct mangohud_row row;
	int ret;

	while ((ret = mangohud_table_next(&table->lines, &table->input, &row, &frames->notes, err)) > 0) {
		if (frames->count == FRAMES_MAX)
			return error_set(err, -EBADMSG,
					 "%s: more frames than the limit of 20 million: use a part of it",
					 table->input.path);
		table->cell = memory_extend(table->cell, frames->count, &table->capacity, columns * sizeof(float));
		for (size_t i = 0; i < columns; i++)
			table->cell[frames->count * columns + i] = (float)row.value[i];
		frames_add(frames, (struct frame){ row.elapsed_ns, row.frametime_ns, 1 });
	}
	frames->lines_before = (size_t)table->lines.first_row.line;
	return ret;
}

static void add_series(const struct table *table, struct frames *frames)
{
	const struct mangohud_table *lines = &table->lines;

	for (size_t column = 0; column < lines->columns; column++) {
		float *value =
			mangohud_table_has_sensor(lines, column) ? frames_series(frames, lines->name[column]) : NULL;

		for (size_t row = 0; value && row < frames->count; row++)
			value[row] = table->cell[row * lines->columns + column];
	}
}

static void turn_samples_into_periods(struct frames *frames)
{
	struct frame *frame = frames->frame;

	frames->periods = true;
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
	frames->drift = (struct drift){ .most_ns = frames->error_ns, .rate = CLOCK_DRIFT };
	clock->named_ns = end_by_name(table->input.path, table->lines.microseconds, frames_end_ns(frames));
	clock->doubt_ns = INT64_MAX;
	clock->error_ns = WRITE_DELAY_NS;
	/* These versions write all rows when logging stops, which a key press does one frame after the last. */
	if (table->lines.microseconds)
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
		if (mangohud_table_is_sampled(&table.lines, path, &out->notes))
			turn_samples_into_periods(out);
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
