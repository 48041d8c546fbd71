/* Metrics over time, as lines on one scale. A gap stays a gap, and says why where it is wide enough. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/rest.h"
#include "ui/panels/panels.h"

#define AXIS_FROM_HEIGHT 7
#define MIDDLE_LABEL_FROM_HEIGHT 8
#define ROOM_TEMPERATURE_C 20
#define SCALE_WIDTH_MIN 4
#define LEGEND_TEXT_MAX (METRIC_KEY_MAX + 2 * NUMBER_TEXT_MAX)

/* Where there is no braille, or no colour to tell braille lines apart, a series is drawn with its mark. */
static const struct pen {
	enum style style;
	uint32_t mark;
} pens[GRAPH_SERIES_MAX] = { { STYLE_ACCENT, '*' }, { STYLE_THIRD_ACCENT, '+' }, { STYLE_FOURTH_ACCENT, 'o' } };

struct extent {
	double min, mean, max; /* NAN if nothing is known. */
};

struct plot {
	const struct view *view;
	const struct graph *graph;
	const struct history *history;
	int64_t window_ns;
	int points; /* Those that end within the window. */
	double low, high; /* Of the scale. */
};

/* The points of one series that fall on one x. */
struct bin {
	double sum, time;
	bool after_gap;
};

static const struct metric *metric_of(const struct plot *plot, int series)
{
	return plot->view->columns->metric[plot->graph->column[series]];
}

static double shown_at(const struct plot *plot, int age, int series)
{
	return view_shown(metric_of(plot, series), history_value(plot->history, age, plot->graph->column[series]));
}

/* Sleep counts as 0% busy in the mean, but is drawn as a gap with its name. */
static bool is_gap(const struct plot *plot, int age, int series)
{
	return !isfinite(shown_at(plot, age, series)) || (history_point(plot->history, age)->state == STATE_ASLEEP &&
							  !isnan(rest_value(metric_of(plot, series))));
}

static double limit_of(const struct plot *plot, int series)
{
	return metric_of(plot, series)->unit == UNIT_PERCENT ? 100
							     : view_limit(plot->view, plot->graph->column[series]);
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

static struct extent measure(const struct plot *plot, int series)
{
	struct extent extent = { NAN, NAN, NAN };
	double sum = 0, time = 0;

	for (int age = 0; age < plot->points; age++) {
		double value = shown_at(plot, age, series),
		       length = (double)history_point(plot->history, age)->interval_ns;

		if (!isfinite(value))
			continue;
		extent.min = fmin(extent.min, value);
		extent.max = fmax(extent.max, value);
		sum += value * length;
		time += length;
	}
	if (time > 0)
		extent.mean = sum / time;
	return extent;
}

static void choose_scale(struct plot *plot)
{
	double min = INFINITY, max = 0, limit = NAN;

	for (int i = 0; i < plot->graph->count; i++) {
		struct extent extent = measure(plot, i);

		min = fmin(min, extent.min);
		max = fmax(max, extent.max);
		limit = fmax(limit, limit_of(plot, i));
	}
	plot->low = min < 0 && !plot->graph->relative ? -round_up(-min) : 0;
	if (metric_of(plot, 0)->unit == UNIT_CELSIUS && min >= ROOM_TEMPERATURE_C && max > ROOM_TEMPERATURE_C)
		plot->low = ROOM_TEMPERATURE_C;
	plot->high = plot->graph->relative ? 100 : limit >= max ? limit : max > 0 ? round_up(max) : 1;
}

/* From 0 at the bottom to 1 at the top. */
static double share_of(const struct plot *plot, int series, double value)
{
	double share =
		plot->graph->relative ? value / limit_of(plot, series) : (value - plot->low) / (plot->high - plot->low);

	return fmin(fmax(share, 0), 1);
}

/* Of `width` places. Where points share places, time is cut at fixed moments, so that a line keeps its shape as it
 * moves. */
static int x_of(const struct plot *plot, int age, int width)
{
	int64_t step_ns = MAX(plot->window_ns / MAX(width - 1, 1), 1);
	const struct history_point *newest = history_point(plot->history, 0),
				   *point = history_point(plot->history, age);
	int64_t steps = newest->interval_ns > step_ns ? (newest->mono_ns - point->mono_ns + step_ns / 2) / step_ns
						      : newest->mono_ns / step_ns - point->mono_ns / step_ns;

	return (int)CLAMP(width - 1 - steps, 0, width - 1);
}

static bool uses_mark(const struct canvas *canvas, int series)
{
	return canvas->ascii || (canvas->monochrome && series > 0);
}

static void put_dot(struct canvas *canvas, int series, int x, int y)
{
	if (uses_mark(canvas, series))
		canvas_put(canvas, x, y, pens[series].style, pens[series].mark);
	else
		canvas_dot(canvas, x, y, pens[series].style);
}

static void draw_segment(struct canvas *canvas, int series, int from_x, int from_y, int x, int y)
{
	int steps = MAX(x - from_x, abs(y - from_y));

	put_dot(canvas, series, x, y);
	for (int i = 1; i < steps; i++)
		put_dot(canvas, series, from_x + (int)lround((double)(x - from_x) * i / steps),
			from_y + (int)lround((double)(y - from_y) * i / steps));
}

static void draw_line(struct canvas *canvas, const struct plot *plot, int series)
{
	bool marks = uses_mark(canvas, series), after_gap = true;
	int width = canvas->width * (marks ? 1 : 2), height = canvas->height * (marks ? 1 : 4);
	struct bin *bins = memory_new((size_t)width, sizeof(*bins));

	for (int age = plot->points - 1; age >= 0; age--) {
		struct bin *bin = &bins[x_of(plot, age, width)];
		double length = (double)MAX(history_point(plot->history, age)->interval_ns, 1);
		bool gap = is_gap(plot, age, series);

		if (!gap) {
			bin->after_gap |= after_gap && !(bin->time > 0);
			bin->sum += shown_at(plot, age, series) * length;
			bin->time += length;
		}
		after_gap = gap;
	}
	for (int x = 0, last_x = 0, last_y = 0; x < width; x++) {
		if (!(bins[x].time > 0))
			continue;

		int y = (int)lround((1 - share_of(plot, series, bins[x].sum / bins[x].time)) * (height - 1));

		if (bins[x].after_gap)
			put_dot(canvas, series, x, y);
		else
			draw_segment(canvas, series, last_x, last_y, x, y);
		last_x = x;
		last_y = y;
	}
	free(bins);
}

/* `left` and `right` are the first and the last column of a gap that the point of `age` is in. */
static void label_gap(struct canvas *canvas, const struct plot *plot, int age, int left, int right)
{
	enum row_state state = history_point(plot->history, age)->state;
	const char *word = state == STATE_ACTIVE ? "no data" : row_state_names[state];

	if (right - left >= (int)strlen(word))
		canvas_text(canvas, (left + right + 1 - (int)strlen(word)) / 2, canvas->height - 1, STYLE_DIM, "%s",
			    word);
}

/* The age of the oldest point of the first series that is in the same gap, for the same reason. */
static int start_of_gap(const struct plot *plot, int age)
{
	enum row_state state = history_point(plot->history, age)->state;

	while (age + 1 < plot->points && is_gap(plot, age + 1, 0) &&
	       history_point(plot->history, age + 1)->state == state)
		age++;
	return age;
}

static void draw_lines(struct canvas *canvas, const struct plot *plot)
{
	if (canvas->width < 1 || canvas->height < 1)
		return;
	for (int age = 0; age < plot->points; age++) {
		if (!is_gap(plot, age, 0))
			continue;

		int right = x_of(plot, age, canvas->width);

		age = start_of_gap(plot, age);
		label_gap(canvas, plot, age, x_of(plot, age, canvas->width), right);
	}
	for (int series = plot->graph->count - 1; series >= 0; series--)
		draw_line(canvas, plot, series);
	for (int age = 0; age < plot->points; age++) {
		const struct history_point *point = history_point(plot->history, age);

		if (point->event)
			canvas_put(canvas, x_of(plot, age, canvas->width), 0, STYLE_WARNING,
				   point->marker ? U'▼' : '!');
	}
}

void graph_draw_bar(struct canvas *canvas, int x, enum style style, double share)
{
	if (isnan(share))
		return;

	int eighths = MAX((int)lround(CLAMP(share, 0, 1) * canvas->height * 8), 1);

	for (int y = canvas->height - 1; eighths > 0; y--, eighths -= 8)
		canvas_put(canvas, x, y, style, U'▁' + (uint32_t)MIN(eighths, 8) - 1);
}

static char *scale_label(char out[NUMBER_TEXT_MAX], const struct plot *plot, double value)
{
	return gauge_figure(out, plot->graph->relative ? &metrics[METRIC_GPU_BUSY] : metric_of(plot, 0), value);
}

static void draw_scale(struct canvas *canvas, const struct plot *plot)
{
	int last = canvas->height - 1, x = canvas->width - 1;
	char text[NUMBER_TEXT_MAX];

	for (int y = 0; y <= last; y++) {
		/* An even height has no middle row, which matters less the taller it is. */
		bool middle = y == last / 2 && (last % 2 == 0 || canvas->height >= MIDDLE_LABEL_FROM_HEIGHT);
		double value = y == 0 ? plot->high : middle ? (plot->low + plot->high) / 2 : plot->low;
		bool labelled = y == 0 || middle || y == last;

		canvas_put(canvas, x, y, STYLE_DIM, labelled ? U'┤' : U'│');
		if (labelled)
			canvas_text_right(canvas, x, y, STYLE_DIM, "%s", scale_label(text, plot, value));
	}
}

static char *describe_extent(char *out, size_t size, const struct plot *plot)
{
	struct extent extent = measure(plot, 0);
	const struct metric *metric = metric_of(plot, 0);
	char min[NUMBER_TEXT_MAX], mean[NUMBER_TEXT_MAX], max[NUMBER_TEXT_MAX];

	if (isnan(extent.mean))
		return text_copy(out, size, "");
	return text_format(out, size, "min %s  mean %s  max %s", gauge_figure(min, metric, extent.min),
			   gauge_figure(mean, metric, extent.mean), gauge_figure(max, metric, extent.max));
}

/* Without the name of a hardware block, which the gauges give. */
static char *legend_entry(char out[LEGEND_TEXT_MAX], const struct plot *plot, int series)
{
	const char *label = view_label(plot->view, metric_of(plot, series)), *block = strstr(label, " (");

	return text_format(out, LEGEND_TEXT_MAX, " %.*s ", (int)(block ? (size_t)(block - label) : strlen(label)),
			   label);
}

/* Returns the x after it. */
static int draw_legend(struct canvas *canvas, int x, const struct plot *plot)
{
	char text[LEGEND_TEXT_MAX];

	for (int i = 0; i < plot->graph->count; i++) {
		uint32_t swatch = uses_mark(canvas, i) ? pens[i].mark : canvas->monochrome ? U'⠶' : U'●';

		if (x + 2 + canvas_text_width(legend_entry(text, plot, i)) > canvas->width)
			break;
		canvas_put(canvas, x, 0, STYLE_PLAIN, ' ');
		canvas_put(canvas, x + 1, 0, pens[i].style, swatch);
		x = canvas_text(canvas, x + 2, 0, STYLE_PLAIN, "%s", text);
	}
	return x;
}

/* `window` is NULL if an axis gives it. */
static void draw_heading(struct canvas *canvas, const struct plot *plot, const char *window)
{
	const struct graph *graph = plot->graph;
	const char *symbol = graph->relative ? "% of limit" : units[metric_of(plot, 0)->unit].symbol;
	char title[LEGEND_TEXT_MAX], note[160] = "";

	text_format(title, sizeof(title), "%s%s%s", graph->title ?: view_label(plot->view, metric_of(plot, 0)),
		    *symbol ? ", " : "", symbol);
	canvas_rule(canvas, 0, title, NULL);

	int x = canvas_text_width(title) + 3;

	if (graph->count > 1)
		x = draw_legend(canvas, x, plot);
	else
		describe_extent(note, sizeof(note), plot);
	if (window)
		text_append(note, sizeof(note), "%s%s", *note ? "  |  " : "", window);
	if (x + canvas_text_width(note) + 4 > canvas->width)
		text_copy(note, sizeof(note), window ?: "");
	if (*note && x + canvas_text_width(note) + 4 <= canvas->width)
		canvas_text_right(canvas, canvas->width - 1, 0, STYLE_DIM, " %s ", note);
}

static void draw_axis(struct canvas *canvas, const struct plot *plot, const char *window)
{
	int left = canvas_text(canvas, 0, 0, STYLE_DIM, "-%s", window);
	char text[LEGEND_TEXT_MAX + 160], extent[160];

	canvas_text_right(canvas, canvas->width, 0, STYLE_DIM, "now");
	if (plot->graph->count == 1 || !*describe_extent(extent, sizeof(extent), plot))
		return;
	text_append(legend_entry(text, plot, 0), sizeof(text), " %s", extent);

	int x = (canvas->width - canvas_text_width(text)) / 2;

	if (x > left)
		canvas_text(canvas, x, 0, STYLE_DIM, "%s", text);
}

void graph_draw(struct canvas *canvas, const struct view *view, const struct graph *graph, int window_s)
{
	struct plot plot = { view, graph, view_history_for(view, window_s * SECOND), .window_ns = window_s * SECOND };
	char text[NUMBER_TEXT_MAX], window[NUMBER_TEXT_MAX];

	while (plot.points < plot.history->count &&
	       history_point(plot.history, 0)->mono_ns - history_point(plot.history, plot.points)->mono_ns <=
		       plot.window_ns)
		plot.points++;
	choose_scale(&plot);

	int low_width = (int)strlen(scale_label(text, &plot, plot.low));
	int left = MAX(MAX((int)strlen(scale_label(text, &plot, plot.high)), low_width), SCALE_WIDTH_MIN) + 1;
	int height = canvas->height - 1 - (canvas->height >= AXIS_FROM_HEIGHT), width = canvas->width - left - 1;
	struct canvas scale = canvas_part(canvas, (struct rect){ 0, 1, left, height });
	struct canvas lines = canvas_part(canvas, (struct rect){ left, 1, width, height });
	struct canvas axis = canvas_part(canvas, (struct rect){ left, 1 + height, width, 1 });

	graphs_window_name(window, sizeof(window), window_s);
	draw_heading(canvas, &plot, axis.height ? NULL : window);
	draw_scale(&scale, &plot);
	draw_lines(&lines, &plot);
	draw_axis(&axis, &plot, window);
}
