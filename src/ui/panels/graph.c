/* One metric over time, a column for each row. A gap stays a gap, and says why where it is wide enough. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/rest.h"
#include "ui/panels/panels.h"

#define AXIS_FROM_HEIGHT 5
#define MIDDLE_LABEL_FROM_HEIGHT 5

struct extent {
	double min, mean, max; /* NAN if nothing is known. */
	double low, high; /* Of the scale. */
};

static double shown_at(const struct view *view, int age, int column)
{
	return view_shown(view->columns->metric[column], history_value(&view->history, age, column));
}

/* Sleep counts as 0% busy in the mean, but is drawn as a gap with its name. */
static bool is_gap(const struct view *view, int age, int column)
{
	return isnan(history_value(&view->history, age, column)) ||
	       (history_point(&view->history, age)->state == STATE_ASLEEP &&
		!isnan(rest_value(view->columns->metric[column])));
}

static double round_up(double value)
{
	static const double steps[] = { 1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10 };
	double decade = pow(10, floor(log10(value)));
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(steps) && steps[i] * decade < value)
		i++;
	return steps[i] * decade;
}

static struct extent measure(const struct view *view, int column, int points)
{
	struct extent extent = { NAN, NAN, NAN, 0, 1 };
	double sum = 0, time = 0, limit = view_limit(view, column);

	for (int age = 0; age < MIN(points, view->history.count); age++) {
		double value = shown_at(view, age, column);
		double length = (double)history_point(&view->history, age)->interval_ns;

		if (!isfinite(value))
			continue;
		extent.min = fmin(extent.min, value);
		extent.max = fmax(extent.max, value);
		sum += value * length;
		time += length;
	}
	if (time > 0)
		extent.mean = sum / time;
	if (view->columns->metric[column]->unit == UNIT_PERCENT)
		limit = 100;
	if (extent.min < 0)
		extent.low = -round_up(-extent.min);
	if (limit > 0 && !(extent.max > limit))
		extent.high = limit;
	else if (extent.max > 0)
		extent.high = round_up(extent.max);
	return extent;
}

void graph_draw_bar(struct canvas *canvas, int x, enum style style, double share)
{
	if (isnan(share))
		return;

	int eighths = MAX((int)lround(CLAMP(share, 0, 1) * canvas->height * 8), 1);

	for (int y = canvas->height - 1; eighths > 0; y--, eighths -= 8)
		canvas_put(canvas, x, y, style, U'▁' + (uint32_t)MIN(eighths, 8) - 1);
}

static void label_gaps(struct canvas *canvas, const struct view *view, int column)
{
	const struct history *history = &view->history;
	int points = MIN(canvas->width, history->count);

	for (int age = 0, end; age < points; age = MAX(end, age + 1)) {
		enum row_state state = history_point(history, age)->state;
		const char *word = state == STATE_ACTIVE ? "no data" : row_state_names[state];

		for (end = age;
		     end < points && is_gap(view, end, column) && history_point(history, end)->state == state;)
			end++;
		if (end - age > (int)strlen(word))
			canvas_text(canvas, canvas->width - (age + end + (int)strlen(word)) / 2, canvas->height - 1,
				    STYLE_DIM, "%s", word);
	}
}

static void draw_bars(struct canvas *canvas, const struct view *view, int column, const struct extent *extent)
{
	enum metric_unit unit = view->columns->metric[column]->unit;
	enum style style = unit == UNIT_PERCENT			       ? STYLE_ACCENT
			   : unit == UNIT_WATT || unit == UNIT_CELSIUS ? STYLE_THIRD_ACCENT
			   : unit == UNIT_MIB			       ? STYLE_SECOND_ACCENT
								       : STYLE_GOOD;

	for (int age = 0; age < MIN(canvas->width, view->history.count); age++)
		if (!is_gap(view, age, column))
			graph_draw_bar(canvas, canvas->width - 1 - age, style,
				       (shown_at(view, age, column) - extent->low) / (extent->high - extent->low));
	label_gaps(canvas, view, column);
}

void graph_draw_bars(struct canvas *canvas, const struct view *view, int column)
{
	if (column >= 0) {
		struct extent extent = measure(view, column, canvas->width);

		draw_bars(canvas, view, column, &extent);
	}
}

static void draw_scale(struct canvas *canvas, const struct metric *metric, const struct extent *extent)
{
	int last = canvas->height - 1, x = canvas->width - 1;
	char text[NUMBER_TEXT_MAX];

	for (int y = 0; y <= last; y++) {
		bool middle = canvas->height >= MIDDLE_LABEL_FROM_HEIGHT && y == canvas->height / 2;
		double value = y == 0 ? extent->high : middle ? (extent->low + extent->high) / 2 : extent->low;
		bool labelled = y == 0 || middle || y == last;

		canvas_put(canvas, x, y, STYLE_DIM, labelled ? U'┤' : U'│');
		if (labelled)
			canvas_text_right(canvas, x, y, STYLE_DIM, "%s", gauge_figure(text, metric, value));
	}
}

/* The time that the whole width stands for, the part that is still empty included. */
static char *describe_span(char out[NUMBER_TEXT_MAX], const struct history *history, int width)
{
	int points = MIN(width, history->count);
	const struct history_point *newest = history_point(history, 0), *oldest = history_point(history, points - 1);
	int64_t span_ns = newest->mono_ns - oldest->mono_ns + (width - points + 1) * newest->interval_ns;

	return number_format_duration(out, span_ns > 10 * SECOND ? (span_ns + SECOND / 2) / SECOND * SECOND : span_ns);
}

static void mark_events(struct canvas *canvas, const struct history *history, uint32_t glyph)
{
	for (int age = 0; age < MIN(canvas->width, history->count); age++) {
		const struct history_point *point = history_point(history, age);

		if (point->event)
			canvas_put(canvas, canvas->width - 1 - age, 0, STYLE_WARNING, point->marker ? glyph : '!');
	}
}

static void draw_heading(struct canvas *canvas, const struct view *view, int column, const struct extent *extent,
			 const char *span)
{
	const struct metric *metric = view->columns->metric[column];
	const char *symbol = units[metric->unit].symbol;
	char title[METRIC_KEY_MAX + 16], note[160] = "", min[NUMBER_TEXT_MAX], mean[NUMBER_TEXT_MAX],
					 max[NUMBER_TEXT_MAX];

	text_format(title, sizeof(title), "%s%s%s", view_label(view, metric), *symbol ? ", " : "", symbol);
	gauge_figure(min, metric, extent->min);
	gauge_figure(mean, metric, extent->mean);
	gauge_figure(max, metric, extent->max);
	if (span)
		text_format(note, sizeof(note), "last %s", span);

	size_t bare = strlen(note);

	if (!isnan(extent->mean))
		text_append(note, sizeof(note), "%smin %s  mean %s  max %s", span ? ":  " : "", min, mean, max);
	if (canvas_text_width(title) + canvas_text_width(note) + 7 > canvas->width)
		note[bare] = '\0';
	canvas_rule(canvas, 0, title, note);
}

void graph_draw(struct canvas *canvas, const struct view *view, int column)
{
	const struct metric *metric = view->columns->metric[column];
	struct extent extent = measure(view, column, canvas->width);
	char text[NUMBER_TEXT_MAX], span[NUMBER_TEXT_MAX];
	int low_width = (int)strlen(gauge_figure(text, metric, extent.low));
	int left = MAX(MAX((int)strlen(gauge_figure(text, metric, extent.high)), low_width), 4) + 1;
	int height = canvas->height - 1 - (canvas->height > AXIS_FROM_HEIGHT), width = canvas->width - left - 1;
	struct canvas scale = canvas_part(canvas, (struct rect){ 0, 1, left, height });
	struct canvas plot = canvas_part(canvas, (struct rect){ left, 1, width, height });
	struct canvas axis = canvas_part(canvas, (struct rect){ left, 1 + height, width, 1 });
	bool timed = view->history.count > 1 && width > 0;

	extent = measure(view, column, plot.width);
	if (timed)
		describe_span(span, &view->history, plot.width);
	draw_heading(canvas, view, column, &extent, timed && !axis.height ? span : NULL);
	draw_scale(&scale, metric, &extent);
	draw_bars(&plot, view, column, &extent);
	if (timed) {
		canvas_text(&axis, 0, 0, STYLE_DIM, "-%s", span);
		canvas_text_right(&axis, axis.width, 0, STYLE_DIM, "now");
	}
	mark_events(&plot, &view->history, U'▼');
}
