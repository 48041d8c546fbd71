#include "ui/layout/overview.h"

#include "base/memory.h"
#include "base/text.h"
#include "ui/panels/frame_strip.h"
#include "ui/panels/panels.h"

#define STRIP_HEIGHT 2
#define FEW_SAMPLES 400
#define ADVICE_FROM_HEIGHT 6
#define NEXT_STEP_FROM_HEIGHT 16
#define NEXT_STEP_BESIDE_FROM_WIDTH 190

const char *const panel_keys[PANEL_COUNT] = { "overview.blocks", "overview.sensors", "overview.breakdown",
					      "overview.driver", "overview.graphs",  "overview.processes",
					      "overview.frame" };

struct drawing {
	const struct view *view;
	struct overview *overview;
	struct section section[PANEL_GRAPHS];
	struct graph graph[GRAPHS_MAX];
	int graph_count, window_s;
};

static bool has_focus(const struct overview *overview, enum panel panel)
{
	return overview->focused && overview->focus == panel;
}

static void mark_title(struct canvas *canvas)
{
	canvas_put(canvas, 0, 0, STYLE_SELECTED, '>');
	for (int x = 1; x < canvas->width && canvas->height && canvas_cell(canvas, x, 0)->style == STYLE_TITLE; x++)
		canvas_cell(canvas, x, 0)->style = STYLE_SELECTED;
}

/* Says nothing while there are plenty. */
static char *describe_samples(char *out, size_t size, const struct view *view)
{
	const struct row *row = view->now;

	*out = '\0';
	if (!card_samples(view->card, &metrics[METRIC_GPU_BUSY]))
		text_copy(out, size, "from the firmware");
	else if (row->samples > 0 && row->samples * 4 < row->samples_asked * 3)
		text_format(out, size, "%lld/%lld samples", (long long)row->samples, (long long)row->samples_asked);
	else if (row->samples > 0 && row->samples < FEW_SAMPLES)
		text_format(out, size, "%lld samples", (long long)row->samples);
	return out;
}

static void draw_section(struct canvas *canvas, struct drawing *drawing, enum panel panel)
{
	struct section *section = &drawing->section[panel];
	struct list *list = has_focus(drawing->overview, panel) ? &drawing->overview->list[panel] : NULL;
	struct canvas body = *canvas;
	char note[64];

	canvas_take_top(&body, 1);
	if (panel == PANEL_BREAKDOWN && canvas->height <= STRIP_HEIGHT) {
		breakdown_draw(canvas, drawing->view);
		if (list)
			mark_title(canvas);
		return;
	}
	canvas_rule(canvas, 0, section->title,
		    panel == PANEL_BLOCKS ? describe_samples(note, sizeof(note), drawing->view) : NULL);
	if (panel == PANEL_SENSORS)
		section_group(section, body.height);
	gauges_draw(&body, drawing->view, section, list);
	if (list && section->count)
		drawing->overview->metric = section->gauge[list->selected].metric;
}

static void draw_frame(struct canvas *canvas, struct drawing *drawing)
{
	frame_strip_draw(canvas, drawing->view);
	if (has_focus(drawing->overview, PANEL_FRAME)) {
		mark_title(canvas);
		drawing->overview->metric = &metrics[METRIC_CADENCE_RATE];
	}
}

static void draw_divider(struct canvas *canvas, struct rect area)
{
	if (area.x > 0 && area.height > 0) {
		struct canvas corner = canvas_part(canvas, (struct rect){ area.x - 1, area.y, 1, 1 });

		if (corner.cell->character == ' ')
			canvas_put(&corner, 0, 0, STYLE_DIM, U'─');
		canvas_divider(canvas, area.x - 1, area.y, area.y + area.height);
	}
}

static int draw_graphs(struct canvas *canvas, struct drawing *drawing, struct rect area, struct rect *cells)
{
	struct overview *overview = drawing->overview;
	struct list *list = &overview->list[PANEL_GRAPHS];
	bool focused = has_focus(overview, PANEL_GRAPHS);
	int count = layout_graphs(area, overview->zoomed ? MIN(drawing->graph_count, 1) : drawing->graph_count, cells);

	if (!focused)
		list->selected = 0;
	list_fit(list, drawing->graph_count, count);
	for (int i = 0; i < count; i++) {
		struct canvas part = canvas_part(canvas, cells[i]);

		graph_draw(&part, drawing->view, &drawing->graph[list->top + i], drawing->window_s);
		if (focused && list->top + i == list->selected) {
			mark_title(&part);
			overview->metric = drawing->view->columns->metric[drawing->graph[list->selected].column[0]];
		}
	}
	return count;
}

static void place_panels(const struct canvas *canvas, const struct drawing *drawing,
			 const struct preferences *preferences, struct rect areas[PANEL_COUNT])
{
	const struct process_list *processes = drawing->view->now->processes;
	struct overview *overview = drawing->overview;
	struct layout_request request = { canvas->width, canvas->height,
					  .process_rows = processes ? (int)processes->count : 0 };

	for (enum panel panel = 0; panel < PANEL_COUNT; panel++)
		request.hidden[panel] = preferences_hidden(preferences, panel_keys[panel]);
	for (enum panel panel = 0; panel < PANEL_GRAPHS; panel++) {
		request.hidden[panel] |= !drawing->section[panel].count;
		request.gauge_rows = MAX(request.gauge_rows, (int)drawing->section[panel].count);
	}
	request.hidden[PANEL_PROCESSES] |= drawing->view->replayed && !processes;
	request.hidden[PANEL_FRAME] |= !frame_strip_is_wanted(drawing->view);
	layout_overview(&request, areas);
	for (enum panel panel = 0; panel < PANEL_COUNT; panel++) {
		overview->visible[panel] = overview->zoomed ? !request.hidden[panel] : areas[panel].height > 0;
		if (overview->zoomed)
			areas[panel] = panel == overview->focus ? (struct rect){ 0, 0, canvas->width, canvas->height }
								: (struct rect){ 0 };
	}
}

static void draw_advice(struct canvas *canvas, const struct view *view)
{
	/* A fixed height, or the panels would jump when the advice changes. */
	bool two_rows = canvas->height >= NEXT_STEP_FROM_HEIGHT && canvas->width < NEXT_STEP_BESIDE_FROM_WIDTH;
	struct canvas line = canvas_take_top(canvas, canvas->height < ADVICE_FROM_HEIGHT ? 0 : 1 + two_rows);
	struct advice advice = view_advice(view);

	advice_draw(&line, &advice);
}

void overview_draw(struct canvas *canvas, const struct view *view, const struct preferences *preferences,
		   struct process_table *processes, struct overview *overview)
{
	static const enum summary summaries[PANEL_GRAPHS] = { SUMMARY_BLOCKS, SUMMARY_SENSORS, SUMMARY_BREAKDOWN,
							      SUMMARY_DRIVER };
	struct drawing drawing = { .view = view, .overview = overview };
	struct canvas body = *canvas;
	struct rect areas[PANEL_COUNT], graphs[GRAPHS_MAX];

	overview->metric = NULL;
	for (enum panel panel = 0; panel < PANEL_GRAPHS; panel++)
		drawing.section[panel] = section_summary(view, summaries[panel]);
	drawing.graph_count = graphs_choose(view, preferences, drawing.graph);
	drawing.window_s = graphs_window_s(view, preferences, canvas->width);
	draw_advice(&body, view);
	place_panels(&body, &drawing, preferences, areas);
	for (enum panel panel = 0; panel < PANEL_COUNT; panel++) {
		struct canvas part = canvas_part(&body, areas[panel]);

		if (panel < PANEL_GRAPHS && part.height)
			draw_section(&part, &drawing, panel);
		else if (panel == PANEL_PROCESSES && part.height)
			processes_draw(&part, view, preferences, processes, has_focus(overview, panel));
		else if (panel == PANEL_FRAME && part.height)
			draw_frame(&part, &drawing);
	}

	int graph_count = draw_graphs(&body, &drawing, areas[PANEL_GRAPHS], graphs);

	for (enum panel panel = 0; panel < PANEL_GRAPHS; panel++) {
		draw_divider(&body, areas[panel]);
		section_clear(&drawing.section[panel]);
	}
	for (int i = 0; i < graph_count; i++)
		draw_divider(&body, graphs[i]);
}

void overview_move_focus(struct overview *overview, int step)
{
	int panel = overview->focused ? (int)overview->focus : step > 0 ? PANEL_COUNT - 1 : 0;

	overview->focused = false;
	for (int tried = 0; tried < PANEL_COUNT && !overview->focused; tried++) {
		panel = (panel + step + PANEL_COUNT) % PANEL_COUNT;
		overview->focused = overview->visible[panel];
	}
	overview->focus = (enum panel)panel;
}
