/* The main screen. */
#include "ui/layout/overview.h"

#include "ui/app/common_keys.h"

struct state {
	struct overview overview;
	int detail_pid; /* 0 unless one process is shown. */
};

static const struct key_binding keys[] = {
	{ PRESS_TAB, NEXT_PANEL, "Panel", "Move to the next or the previous panel" },
	{ PRESS_BACK_TAB, PREVIOUS_PANEL, NULL, NULL },
	{ 'z', ZOOM, "Zoom", "Give this panel the whole screen, or go back" },
	{ 'g', GRAPH, NULL, "Graph the selected metric" },
	{ 'W', GRAPH_WINDOW, "Window", "Lengthen the graphs' time window, from 1 min to 12 h" },
	{ 'x', SWITCH_PANEL, NULL, "Switch this panel off" },
	{ 'X', SHOW_ALL_PANELS, NULL, "Switch every panel on" },
	{ 's', SORT, NULL, "Sort the processes by the next column" },
	{ 'S', REVERSE, NULL, "Reverse their order" },
	{ '/', FILTER, NULL, "Filter the processes" },
	{ 0 },
};

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	struct state *state = context;

	if (state->detail_pid) {
		draw_process_detail(tui, canvas, (struct selected_process){ tui_view(tui), state->detail_pid });
		return;
	}
	overview_draw(canvas, tui_view(tui), &tui->preferences, &tui->processes, &state->overview);
	tui->selected = state->overview.metric;
	if (state->overview.focused && state->overview.focus == PANEL_PROCESSES && tui->processes.pid)
		tui->selected_process = (struct selected_process){ tui_view(tui), tui->processes.pid };
}

static bool go_back(struct tui *tui, struct state *state)
{
	if (state->detail_pid)
		state->detail_pid = 0;
	else if (state->overview.zoomed)
		state->overview.zoomed = false;
	else if (!act_on_processes(tui, ACTION_BACK))
		state->overview.focused = false;
	return true;
}

static bool act_on_focus(struct tui *tui, struct state *state, int action)
{
	struct overview *overview = &state->overview;
	bool on_processes = overview->focus == PANEL_PROCESSES;

	if (action == ZOOM) {
		overview->zoomed = !overview->zoomed;
	} else if (action == SWITCH_PANEL) {
		preferences_toggle(&tui->preferences, panel_keys[overview->focus]);
		overview->focused = overview->zoomed = false;
		tui_say(tui, "That panel is off; X switches every panel on.");
	} else if (action == ACTION_OPEN && on_processes) {
		state->detail_pid = tui->processes.pid;
	} else {
		return on_processes ? processes_act(&tui->processes, action)
				    : list_act(&overview->list[overview->focus], action);
	}
	return true;
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;
	struct overview *overview = &state->overview;

	if (action == ACTION_BACK || state->detail_pid)
		return go_back(tui, state);
	if (action == NEXT_PANEL || action == ACTION_RIGHT || action == PREVIOUS_PANEL || action == ACTION_LEFT) {
		overview_move_focus(overview, action == NEXT_PANEL || action == ACTION_RIGHT ? 1 : -1);
		overview->zoomed &= overview->focused;
	} else if (action == GRAPH) {
		graph_selected(tui);
	} else if (action == GRAPH_WINDOW) {
		next_graph_window(tui);
	} else if (action == SHOW_ALL_PANELS) {
		for (enum panel panel = 0; panel < PANEL_COUNT; panel++)
			if (preferences_hidden(&tui->preferences, panel_keys[panel]))
				preferences_toggle(&tui->preferences, panel_keys[panel]);
	} else if (act_on_processes(tui, action)) {
		return true;
	} else if (overview->focused) {
		return act_on_focus(tui, state, action);
	} else {
		overview_move_focus(overview, 1);
		overview->zoomed = action == ZOOM && overview->focused;
	}
	return true;
}

static bool focus(void *context, bool processes)
{
	struct overview *overview = &((struct state *)context)->overview;

	if (!processes || (overview->focused && overview->focus == PANEL_PROCESSES))
		return false;
	overview->focused = true;
	overview->focus = PANEL_PROCESSES;
	return true;
}

const struct screen overview_screen = {
	.title = "Overview",
	.rank = 10,
	.help = "Blocks: the share of the time that each part of the GPU was busy. Time split: what it was doing, in classes that sum to 100%. The first lines say what limits it. To have a metric explained, select it and press Enter, or read on below.",
	.keys = keys,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.focus = focus,
};
