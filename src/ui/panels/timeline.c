#include "ui/panels/timeline.h"

#include <stdlib.h>

#include "analysis/clock/wall_clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "ui/panels/panels.h"

#define DATE_FROM_WIDTH 70

static char *format_clock(char out[NUMBER_TEXT_MAX], int64_t ns, int64_t length_ns)
{
	long long seconds = (ns + MILLISECOND * 50) / SECOND;

	if (length_ns < 3600 * SECOND)
		return text_format(out, NUMBER_TEXT_MAX, "%02lld:%02lld", seconds / 60, seconds % 60);
	return text_format(out, NUMBER_TEXT_MAX, "%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

static int x_of(const struct canvas *canvas, const struct timeline *timeline, int64_t ns)
{
	double share = (double)ns / (double)MAX(timeline->length_ns, 1);

	return (int)CLAMP(share * canvas->width, 0, canvas->width - 1);
}

static void draw_outline(struct canvas *canvas, const struct timeline *timeline)
{
	const struct series *outline = timeline->outline;
	struct series_cell *cells = memory_new((size_t)canvas->width, sizeof(*cells));
	int position = x_of(canvas, timeline, timeline->position_ns);

	for (size_t i = 0; i < outline->count; i++)
		for (int x = x_of(canvas, timeline, outline->span[i].start_ns);
		     x <= x_of(canvas, timeline, outline->span[i].end_ns - 1); x++)
			series_cell_merge(&cells[x], series_cell(outline, i, 0));
	for (int x = 0; x < canvas->width; x++) {
		canvas_put(canvas, x, 0, STYLE_DIM, U'·');
		graph_draw_bar(canvas, x, x < position ? STYLE_ACCENT : STYLE_DIM, series_mean(&cells[x]) / 100);
	}
	for (size_t i = 0; i < timeline->event_count; i++)
		canvas_put(canvas, x_of(canvas, timeline, timeline->event_ns[i]), 0, STYLE_WARNING, '!');
	canvas_put(canvas, position, 0, STYLE_STRONG, U'●');
	free(cells);
}

void timeline_draw(struct canvas *canvas, const struct timeline *timeline)
{
	char position[NUMBER_TEXT_MAX], length[NUMBER_TEXT_MAX], date[FIGURE_MAX];
	int right = canvas->width;
	int left = canvas_text(canvas, 1, 0, STYLE_STRONG, "%s",
			       format_clock(position, timeline->position_ns, timeline->length_ns));

	left = canvas_text(canvas, left, 0, STYLE_DIM, " / %s%s ",
			   format_clock(length, timeline->length_ns, timeline->length_ns),
			   timeline->growing ? "+" : "");
	if (timeline->unix_ns && canvas->width >= DATE_FROM_WIDTH)
		right = canvas_text_right(canvas, right, 0, STYLE_DIM, " %s",
					  local_time_text(date, LOCAL_DATE | LOCAL_TIME, timeline->unix_ns));

	struct canvas outline = canvas_part(canvas, (struct rect){ left, 0, right - left, 1 });

	if (outline.width > 0)
		draw_outline(&outline, timeline);
}
