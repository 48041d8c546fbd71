#include "output/html/tracks.h"

#include <string.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "output/html/page.h"

/* In shorter rows a sampled share jumps between 0 and 100. */
#define SHORT_ROW_NS (100 * MILLISECOND)

/* From the bottom up. What they leave of 100% is idle. */
static const enum metric_id time_split[] = { METRIC_BREAKDOWN_SHADER,	METRIC_BREAKDOWN_TEXTURE,
					     METRIC_BREAKDOWN_GEOMETRY, METRIC_BREAKDOWN_BACKEND,
					     METRIC_BREAKDOWN_COMMAND,	METRIC_BREAKDOWN_COPY };

static bool has_short_rows(const struct totals *totals)
{
	return totals->duration_ns / MAX(totals->rows, 1) < SHORT_ROW_NS;
}

enum chart_style tracks_style(const struct totals *totals, const struct metric *metric)
{
	return has_short_rows(totals) && metric->flags & METRIC_SAMPLED ? CHART_SMOOTHED : CHART_LINES;
}

static void draw_time_split(const struct tracks *tracks, const struct totals *totals, const char *title, FILE *page)
{
	struct chart_line lines[ARRAY_SIZE(time_split)];
	char caption[128];
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(time_split); i++) {
		int track = tracks_find(tracks, time_split[i]);

		if (track >= 0 && totals_know(totals, (int)tracks->column[track]))
			lines[count++] = (struct chart_line){ metrics[time_split[i]].label, tracks->series,
							      (size_t)track, (int)i };
	}
	text_format(caption, sizeof(caption), "%s%s", title,
		    count == ARRAY_SIZE(time_split) ? " (the rest is idle)" : "");
	if (count)
		page_styled_chart(page, has_short_rows(totals) ? CHART_STACKED_SMOOTHED : CHART_STACKED, caption, "%",
				  lines, count);
}

static void draw_chart(const struct tracks *tracks, const struct totals *totals, const struct track_chart *chart,
		       bool done[TRACKS_MAX], FILE *page)
{
	struct chart_line lines[CHART_LINES_MAX];
	const struct metric *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < tracks->series->tracks && count < CHART_LINES_MAX; i++) {
		const struct metric *metric = tracks->columns->metric[tracks->column[i]];

		if (done[i] || !metric_is_chosen(metric, chart->globs))
			continue;
		lines[count] = (struct chart_line){ metric->label, tracks->series, i, (int)count };
		count++;
		first = first ?: metric;
		done[i] = true;
	}
	if (count > 1 && !strcmp(chart->globs, TIME_SPLIT_GLOB))
		draw_time_split(tracks, totals, chart->title, page);
	else if (first)
		page_styled_chart(page, tracks_style(totals, first), chart->title, figure_symbol(first), lines, count);
}

void tracks_draw(const struct tracks *tracks, const struct totals *totals, FILE *page)
{
	bool done[TRACKS_MAX] = { 0 };

	for (size_t i = 0; i < tracks->series->tracks; i++)
		done[i] = !totals_know(totals, (int)tracks->column[i]);
	for (const struct track_chart *chart = track_charts; chart->title; chart++)
		draw_chart(tracks, totals, chart, done, page);
	for (size_t i = 0; i < tracks->series->tracks; i++) {
		const struct metric *metric = tracks->columns->metric[tracks->column[i]];
		const struct total *total = &totals->column[tracks->column[i]];

		if (!done[i] && total->min < total->max)
			page_styled_chart(page, tracks_style(totals, metric), metric->key, figure_symbol(metric),
					  &(struct chart_line){ metric->label, tracks->series, i, 0 }, 1);
	}
}
