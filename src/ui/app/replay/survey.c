#include "ui/app/replay/survey.h"

#include <stdlib.h>

#include "base/memory.h"

#define BOOKMARKS_MAX 1024
#define ROWS_PER_BOOKMARK_MIN 64
#define EVENTS_MAX (1 << 18)
#define OUTLINE_SPANS 2048

void survey_init(struct survey *survey, struct row_source *source)
{
	*survey = (struct survey){ .source = source,
				   .bookmark = memory_new(BOOKMARKS_MAX, sizeof(*survey->bookmark)),
				   .rows_per_bookmark = ROWS_PER_BOOKMARK_MIN,
				   .outline = series_new(1, OUTLINE_SPANS) };
}

void survey_clear(struct survey *survey)
{
	source_free(survey->source);
	series_free(survey->outline);
	free(survey->bookmark);
	free(survey->event_ns);
}

/* Bookmark i is before row i * rows_per_bookmark. */
static void note_place(struct survey *survey)
{
	if (survey->rows != (int64_t)survey->bookmark_count * survey->rows_per_bookmark)
		return;
	if (survey->bookmark_count == BOOKMARKS_MAX) {
		survey->bookmark_count /= 2;
		survey->rows_per_bookmark *= 2;
		for (size_t i = 1; i < survey->bookmark_count; i++)
			survey->bookmark[i] = survey->bookmark[2 * i];
	}

	struct bookmark *bookmark = &survey->bookmark[survey->bookmark_count++];

	bookmark->at_ns = survey->length_ns;
	source_tell(survey->source, &bookmark->mark);
}

static void note_event(struct survey *survey, int64_t at_ns)
{
	if (survey->event_count && survey->event_ns[survey->event_count - 1] >= at_ns)
		return;
	if (survey->event_count == EVENTS_MAX) {
		survey->event_count /= 2;
		for (size_t i = 1; i < survey->event_count; i++)
			survey->event_ns[i] = survey->event_ns[2 * i];
	}
	*ARRAY_APPEND(survey->event_ns, survey->event_count, survey->event_capacity) = at_ns;
}

static void note_row(struct survey *survey, const struct row *row)
{
	int64_t end_ns = MAX(row->mono_ns - survey->source->info->start_ns, survey->length_ns);
	double busy = row_get(row, METRIC_GPU_BUSY);

	if (isnan(busy))
		busy = row_get(row, METRIC_DRIVER_BUSY);
	if (end_ns > survey->length_ns)
		survey->interval_start_ns = MAX(end_ns - row->interval_ns, survey->length_ns);
	if (end_ns > survey->interval_start_ns)
		series_add(survey->outline, survey->interval_start_ns, end_ns, &busy);
	if (row->events.count)
		note_event(survey, end_ns);
	survey->length_ns = end_ns;
	survey->rows++;
}

void survey_step(struct survey *survey, int rows)
{
	const struct row *row;

	for (; rows > 0 && !survey->complete; rows--) {
		note_place(survey);
		survey->complete = source_next(survey->source, &row, &survey->err) <= 0;
		if (!survey->complete)
			note_row(survey, row);
	}
}

const struct bookmark *survey_bookmark_before(const struct survey *survey, int64_t at_ns, int64_t rows)
{
	int64_t index = (int64_t)survey->bookmark_count - 1;

	while (index > 0 && survey->bookmark[index].at_ns > at_ns)
		index--;
	index -= (rows + survey->rows_per_bookmark - 1) / survey->rows_per_bookmark;
	return index > 0 ? &survey->bookmark[index] : NULL;
}

int64_t survey_event_near(const struct survey *survey, int64_t at_ns, int direction)
{
	size_t low = 0, high = survey->event_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (survey->event_ns[middle] < at_ns + (direction > 0))
			low = middle + 1;
		else
			high = middle;
	}
	if (direction > 0)
		return low < survey->event_count ? survey->event_ns[low] : -1;
	return low > 0 ? survey->event_ns[low - 1] : -1;
}
