#include "output/frames/picture.h"

#include <stdlib.h>

#include "analysis/report/tracks.h"
#include "base/memory.h"
#include "base/number.h"
#include "output/html/page.h"
#include "output/html/tracks.h"

/* Enough that four minutes of 4 ms rows, or 18 of frames at 60 fps, can be zoomed to each one. */
#define FINE_SPANS 65536
#define OVERVIEW_SPAN_NS (40 * MILLISECOND)
#define EVENTS_MAX 500
#define SERIES_CHARTS_MAX 16

struct picture {
	int64_t start_ns;
	struct series *busy;
	struct totals *totals;
	struct tracks tracks;
	struct event {
		int64_t at_ns;
		char *text;
	} event[EVENTS_MAX];
	size_t event_count, events_left_out;
};

struct picture *picture_new(const struct row_source *log)
{
	struct picture *picture = memory_new(1, sizeof(*picture));

	picture->start_ns = log->info->start_ns;
	picture->busy = series_new(1, FINE_SPANS);
	picture->totals = totals_new(log->columns);
	tracks_open_charts(&picture->tracks, log->columns);
	return picture;
}

void picture_free(struct picture *picture)
{
	if (!picture)
		return;
	series_free(picture->busy);
	totals_free(picture->totals);
	tracks_close(&picture->tracks);
	for (size_t i = 0; i < picture->event_count; i++)
		free(picture->event[i].text);
	free(picture);
}

void picture_add_row(struct picture *picture, const struct row *row)
{
	int64_t end_ns = row->mono_ns - picture->start_ns, start_ns = MAX(end_ns - row->interval_ns, 0);

	series_add(picture->busy, start_ns, end_ns, &(double){ row_get(row, METRIC_GPU_BUSY) });
	totals_add(picture->totals, row);
	tracks_add(&picture->tracks, picture->totals, start_ns, end_ns);
	if (row->event && picture->event_count == EVENTS_MAX)
		picture->events_left_out++;
	else if (row->event)
		picture->event[picture->event_count++] = (struct event){ end_ns, memory_strdup(row->event) };
}

/* `value` is NULL for the frame times. */
static void chart_frames(FILE *page, const struct picture *picture, const struct frames *frames, const char *title,
			 const float *value)
{
	struct series *series = series_new(1, value ? CHART_SPANS : FINE_SPANS);

	for (size_t i = 0; i < frames->count; i++) {
		const struct frame *frame = &frames->frame[i];

		series_add_weighted(series, MAX(frames_start_ns(frames, i) - picture->start_ns, 0),
				    frame->end_ns - picture->start_ns,
				    &(double){ value ? value[i] : frame_time_ms(frame) }, &frame->count);
	}
	page_chart(page, title, value ? "" : "ms", &(struct chart_line){ title, series, 0, 0 }, 1);
	series_free(series);
}

void picture_draw(FILE *page, const struct picture *picture, const struct frames *frames)
{
	chart_frames(page, picture, frames, "Each frame", NULL);
	if (!isnan(totals_mean(picture->totals, picture->totals->columns->column_of[METRIC_GPU_BUSY])))
		page_chart(page, "GPU busy, in detail", "%",
			   &(struct chart_line){ metrics[METRIC_GPU_BUSY].label, picture->busy, 0, 0 }, 1);
	for (size_t i = 0; i < MIN(frames->series_count, SERIES_CHARTS_MAX); i++)
		chart_frames(page, picture, frames, frames->series[i].key, frames->series[i].value);
	/* A row of four samples is noise to the eye, and the chart above has the detail. */
	series_shrink(picture->tracks.series,
		      (size_t)CLAMP(picture->totals->duration_ns / OVERVIEW_SPAN_NS, 16, CHART_SPANS));
	tracks_draw(&picture->tracks, picture->totals, page);
	for (size_t i = 0; i < picture->event_count; i++)
		page_mark(page, picture->event[i].at_ns, picture->event[i].text);
	if (frames->series_count > SERIES_CHARTS_MAX)
		page_paragraph(page, TONE_QUIET, "Only the first %d HUD series are drawn.", SERIES_CHARTS_MAX);
	if (picture->events_left_out)
		page_paragraph(page, TONE_QUIET, "%zu later events are not marked.", picture->events_left_out);
}
