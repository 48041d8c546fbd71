#include "ui/app/common_keys.h"

#include "base/text.h"
#include "ui/model/graphs.h"

void graph_selected(struct tui *tui)
{
	const struct metric *metric = tui->selected;

	if (!metric)
		tui_say(tui, "Select a metric first, with Tab and the arrows.");
	else if (columns_find(tui_view(tui)->columns, metric->key) < 0)
		tui_say(tui, "%s: %s", metric->key, view_why_absent(tui_view(tui), metric));
	else if (preferences_graph(&tui->preferences, metric->key))
		tui_say(tui, "%s is now the overview's first graph; g again undoes that.", metric->key);
	else
		tui_say(tui, "%s is no longer a chosen graph.", metric->key);
}

void next_graph_window(struct tui *tui)
{
	char name[32];

	graphs_next_window(&tui->preferences);
	if (tui->preferences.window_s)
		tui_say(tui, "Graphs show the last %s.",
			graphs_window_name(name, sizeof(name), tui->preferences.window_s));
	else
		tui_say(tui, "Graphs show more time as the history grows.");
}

static void filter_processes(struct tui *tui, void *state, const char *text)
{
	(void)state;
	text_clean(tui->processes.filter, sizeof(tui->processes.filter), text);
}

void draw_all_processes(struct tui *tui, struct canvas *canvas, bool focused)
{
	const struct view *views[GPU_MAX];

	tui_views(tui, views);
	processes_draw_all(canvas, views, tui->card_count, &tui->preferences, &tui->processes, focused);
	if (focused && tui->processes.pid)
		tui->selected_process = (struct selected_process){ views[tui->processes.card], tui->processes.pid };
}

void draw_process_detail(struct tui *tui, struct canvas *canvas, struct selected_process process)
{
	process_draw_detail(canvas, process.view, process.pid);
	tui->selected_process = process;
}

bool act_on_processes(struct tui *tui, int action)
{
	if (action == SORT) {
		processes_sort_by_next(&tui->preferences, &tui->processes);
	} else if (action == REVERSE) {
		tui->preferences.reversed = !tui->preferences.reversed;
		tui->preferences.changed = true;
	} else if (action == FILTER) {
		tui_ask(tui, "Show processes whose name, command, container or PID has:", tui->processes.filter,
			filter_processes);
	} else if (action == ACTION_BACK && *tui->processes.filter) {
		tui->processes.filter[0] = '\0';
	} else {
		return false;
	}
	return true;
}

const struct key_binding board_keys[] = {
	{ PRESS_TAB, NEXT_PANEL, "Panel", "Move to the next or the previous panel" },
	{ PRESS_BACK_TAB, PREVIOUS_PANEL, NULL, NULL },
	{ 'z', ZOOM, "Zoom", "Show only this panel, or all again" },
	{ 'x', SWITCH_PANEL, "On/off", "Switch this panel off or on" },
	{ 'g', GRAPH, "Graph", "Graph the selected metric on the overview" },
	{ 'W', GRAPH_WINDOW, NULL, "Lengthen the graph's time window, from 1 min to 12 h" },
	{ '/', FILTER, "Filter", "Show only the metrics whose key or label has some text" },
	{ 0 },
};

static void filter_board(struct tui *tui, void *state, const char *text)
{
	struct board *board = state;

	(void)tui;
	text_clean(board->filter, sizeof(board->filter), text);
	board->zoomed[0] = '\0';
	board->selected = 0;
}

bool act_on_board(struct tui *tui, void *state, int action)
{
	struct board *board = state;

	if (action == GRAPH) {
		graph_selected(tui);
	} else if (action == GRAPH_WINDOW) {
		next_graph_window(tui);
	} else if (action == FILTER) {
		tui_ask(tui, "Show metrics whose key or label has:", board->filter, filter_board);
	} else if (action == ZOOM || (action == ACTION_BACK && *board->zoomed)) {
		text_copy(board->zoomed, sizeof(board->zoomed), *board->zoomed ? "" : board->section);
		board->pending = BOARD_SAME_SECTION;
	} else if (action == SWITCH_PANEL && *board->section) {
		preferences_toggle(&tui->preferences, board->section);
		board->zoomed[0] = board->filter[0] = '\0';
		board->pending = BOARD_SAME_SECTION;
	} else if (action == ACTION_BACK && *board->filter) {
		board->filter[0] = '\0';
		board->pending = BOARD_SAME_SECTION;
	} else if (action == NEXT_PANEL || action == PREVIOUS_PANEL) {
		board->pending = action == NEXT_PANEL ? BOARD_NEXT_SECTION : BOARD_PREVIOUS_SECTION;
	} else if (action < ACTION_OPEN) {
		board->pending = action;
	} else {
		return false;
	}
	return true;
}

void draw_board(struct tui *tui, struct board *board, enum board_kind kind, struct canvas *canvas)
{
	board_draw(canvas, tui_view(tui), kind, &tui->preferences, board);
	tui->selected = board->metric;
}
