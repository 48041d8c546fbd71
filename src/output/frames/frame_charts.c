#include "output/frames/frame_charts.h"

#include <stdlib.h>

#include "analysis/report/tracks.h"
#include "base/memory.h"
#include "base/number.h"
#include "output/html/page.h"
#include "output/html/tracks.h"

/* Enough that four minutes of 4 ms rows, or 18 of frames at 60 fps, can be zoomed to each one. */
#define FINE_SPANS 65536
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
	struct frame_charts *charts = memory_new(1, sizeof(*charts));

	charts->start_ns = log->info->start_ns;
	charts->busy = series_new(1, FINE_SPANS);
	charts->totals = totals_new(log->columns);
	tracks_open_charts(&charts->tracks, log->columns);
	return charts;
}

void frame_charts_free(struct frame_charts *charts)
{
	if (!charts)
		return;
	series_free(charts->busy);
	totals_free(charts->totals);
	tracks_close(&charts->tracks);
	for (size_t i = 0; i < charts->event_count; i++)
		free(charts->event[i].text);
	free(charts);
}

void frame_charts_add_row(struct frame_charts *charts, const struct row *row)
{
	int64_t end_ns = row->mono_ns - charts->start_ns, start_ns = MAX(end_ns - row->interval_ns, 0);

	series_add(charts->busy, start_ns, end_ns, &(double){ row_get(row, METRIC_GPU_BUSY) });
	totals_add(charts->totals, row);
	tracks_add(&charts->tracks, charts->totals, start_ns, end_ns);
	if (row->events.count && charts->event_count == EVENTS_MAX)
		charts->events_left_out++;
	else if (row->events.count)
		charts->event[charts->event_count++] = (struct event_mark){ end_ns, events_format(&row->events) };
}

/* `value` is NULL for the frame times. */
static void chart_frames(FILE *page, const struct frame_charts *charts, const struct frames *frames, const char *title,
			 const float *value)
{
	struct series *series = series_new(1, value ? CHART_SPANS : FINE_SPANS);

	for (size_t i = 0; i < frames->count; i++) {
		const struct frame *frame = &frames->frame[i];

		series_add_weighted(series, MAX(frames_start_ns(frames, i) - charts->start_ns, 0),
				    frame->end_ns - charts->start_ns,
				    &(double){ value ? value[i] : frame_time_ms(frame) }, &frame->count);
	}
	page_chart(page, title, value ? "" : "ms", &(struct chart_line){ title, series, 0, 0 }, 1);
	series_free(series);
}

void frame_charts_draw(FILE *page, const struct frame_charts *charts, const struct frames *frames)
{
	chart_frames(page, charts, frames, "Each frame", NULL);
	if (!isnan(totals_mean(charts->totals, charts->totals->columns->column_of[METRIC_GPU_BUSY])))
		page_styled_chart(page, tracks_style(charts->totals, &metrics[METRIC_GPU_BUSY]),
				  "GPU busy, finer as you zoom in", "%",
				  &(struct chart_line){ metrics[METRIC_GPU_BUSY].label, charts->busy, 0, 0 }, 1);
	for (size_t i = 0; i < MIN(frames->series_count, SERIES_CHARTS_MAX); i++)
		chart_frames(page, charts, frames, frames->series[i].key, frames->series[i].value);
	tracks_draw(&charts->tracks, charts->totals, page);
	for (size_t i = 0; i < charts->event_count; i++)
		page_mark(page, charts->event[i].at_ns, charts->event[i].text);
	if (frames->series_count > SERIES_CHARTS_MAX)
		page_paragraph(page, TONE_QUIET, "Only the first %d HUD series are drawn.", SERIES_CHARTS_MAX);
	if (charts->events_left_out)
		page_paragraph(page, TONE_QUIET, "%zu later events are not marked.", charts->events_left_out);
}
