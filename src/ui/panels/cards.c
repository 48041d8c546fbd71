/* Every GPU: a line for each with its load, power, temperature, memory and verdict. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "metric/heat.h"
#include "ui/panels/panels.h"

#define NAME_X 5
#define NAME_WIDTH_MIN 10
#define NAME_WIDTH_MAX 28
#define VERDICT_WIDTH_MIN 12
#define VERDICT_WIDTH 24
#define FIGURE_TEXT_MAX 48
#define GRAPH_WIDTH_MIN 50
#define GRAPH_HEIGHT_MIN 4

enum column { LOAD, LOAD_BAR, POWER, TEMPERATURE, MEMORY, CLOCK, SLOT, COLUMN_COUNT };

static const struct {
	const char *heading;
	int width;
	int from_width; /* A narrower table leaves the column out. */
} columns[COLUMN_COUNT] = {
	[LOAD] = { "BUSY", 7, 0 },	   [LOAD_BAR] = { "", 13, 100 },      [POWER] = { "POWER", 7, 0 },
	[TEMPERATURE] = { "TEMP", 8, 40 }, [MEMORY] = { "VRAM GiB", 12, 52 }, [CLOCK] = { "CLOCK", 10, 116 },
	[SLOT] = { "SLOT", 18, 150 },
};

/* Every card here is AMD's, so only the model tells them apart. */
static const char *model_of(const struct card *card)
{
	const char *name = text_after(card->name, "AMD ") ?: card->name, *model = text_after(name, "Radeon ");

	if (model && strpbrk(model, "0123456789"))
		return model;
	return *name ? name : card->gpu;
}

/* The firmware's figure stands in while the card is not sampled. */
static enum metric_id load_metric(const struct view *view)
{
	return isnan(row_get(view->now, METRIC_GPU_BUSY)) && !isnan(row_get(view->now, METRIC_DRIVER_BUSY))
		       ? METRIC_DRIVER_BUSY
		       : METRIC_GPU_BUSY;
}

static double figure_of(const struct view *view, enum column column)
{
	const struct row *row = view->now;
	const double hotspot = row_get(row, METRIC_TEMP_JUNCTION);
	const double figures[COLUMN_COUNT] = {
		[LOAD] = row_get(row, load_metric(view)),
		[POWER] = row_get(row, METRIC_POWER_GPU),
		[TEMPERATURE] = isnan(hotspot) ? row_get(row, METRIC_TEMP_EDGE) : hotspot,
		[MEMORY] = row_get(row, METRIC_VRAM_USED) / 1024,
		[CLOCK] = row_get(row, METRIC_CLOCK_GFX),
	};

	return figures[column];
}

static void draw_figure(struct canvas *canvas, int right, int y, const struct view *view, enum column column)
{
	static const char *const units_after[COLUMN_COUNT] = {
		[LOAD] = "%", [POWER] = " W", [TEMPERATURE] = " °C", [CLOCK] = " MHz"
	};
	double value = figure_of(view, column), total = row_get(view->now, METRIC_VRAM_TOTAL) / 1024;
	bool hot = column == TEMPERATURE && heat_sensor_at_limit(view->now);
	char text[FIGURE_TEXT_MAX], limit[NUMBER_TEXT_MAX];

	if (isnan(value)) {
		canvas_text_right(canvas, right, y, STYLE_DIM, "%s",
				  column == LOAD && view->now->state != STATE_ACTIVE ? row_state_names[view->now->state]
										     : "n/a");
		return;
	}
	if (column == MEMORY) {
		text_format(text, sizeof(text), "%.*f", value < 100, value);
		if (number_format(limit, total, total < 2))
			text_append(text, sizeof(text), " / %s", limit);
	} else {
		text_format(text, sizeof(text), "%.0f%s", value, units_after[column]);
	}
	canvas_text_right(canvas, right, y, hot ? STYLE_WARNING : STYLE_STRONG, "%s", text);
}

/* "GPU-bound, mostly geometry" is cut to its first clause where it does not fit. */
static void draw_verdict(struct canvas *canvas, int x, int y, const struct view *view)
{
	struct advice advice = view_advice(view);
	bool warning = advice.level == ADVICE_WARNING;

	if (warning)
		x = canvas_text(canvas, x, y, STYLE_WARNING, "! ");
	if (x + canvas_text_width(advice.verdict) > canvas->width)
		advice.verdict[strcspn(advice.verdict, ",:")] = '\0';
	x = canvas_text(canvas, x, y, warning ? STYLE_WARNING : STYLE_PLAIN, "%s", advice.verdict);
	if (*advice.evidence && x + 2 + canvas_text_width(advice.evidence) < canvas->width)
		canvas_text(canvas, x + 2, y, STYLE_DIM, "%s", advice.evidence);
}

/* The headings if `view` is NULL. */
static void draw_line(struct canvas *canvas, int y, const struct view *view, int name_width)
{
	int x = NAME_X + name_width;

	canvas_field(canvas, NAME_X, y, name_width, view ? STYLE_PLAIN : STYLE_DIM,
		     view ? model_of(view->card) : "NAME");
	for (enum column column = 0; column < COLUMN_COUNT; column++) {
		int width = columns[column].width;

		if (canvas->width < columns[column].from_width)
			continue;
		x += width;
		if (!view || column == SLOT)
			canvas_text_right(canvas, x, y, STYLE_DIM, "%s",
					  view ? view->card->gpu : columns[column].heading);
		else if (column == LOAD_BAR)
			canvas_bar(canvas, x - width + 1, y, width - 1, STYLE_ACCENT, figure_of(view, LOAD) / 100);
		else
			draw_figure(canvas, x, y, view, column);
	}
	if (x + VERDICT_WIDTH_MIN > canvas->width)
		return;
	if (view)
		draw_verdict(canvas, x + 2, y, view);
	else
		canvas_text(canvas, x + 2, y, STYLE_DIM, "VERDICT");
}

static int name_width_for(const struct view *const *views, int count, int width)
{
	int longest = (int)strlen("NAME"), room = width - NAME_X - VERDICT_WIDTH;

	for (int i = 0; i < count; i++)
		longest = MAX(longest, canvas_text_width(model_of(views[i]->card)));
	for (enum column column = 0; column < COLUMN_COUNT; column++)
		room -= width >= columns[column].from_width ? columns[column].width : 0;
	return MIN(longest, CLAMP(room, NAME_WIDTH_MIN, NAME_WIDTH_MAX));
}

/* Says how many cards it covers, since one that sleeps has no reading. */
static char *describe_power(char *out, size_t size, const struct view *const *views, int count)
{
	double watts = 0;
	int known = 0;

	for (int i = 0; i < count; i++) {
		double power = figure_of(views[i], POWER);

		known += !isnan(power);
		watts += isnan(power) ? 0 : power;
	}
	if (known < 2)
		return text_copy(out, size, "");
	return known == count ? text_format(out, size, "%.0f W in all", watts)
			      : text_format(out, size, "%.0f W from %d of them", watts, known);
}

void cards_draw(struct canvas *canvas, const struct view *const *views, int count, struct list *list, bool focused)
{
	struct canvas body = *canvas, header = canvas_take_top(&body, CARDS_HEADER_HEIGHT);
	int name_width = name_width_for(views, count, canvas->width);
	char title[32], note[64];

	text_format(title, sizeof(title), "%d GPU%s", count, count == 1 ? "" : "s");
	canvas_rule(&header, 0, title, describe_power(note, sizeof(note), views, count));
	canvas_text(&header, 1, 1, STYLE_DIM, "GPU");
	draw_line(&header, 1, NULL, name_width);
	list_fit(list, count, body.height);
	for (int i = list->top; i < list_end(list); i++) {
		canvas_text_right(&body, NAME_X - 1, i - list->top, STYLE_TITLE, "%d", i);
		draw_line(&body, i - list->top, views[i], name_width);
	}
	if (focused)
		list_mark(list, &body);
	list_on_click(list, &body, CLICK_ROW);
}

static void draw_graph(struct canvas *canvas, const struct view *view, int index, int window_s)
{
	const enum metric_id series[GRAPH_SERIES_MAX] = { load_metric(view), METRIC_POWER_GPU, METRIC_VRAM_USED };
	char title[16];
	struct graph graph = { text_format(title, sizeof(title), "GPU %d", index), .relative = true };

	for (size_t i = 0; i < ARRAY_SIZE(series); i++) {
		int column = view->columns->column_of[series[i]];

		if (column >= 0 && (i == 0 || !isnan(view_limit(view, column))))
			graph.column[graph.count++] = column;
	}
	if (graph.count)
		graph_draw(canvas, view, &graph, window_s);
}

bool cards_draw_graphs(struct canvas *canvas, const struct view *const *views, int count,
		       const struct preferences *preferences)
{
	int across = CLAMP(canvas->width / GRAPH_WIDTH_MIN, 1, count), down = (count + across - 1) / across;
	int window_s = graphs_window_s(views[0], preferences, canvas->width);

	if (canvas->height < down * GRAPH_HEIGHT_MIN)
		return false;
	across = (count + down - 1) / down;
	for (int i = 0; i < count; i++) {
		int column = i % across, row = i / across;
		int left = (canvas->width + 1) * column / across, right = (canvas->width + 1) * (column + 1) / across;
		int top = canvas->height * row / down, bottom = canvas->height * (row + 1) / down;
		struct canvas part = canvas_part(canvas, (struct rect){ left, top, right - left - 1, bottom - top });

		draw_graph(&part, views[i], i, window_s);
	}
	return true;
}
