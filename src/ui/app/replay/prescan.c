#include "ui/app/replay/prescan.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define BOOKMARKS_MAX 1024
#define ROWS_PER_BOOKMARK_MIN 64
#define EVENTS_MAX (1 << 18)
#define HITCHES_MAX (EVENTS_MAX / 2)
#define OUTLINE_SPANS 2048

static void note_event(struct prescan *prescan, int64_t at_ns)
{
	if (prescan->event_count == EVENTS_MAX) {
		prescan->event_count /= 2;
		for (size_t i = 1; i < prescan->event_count; i++)
			prescan->event_ns[i] = prescan->event_ns[2 * i];
	}

	size_t place = prescan->event_count;

	/* A hitch is known only some frames later. */
	while (place && prescan->event_ns[place - 1] > at_ns)
		place--;
	if (place && prescan->event_ns[place - 1] == at_ns)
		return;
	*ARRAY_APPEND(prescan->event_ns, prescan->event_count, prescan->event_capacity) = at_ns;
	memmove(prescan->event_ns + place + 1, prescan->event_ns + place,
		(prescan->event_count - 1 - place) * sizeof(at_ns));
	prescan->event_ns[place] = at_ns;
}

static int64_t middle_ns(const struct slow_span *span)
{
	return (MAX(span->start_ns, 0) + span->end_ns) / 2;
}

static void note_hitch(void *context, const struct frame *frame)
{
	struct prescan *prescan = context;
	int64_t end_ns = frame->end_ns - prescan->source->info->start_ns;
	struct slow_span span = { end_ns - frame->length_ns, end_ns };

	if (prescan->hitch_count == HITCHES_MAX)
		return;
	*ARRAY_APPEND(prescan->hitch, prescan->hitch_count, prescan->hitch_capacity) = span;
	note_event(prescan, middle_ns(&span));
}

void prescan_init(struct prescan *prescan, struct row_source *source, struct event_log *event_log)
{
	*prescan = (struct prescan){ .source = source,
				     .shortest_row_ns = INT64_MAX,
				     .event_log = event_log,
				     .bookmark = memory_new(BOOKMARKS_MAX, sizeof(*prescan->bookmark)),
				     .rows_per_bookmark = ROWS_PER_BOOKMARK_MIN,
				     .outline = series_new(1, OUTLINE_SPANS),
				     .meter = pacing_meter_new() };
	pacing_meter_on_hitch(prescan->meter, note_hitch, prescan);
}

void prescan_clear(struct prescan *prescan)
{
	source_free(prescan->source);
	series_free(prescan->outline);
	free(prescan->bookmark);
	free(prescan->event_ns);
	free(prescan->hitch);
	pacing_meter_free(prescan->meter);
}

/* Bookmark i is before row i * rows_per_bookmark. */
static void note_place(struct prescan *prescan)
{
	if (prescan->rows != (int64_t)prescan->bookmark_count * prescan->rows_per_bookmark)
		return;
	if (prescan->bookmark_count == BOOKMARKS_MAX) {
		prescan->bookmark_count /= 2;
		prescan->rows_per_bookmark *= 2;
		for (size_t i = 1; i < prescan->bookmark_count; i++)
			prescan->bookmark[i] = prescan->bookmark[2 * i];
	}

	struct bookmark *bookmark = &prescan->bookmark[prescan->bookmark_count++];

	bookmark->at_ns = prescan->length_ns;
	source_tell(prescan->source, &bookmark->mark);
}

static void note_row(struct prescan *prescan, const struct row *row)
{
	int64_t end_ns = MAX(row->mono_ns - prescan->source->info->start_ns, prescan->length_ns);
	double busy = row_get(row, METRIC_GPU_BUSY);

	if (isnan(busy))
		busy = row_get(row, METRIC_DRIVER_BUSY);
	if (end_ns > prescan->length_ns) {
		prescan->interval_start_ns = MAX(end_ns - row->interval_ns, prescan->length_ns);
		pacing_meter_add_row(prescan->meter, prescan->source->info, row);
	}
	if (end_ns > prescan->interval_start_ns)
		series_add(prescan->outline, prescan->interval_start_ns, end_ns, &busy);
	if (row->events.count) {
		const struct run_info *info = prescan->source->info;

		note_event(prescan, end_ns);
		event_log_add_row(prescan->event_log, (int)((run_info_card(info, row->gpu) ?: info->card) - info->card),
				  row);
	}
	prescan->length_ns = end_ns;
	prescan->shortest_row_ns = MIN(prescan->shortest_row_ns, row->interval_ns);
	prescan->rows++;
}

void prescan_step(struct prescan *prescan, int rows)
{
	const struct row *row;

	for (; rows > 0 && !prescan->complete; rows--) {
		note_place(prescan);
		prescan->complete = source_next(prescan->source, &row, &prescan->err) <= 0;
		if (prescan->complete)
			pacing_meter_finish(prescan->meter);
		else
			note_row(prescan, row);
	}
}

const struct bookmark *prescan_bookmark_before(const struct prescan *prescan, int64_t at_ns, int64_t rows)
{
	int64_t index = (int64_t)prescan->bookmark_count - 1;

	while (index > 0 && prescan->bookmark[index].at_ns > at_ns)
		index--;
	index -= (rows + prescan->rows_per_bookmark - 1) / prescan->rows_per_bookmark;
	return index > 0 ? &prescan->bookmark[index] : NULL;
}

int64_t prescan_event_near(const struct prescan *prescan, int64_t at_ns, int direction)
{
	size_t low = 0, high = prescan->event_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (prescan->event_ns[middle] < at_ns + (direction > 0))
			low = middle + 1;
		else
			high = middle;
	}
	if (direction > 0)
		return low < prescan->event_count ? prescan->event_ns[low] : -1;
	return low > 0 ? prescan->event_ns[low - 1] : -1;
}

const struct slow_span *prescan_hitch_at(const struct prescan *prescan, int64_t at_ns)
{
	for (size_t i = 0; i < prescan->hitch_count; i++)
		if (middle_ns(&prescan->hitch[i]) == at_ns)
			return &prescan->hitch[i];
	return NULL;
}
