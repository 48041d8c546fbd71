#include "output/frames/frame_charts.h"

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

struct frame_charts {
	int64_t start_ns;
	struct series *busy;
	struct totals *totals;
	struct tracks tracks;
	struct event_mark {
		int64_t at_ns;
		char *text;
	} event[EVENTS_MAX];
	size_t event_count, events_left_out;
};

struct frame_charts *frame_charts_new(const struct row_source *log)
{
	struct frame_charts *frame_charts = memory_new(1, sizeof(*frame_charts));

	frame_charts->start_ns = log->info->start_ns;
	frame_charts->busy = series_new(1, FINE_SPANS);
	frame_charts->totals = totals_new(log->columns);
	tracks_open_charts(&frame_charts->tracks, log->columns);
	return frame_charts;
}

void frame_charts_free(struct frame_charts *frame_charts)
{
	if (!frame_charts)
		return;
	series_free(frame_charts->busy);
	totals_free(frame_charts->totals);
	tracks_close(&frame_charts->tracks);
	for (size_t i = 0; i < frame_charts->event_count; i++)
		free(frame_charts->event[i].text);
	free(frame_charts);
}

void frame_charts_add_row(struct frame_charts *frame_charts, const struct row *row)
{
	int64_t end_ns = row->mono_ns - frame_charts->start_ns, start_ns = MAX(end_ns - row->interval_ns, 0);

	series_add(frame_charts->busy, start_ns, end_ns, &(double){ row_get(row, METRIC_GPU_BUSY) });
	totals_add(frame_charts->totals, row);
	tracks_add(&frame_charts->tracks, frame_charts->totals, start_ns, end_ns);
	if (row->events.count && frame_charts->event_count == EVENTS_MAX)
		frame_charts->events_left_out++;
	else if (row->events.count)
		frame_charts->event[frame_charts->event_count++] =
			(struct event_mark){ end_ns, events_format(&row->events) };
}

/* `value` is NULL for the frame times. */
static void chart_frames(FILE *page, const struct frame_charts *frame_charts, const struct frames *frames,
			 const char *title, const float *value)
{
	struct series *series = series_new(1, value ? CHART_SPANS : FINE_SPANS);

	for (size_t i = 0; i < frames->count; i++) {
		const struct frame *frame = &frames->frame[i];

		series_add_weighted(series, MAX(frames_start_ns(frames, i) - frame_charts->start_ns, 0),
				    frame->end_ns - frame_charts->start_ns,
				    &(double){ value ? value[i] : frame_time_ms(frame) }, &frame->count);
	}
	page_chart(page, title, value ? "" : "ms", &(struct chart_line){ title, series, 0, 0 }, 1);
	series_free(series);
}

void frame_charts_draw(FILE *page, const struct frame_charts *frame_charts, const struct frames *frames)
{
	chart_frames(page, frame_charts, frames, "Each frame", NULL);
	if (!isnan(totals_mean(frame_charts->totals, frame_charts->totals->columns->column_of[METRIC_GPU_BUSY])))
		page_chart(page, "GPU busy, in detail", "%",
			   &(struct chart_line){ metrics[METRIC_GPU_BUSY].label, frame_charts->busy, 0, 0 }, 1);
	for (size_t i = 0; i < MIN(frames->series_count, SERIES_CHARTS_MAX); i++)
		chart_frames(page, frame_charts, frames, frames->series[i].key, frames->series[i].value);
	/* A row of four samples is noise to the eye, and the chart above has the detail. */
	series_shrink(frame_charts->tracks.series,
		      (size_t)CLAMP(frame_charts->totals->duration_ns / OVERVIEW_SPAN_NS, 16, CHART_SPANS));
	tracks_draw(&frame_charts->tracks, frame_charts->totals, page);
	for (size_t i = 0; i < frame_charts->event_count; i++)
		page_mark(page, frame_charts->event[i].at_ns, frame_charts->event[i].text);
	if (frames->series_count > SERIES_CHARTS_MAX)
		page_paragraph(page, TONE_QUIET, "Only the first %d HUD series are drawn.", SERIES_CHARTS_MAX);
	if (frame_charts->events_left_out)
		page_paragraph(page, TONE_QUIET, "%zu later events are not marked.", frame_charts->events_left_out);
}
