#include "ui/panels/board.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "ui/keys.h"
#include "ui/panels/panels.h"

#define COLUMN_WIDTH 39
#define ZOOMED_COLUMN_WIDTH 70
#define EXPLANATION_HEIGHT 4
#define EXPLANATION_FROM_HEIGHT 14
#define GRAPH_HEIGHT_MIN 4

/* A gauge, or the rule of a section that is switched off. Each is a stop for the cursor. */
struct item {
	const struct section *section;
	const struct gauge *gauge;
	int height;
	int column, y;
	bool under_rule;
};

struct flow {
	struct item *item;
	size_t count, capacity;
	int visible_columns, column_width, height, columns;
};

static void gather(struct flow *flow, const struct section_list *sections, const struct preferences *preferences,
		   const struct board *board)
{
	for (const struct section *section = sections->section; section < sections->section + sections->count;
	     section++) {
		if (*board->zoomed && strcmp(board->zoomed, section->key))
			continue;
		if (!*board->zoomed && !*board->filter && preferences_hidden(preferences, section->key)) {
			*ARRAY_APPEND(flow->item, flow->count, flow->capacity) =
				(struct item){ .section = section, .height = 1 };
			continue;
		}
		for (const struct gauge *gauge = section->gauge; gauge < section->gauge + section->count; gauge++)
			*ARRAY_APPEND(flow->item, flow->count, flow->capacity) = (struct item){
				.section = section, .gauge = gauge, .height = gauge_height(gauge, flow->column_width)
			};
	}
}

static void fill_columns(struct flow *flow, int height)
{
	int column = 0, y = 0;

	for (struct item *item = flow->item; item < flow->item + flow->count; item++) {
		bool opens = item->gauge && item->gauge == item->section->gauge;

		/* A rule with only one of several lines under it moves on to the next column. */
		if (y > 0 && y + opens + item->height + (opens && item->section->count > 1) > height) {
			column++;
			y = 0;
		}
		item->under_rule = item->gauge && (opens || y == 0);
		item->column = column;
		item->y = y + item->under_rule;
		y = item->y + item->height;
	}
	flow->height = height;
	flow->columns = column + 1;
}

/* Uses the least height that shows everything, leaving the rest for the graph. */
static void balance(struct flow *flow, int height_max)
{
	int height = MIN((int)flow->count / flow->visible_columns + 2, height_max);

	for (fill_columns(flow, height); flow->columns > flow->visible_columns && height < height_max;)
		fill_columns(flow, ++height);
}

static int nearest_in_column(const struct flow *flow, int column, int y)
{
	int found = 0;

	for (int i = 0; i < (int)flow->count; i++)
		if (flow->item[i].column < column + (flow->item[i].y <= MAX(y, 1)))
			found = i;
	return found;
}

static int start_of_section(const struct flow *flow, int index)
{
	while (index > 0 && flow->item[index - 1].section == flow->item[index].section)
		index--;
	return index;
}

static int moved(const struct flow *flow, const struct board *board)
{
	int count = (int)flow->count, at = CLAMP(board->selected, 0, count - 1);
	const struct item *item = &flow->item[at];

	switch (board->pending) {
	case ACTION_UP:
		return MAX(at - 1, 0);
	case ACTION_DOWN:
		return MIN(at + 1, count - 1);
	case ACTION_LEFT:
	case ACTION_RIGHT:
		return nearest_in_column(flow, item->column + (board->pending == ACTION_LEFT ? -1 : 1), item->y);
	case ACTION_PAGE_UP:
		return nearest_in_column(flow, item->column - flow->visible_columns, item->y);
	case ACTION_PAGE_DOWN:
		return nearest_in_column(flow, item->column + flow->visible_columns, item->y);
	case ACTION_FIRST:
		return 0;
	case ACTION_LAST:
		return count - 1;
	case BOARD_NEXT_SECTION:
		while (at < count && flow->item[at].section == item->section)
			at++;
		return at % count;
	case BOARD_PREVIOUS_SECTION:
		return start_of_section(flow, (start_of_section(flow, at) + count - 1) % count);
	case BOARD_SAME_SECTION:
		for (int i = 0; i < count; i++)
			if (!strcmp(flow->item[i].section->key, board->section))
				return i;
		return at;
	default:
		return at;
	}
}

static void draw_item(struct canvas *column, const struct view *view, const struct item *item,
		      struct gauge_layout *layout)
{
	if (!item->gauge) {
		canvas_rule(column, item->y, item->section->title, "off");
		return;
	}
	if (item->under_rule) {
		char title[64];

		text_format(title, sizeof(title), "%s%s", item->section->title,
			    item->gauge == item->section->gauge ? "" : ", cont.");
		canvas_rule(column, item->y - 1, title, NULL);
		*layout = gauge_layout(view, item->section, column->width);
	}
	gauge_draw(column, item->y, view, item->gauge, layout);
}

static void draw_columns(struct canvas *canvas, const struct view *view, const struct flow *flow,
			 const struct board *board)
{
	struct gauge_layout layout = { 0 };

	for (int i = 0; i < (int)flow->count; i++) {
		const struct item *item = &flow->item[i];
		int place = item->column - board->first_column;
		struct canvas column = canvas_part(
			canvas, (struct rect){ place * (flow->column_width + 1), 0, flow->column_width, flow->height });

		if (place < 0 || place >= flow->visible_columns)
			continue;
		draw_item(&column, view, item, &layout);
		if (i == board->selected)
			list_mark(&(struct list){ .selected = item->y, .count = 1 }, &column);
	}
	for (int place = 1; place < MIN(flow->visible_columns, flow->columns - board->first_column + 1); place++) {
		int x = place * (flow->column_width + 1) - 1;

		canvas_put(canvas, x, 0, STYLE_DIM, U'─');
		canvas_divider(canvas, x, 0, flow->height);
	}
	if (flow->columns > flow->visible_columns)
		canvas_text_right(canvas, flow->column_width - 1, flow->height < canvas->height ? flow->height : 0,
				  STYLE_STRONG, " page %d/%d ", board->first_column / flow->visible_columns + 1,
				  (flow->columns - 1) / flow->visible_columns + 1);
}

static void draw_detail(struct canvas *canvas, const struct view *view, const struct item *item, int window_s)
{
	const struct gauge *gauge = item->gauge;

	if (!gauge || !gauge->metric || canvas->height < 2) {
		canvas_rule(canvas, 0, NULL, gauge ? NULL : "x switches this panel on");
		return;
	}

	struct canvas graph = *canvas;

	canvas_take_top(&graph, MAX(explanation_draw(canvas, 0, view, gauge->metric), EXPLANATION_HEIGHT));
	if (graph.height >= GRAPH_HEIGHT_MIN)
		graph_draw(&graph, view, &(struct graph){ .column = { gauge->column }, .count = 1 }, window_s);
}

static void draw_empty(struct canvas *canvas, const struct view *view, const struct board *board)
{
	canvas_rule(canvas, 0, NULL, NULL);
	if (*board->filter)
		canvas_text(canvas, 1, 1, STYLE_DIM, "Nothing here matches \"%s\"; Esc clears it.", board->filter);
	else
		canvas_text(canvas, 1, 1, STYLE_DIM, "n/a (%s)", view_why_absent(view, &metrics[METRIC_GPU_BUSY]));
}

void board_draw(struct canvas *canvas, const struct view *view, enum board_kind kind,
		const struct preferences *preferences, struct board *board)
{
	struct section_list sections = sections_of_board(view, kind, board->filter);
	int visible = MAX((canvas->width + 1) / ((*board->zoomed ? ZOOMED_COLUMN_WIDTH : COLUMN_WIDTH) + 1), 1);
	struct flow flow = { .visible_columns = visible, .column_width = (canvas->width + 1) / visible - 1 };
	int under = canvas->height < EXPLANATION_FROM_HEIGHT ? 0 : MAX(EXPLANATION_HEIGHT, canvas->height / 4);

	gather(&flow, &sections, preferences, board);
	board->metric = NULL;
	if (flow.count) {
		balance(&flow, MAX(canvas->height - under, 2));
		board->selected = moved(&flow, board);

		const struct item *item = &flow.item[board->selected];
		struct canvas detail = *canvas;

		board->first_column = item->column / visible * visible;
		board->metric = item->gauge ? item->gauge->metric : NULL;
		text_copy(board->section, sizeof(board->section), item->section->key);
		canvas_take_top(&detail, flow.height);
		draw_detail(&detail, view, item, graphs_window_s(view, preferences, canvas->width));
		draw_columns(canvas, view, &flow, board);
	} else {
		draw_empty(canvas, view, board);
	}
	board->pending = ACTION_NONE;
	free(flow.item);
	sections_clear(&sections);
}
