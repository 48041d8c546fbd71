/* The whole machine: every GPU, above the processes of them all. */
#include "base/memory.h"
#include "ui/app/common_keys.h"
#include "ui/panels/panels.h"

#define PROCESSES_HEIGHT_MIN 5
/* Room for this many lines keeps the graphs still as processes come and go. */
#define PROCESSES_HEIGHT_USUAL 9

struct state {
	struct list cards;
	bool on_processes;
	struct selected_process detail; /* Zeroed unless one process is shown. */
};

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Open", "Open the overview of the selected GPU, or the selected process" },
	{ PRESS_TAB, NEXT_PANEL, "Panel", "Move between the GPUs and the processes" },
	{ PRESS_BACK_TAB, NEXT_PANEL, NULL, NULL },
	{ 's', SORT, "Sort", "Sort the processes by the next column" },
	{ 'S', REVERSE, NULL, "Reverse their order" },
	{ '/', FILTER, "Filter", "Filter the processes" },
	{ 'W', GRAPH_WINDOW, NULL, "Lengthen the graphs' time window, from 1 min to 12 h" },
	{ 0 },
};

static void enter(struct tui *tui, void *context)
{
	struct state *state = context;

	state->cards.selected = tui->card_index;
	tui->all_cards_visible = true;
}

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	struct state *state = context;
	const struct view *views[GPU_MAX];
	int count = tui->card_count;

	if (state->detail.view) {
		draw_process_detail(tui, canvas, state->detail);
		return;
	}
	tui_views(tui, views);

	int most = MAX(canvas->height - PROCESSES_HEIGHT_MIN, MIN(canvas->height, CARDS_HEADER_HEIGHT + 4));
	struct canvas rest = *canvas, cards = canvas_take_top(&rest, MIN(CARDS_HEADER_HEIGHT + count, most));
	struct canvas graphs = rest;

	cards_draw(&cards, views, count, &state->cards, !state->on_processes);
	canvas_take_bottom(&graphs, MAX(rest.height * 2 / 5, PROCESSES_HEIGHT_USUAL));
	if (cards_draw_graphs(&graphs, views, count, &tui->preferences))
		canvas_take_top(&rest, graphs.height);
	draw_all_processes(tui, &rest, state->on_processes);
}

static bool focus(void *context, bool processes)
{
	struct state *state = context;
	bool moved = state->on_processes != processes;

	state->on_processes = processes;
	return moved;
}

static bool act_on_cards(struct tui *tui, struct state *state, int action)
{
	if (action == ACTION_OPEN)
		tui_show(tui, tui->screen);
	else if (list_act(&state->cards, action))
		tui_select_card(tui, state->cards.selected);
	else
		return false;
	return true;
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (state->detail.view)
		state->detail.view = NULL;
	else if (act_on_processes(tui, action))
		return true;
	else if (action == GRAPH_WINDOW)
		next_graph_window(tui);
	else if (action == NEXT_PANEL || (action == ACTION_BACK && state->on_processes))
		state->on_processes = !state->on_processes;
	else if (!state->on_processes)
		return act_on_cards(tui, state, action);
	else if (action == ACTION_OPEN)
		state->detail = tui->selected_process;
	else
		return processes_act(&tui->processes, action);
	return true;
}

const struct screen gpus_screen = {
	.title = "GPUs",
	.rank = 50,
	.hot_key = 'a',
	.help = "Every card, with what limits it, and the processes of them all. TEMP is the hotspot, or the edge where there is no such sensor. Looking here wakes no card that is asleep. A recording that is started here holds them all.",
	.keys = keys,
	.state_size = sizeof(struct state),
	.enter = enter,
	.draw = draw,
	.act = act,
	.focus = focus,
};
