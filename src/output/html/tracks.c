#include "output/html/tracks.h"

#include "analysis/figure.h"
#include "output/html/page.h"

void tracks_draw(const struct tracks *tracks, const struct totals *totals, FILE *page)
{
	bool done[TRACKS_MAX] = { 0 };

	for (size_t i = 0; i < tracks->series->tracks; i++)
		done[i] = !totals->column[tracks->column[i]].readings;
	for (const struct track_chart *chart = track_charts; chart->title; chart++) {
		struct chart_line lines[CHART_LINES_MAX];
		const char *unit = "";
		size_t count = 0;

		for (size_t i = 0; i < tracks->series->tracks && count < CHART_LINES_MAX; i++) {
			const struct metric *metric = tracks->columns->metric[tracks->column[i]];

			if (done[i] || !metric_is_chosen(metric, chart->globs))
				continue;
			lines[count] = (struct chart_line){ metric->label, tracks->series, i, (int)count };
			count++;
			unit = figure_symbol(metric);
			done[i] = true;
		}
		if (count)
			page_chart(page, chart->title, unit, lines, count);
	}
	for (size_t i = 0; i < tracks->series->tracks; i++) {
		const struct metric *metric = tracks->columns->metric[tracks->column[i]];
		const struct total *total = &totals->column[tracks->column[i]];

		if (!done[i] && total->min < total->max)
			page_chart(page, metric->key, figure_symbol(metric),
				   &(struct chart_line){ metric->label, tracks->series, i, 0 }, 1);
	}
}
