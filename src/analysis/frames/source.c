#include "analysis/frames/source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/frames/weight.h"
#include "base/memory.h"
#include "base/number.h"
#include "log/frames/collection.h"

#define PROBED_ROWS 200

void frame_columns_init(struct frame_columns *added, const struct columns *of_log, const struct frames *frames)
{
	added->frames = frames;
	added->columns = columns_copy(of_log);
	columns_add(added->columns, metrics[METRIC_FRAME_RATE].key);
	columns_add(added->columns, metrics[METRIC_FRAME_TIME].key);
	if (of_log->column_of[METRIC_ENERGY_GPU] >= 0 || of_log->column_of[METRIC_POWER_GPU] >= 0)
		columns_add(added->columns, metrics[METRIC_FRAME_EFFICIENCY].key);
	for (size_t i = 0; i < frames->series_count; i++) {
		added->series_column[i] = columns_add(added->columns, frames->series[i].key);
		added->per_frame[i] = hud_series_is_per_frame(frames->series[i].key);
	}
}

void frame_columns_clear(struct frame_columns *added)
{
	columns_free(added->columns);
	added->columns = NULL;
}

/* Negative once the frames have passed the row. */
static int64_t overlap_ns(const struct frames *frames, size_t index, const struct row *row)
{
	if (index == frames->count)
		return -1;
	return MIN(frames->frame[index].end_ns, row->mono_ns) -
	       MAX(frames_start_ns(frames, index), row->mono_ns - row->interval_ns);
}

static double series_mean_in(const struct frame_columns *added, size_t series, size_t first, const struct row *row)
{
	const struct frames *frames = added->frames;
	const float *value = frames->series[series].value;
	double sum = 0, known = 0;
	int64_t inside_ns;

	for (size_t i = first; (inside_ns = overlap_ns(frames, i, row)) > 0; i++) {
		double weight = (double)inside_ns / (added->per_frame[series] ? frame_time_ms(&frames->frame[i]) : 1);

		if (!isnan(value[i])) {
			sum += value[i] * weight;
			known += weight;
		}
	}
	return known > 0 ? sum / known : NAN;
}

void frame_columns_fill(const struct frame_columns *added, size_t first, struct row *row)
{
	const struct frames *frames = added->frames;
	int64_t covered_ns = 0, inside_ns;
	double count = 0;

	for (size_t i = first; (inside_ns = overlap_ns(frames, i, row)) > 0; i++) {
		count += frames->frame[i].count * (double)inside_ns / (double)frames->frame[i].length_ns;
		covered_ns += inside_ns;
	}

	/* The few frames in a mostly empty row, at the start or the end, would be weighed as if they filled it. */
	bool known = covered_ns > row->interval_ns / 2;
	double fps = known ? count / seconds_of(covered_ns) : NAN;
	double watts = row_get(row, METRIC_ENERGY_GPU) / seconds_of(row->interval_ns);

	if (isnan(watts))
		watts = row_get(row, METRIC_POWER_GPU);
	row_set(row, METRIC_FRAME_RATE, fps);
	row_set(row, METRIC_FRAME_TIME, 1000 / fps);
	row_set(row, METRIC_FRAME_EFFICIENCY, watts > 0 ? fps / watts : NAN);
	for (size_t i = 0; i < frames->series_count; i++)
		row->value[added->series_column[i]] = known ? series_mean_in(added, i, first, row) : NAN;
}

int frames_of_source(struct row_source *source, const char *dir, struct frames *frames, struct error *err)
{
	char *beside = dir ? NULL : collection_beside(source->info);
	const struct row *row;

	*frames = (struct frames){ 0 };
	if (!dir && !(dir = beside))
		return error_set(
			err, -ENOENT,
			"%s: no frames were collected beside it: record with `wavetop log --hud` (--mangohud for Vulkan), or name a dump with --hud or --mangohud",
			source->info->name);

	int ret = collection_read(dir, frames, err);

	if (ret == 0 && (ret = source_next(source, &row, err)) >= 0) {
		ret = ret ? collection_check_row(dir, frames, row, err) : 0;
		int rewound = source_seek(source, NULL, err);

		if (rewound)
			ret = rewound;
	}
	if (ret == 0 && frames_end_ns(frames) <= source->info->start_ns)
		ret = error_set(
			err, -ESTALE,
			"%s: its frames end before the log begins: they are from another run, or an earlier part", dir);
	free(beside);
	return ret == -ENOENT ? -EBADMSG : ret;
}

struct wrapper {
	struct row_source source;
	struct row_source *log;
	struct frames frames;
	struct frame_columns added;
	struct row row; /* Borrows all but its values from the log's row. */
	double *value;
};

static int wrapper_next(struct row_source *source, const struct row **row, struct error *err)
{
	struct wrapper *wrapper = (struct wrapper *)source;
	int ret = source_next(wrapper->log, row, err);

	if (ret <= 0)
		return ret;
	wrapper->row = **row;
	wrapper->row.columns = source->columns;
	wrapper->row.value = memcpy(wrapper->value, (*row)->value, (*row)->columns->count * sizeof(double));
	frame_columns_fill(&wrapper->added, frames_first_after(&wrapper->frames, (*row)->mono_ns - (*row)->interval_ns),
			   &wrapper->row);
	*row = &wrapper->row;
	return 1;
}

static void wrapper_tell(struct row_source *source, struct source_mark *mark)
{
	source_tell(((struct wrapper *)source)->log, mark);
}

static int wrapper_seek(struct row_source *source, const struct source_mark *mark, struct error *err)
{
	return source_seek(((struct wrapper *)source)->log, mark, err);
}

static void wrapper_free(struct row_source *source)
{
	struct wrapper *wrapper = (struct wrapper *)source;

	source_free(wrapper->log);
	frames_clear(&wrapper->frames);
	frame_columns_clear(&wrapper->added);
	free(wrapper->value);
	free(wrapper);
}

/* As `correlate -o` writes. An error is left for whoever reads the rows. */
static bool has_a_row_for_each_frame(struct row_source *source)
{
	const struct row *row;
	int rows = 0, single = 0;

	if (source->columns->column_of[METRIC_FRAME_TIME] < 0 || source->info->frame_rows != FRAME_ROWS_UNKNOWN)
		return false;
	for (; rows < PROBED_ROWS && source_next(source, &row, NULL) > 0; rows++)
		single += fabs(row_get(row, METRIC_FRAME_TIME) * 1e6 / (double)row->interval_ns - 1) < 0.02;
	source_seek(source, NULL, NULL);
	return single > rows * 9 / 10;
}

struct row_source *frames_wrap_source(struct row_source *source)
{
	static const struct row_source_ops ops = { wrapper_next, wrapper_tell, wrapper_seek, wrapper_free };
	struct notes *warnings = &source->info->warnings;
	struct frames frames;
	struct error err;
	int ret = frames_of_source(source, NULL, &frames, &err);

	if (ret) {
		if (ret != -ENOENT)
			notes_add(warnings, "%s", err.text);
		frames_clear(&frames);
		if (has_a_row_for_each_frame(source))
			source->info->frame_rows = FRAME_ROWS_EACH;
		return source;
	}

	struct wrapper *wrapper = memory_new(1, sizeof(*wrapper));

	for (size_t i = 0; i < frames.notes.count; i++)
		notes_add(warnings, "%s", frames.notes.text[i]);
	wrapper->log = source;
	wrapper->frames = frames;
	source->info->frames = &wrapper->frames;
	frame_columns_init(&wrapper->added, source->columns, &wrapper->frames);
	wrapper->value = memory_new(wrapper->added.columns->count, sizeof(*wrapper->value));
	wrapper->source = (struct row_source){ &ops, wrapper->added.columns, source->info };
	return &wrapper->source;
}
