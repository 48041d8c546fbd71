/* The processes that use any card. */
#include "ui/app/common_keys.h"

struct state {
	struct selected_process detail; /* Zeroed for the table. */
};

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Detail", "Show every figure of the selected process" },
	{ 's', SORT, "Sort", "Sort by the next column" },
	{ 'S', REVERSE, "Reverse", "Reverse the order" },
	{ '/', FILTER, "Filter",
	  "Show only the processes whose name, command, container or PID has some text, or those of a user" },
	{ 0 },
};

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	const struct state *state = context;

	if (state->detail.view)
		draw_process_detail(tui, canvas, state->detail);
	else
		draw_all_processes(tui, canvas, true);
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action != ACTION_OPEN && !state->detail.view)
		return act_on_processes(tui, action) || processes_act(&tui->processes, action);
	state->detail = state->detail.view ? (struct selected_process){ 0 } : tui->selected_process;
	return true;
}

const struct screen processes_screen = {
	.title = "Processes",
	.rank = 40,
	.help = "The share of the time that each process's jobs were on an engine, and the memory that it holds, from DRM fdinfo. GPU% is graphics and compute together; in CPU%, 100 is one core. With several cards, a process has a line for each that it uses. A job that waits behind a hung one counts as busy. The kernel does not time ROCm or user queues: such use is n/a, or, after a ~, the load of the GPU that no other process explains. A client that several processes share is counted once. Only root can read other users' processes; the title counts those that cannot be read.",
	.keys = keys,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
};
