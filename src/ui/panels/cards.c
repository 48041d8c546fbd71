/* Every GPU: gauges and a graph for each, or a line for each when they are many. */
#include "base/memory.h"
#include "base/text.h"
#include "ui/panels/panels.h"

#define BLOCK_HEIGHT_MIN 3
#define BLOCK_HEIGHT_MAX 12
#define GAUGES_WIDTH 46
#define GRAPH_WIDTH_MIN 16
#define NAME_WIDTH 26
#define FIGURE_WIDTH 10
#define LINE_FIGURES 4

static const char *state_of(const struct view *view)
{
	return view->history.count ? row_state_names[view->now->state] : "";
}

static void draw_block(struct canvas *canvas, const struct view *view, int index, bool selected)
{
	struct section section = section_summary(view, SUMMARY_CARD);
	struct canvas rule = canvas_take_top(canvas, 1);
	int left = canvas->width < GAUGES_WIDTH + GRAPH_WIDTH_MIN ? canvas->width : GAUGES_WIDTH;
	struct canvas gauges = canvas_part(canvas, (struct rect){ 0, 0, left, canvas->height });
	struct canvas graph = canvas_part(canvas, (struct rect){ left, 0, canvas->width - left - 1, canvas->height });
	char title[128], note[96];

	text_format(title, sizeof(title), "GPU %d  %s", index, view->card->name);
	canvas_rule(&rule, 0, title, text_format(note, sizeof(note), "%s  %s", view->card->gpu, state_of(view)));
	if (selected)
		canvas_text(&rule, 0, 0, STYLE_SELECTED, "> %s ", title);
	gauges_draw(&gauges, view, &section, NULL);
	graph_draw_bars(&graph, view, view->columns->column_of[METRIC_GPU_BUSY]);
	section_clear(&section);
}

static void draw_line(struct canvas *canvas, const struct view *view, int index)
{
	static const enum metric_id figures[LINE_FIGURES] = { METRIC_GPU_BUSY, METRIC_POWER_GPU, METRIC_VRAM_USED,
							      METRIC_CLOCK_GFX };
	int name_width = MIN(NAME_WIDTH, canvas->width / 3), x = 4 + name_width;
	char figure[NUMBER_TEXT_MAX], unit[NUMBER_TEXT_MAX];

	canvas_text(canvas, 1, 0, STYLE_TITLE, "%2d", index);
	canvas_field(canvas, 4, 0, name_width, STYLE_PLAIN, *view->card->name ? view->card->name : view->card->gpu);
	for (size_t i = 0; i < LINE_FIGURES; i++) {
		const struct metric *metric = &metrics[figures[i]];
		double value = row_get(view->now, figures[i]);

		x += FIGURE_WIDTH - (i < 2 ? 3 : 0);
		if (isnan(value))
			canvas_text_right(canvas, x, 0, STYLE_DIM, "%s",
					  i == 0 && view->now->state != STATE_ACTIVE ? state_of(view) : "n/a");
		else
			canvas_text_right(canvas, x, 0, STYLE_STRONG, "%s%s", gauge_figure(figure, metric, value),
					  gauge_unit(unit, metric));
	}

	struct canvas graph = canvas_part(canvas, (struct rect){ x + 1, 0, canvas->width - x - 2, 1 });

	graph_draw_bars(&graph, view, view->columns->column_of[METRIC_GPU_BUSY]);
}

void cards_draw(struct canvas *canvas, struct view *const *views, int count, struct list *list)
{
	int height = MIN(canvas->height / MAX(count, 1), BLOCK_HEIGHT_MAX);
	struct canvas rest = *canvas;

	if (height < BLOCK_HEIGHT_MIN) {
		canvas_rule(&rest, 0, "GPUs", "busy, power, VRAM, core clock");
		canvas_take_top(&rest, 1);
		height = 1;
	}

	struct canvas body = rest;

	list_fit(list, count, rest.height / height);
	for (int i = list->top; i < list_end(list); i++) {
		struct canvas part = canvas_take_top(&rest, height);

		if (height == 1)
			draw_line(&part, views[i], i);
		else
			draw_block(&part, views[i], i, i == list->selected);
	}
	if (height == 1)
		list_mark(list, &body);
}
