/* The processes that use the card. */
#include "ui/app/common_keys.h"

struct state {
	int detail_pid; /* 0 for the table. */
};

static const struct key_binding keys[] = {
	{ PRESS_ENTER, ACTION_OPEN, "Detail", "Show every figure of the selected process" },
	{ 's', SORT, "Sort", "Sort by the next column" },
	{ 'S', REVERSE, "Reverse", "Reverse the order" },
	{ '/', FILTER, "Filter",
	  "Show only the processes whose name, command or PID has some text, or those of a user" },
	{ 0 },
};

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	const struct state *state = context;

	if (state->detail_pid)
		process_draw_detail(canvas, tui_view(tui), state->detail_pid);
	else
		processes_draw(canvas, tui_view(tui), &tui->preferences, &tui->processes, true);
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action != ACTION_OPEN && !state->detail_pid)
		return act_on_processes(tui, action) || processes_act(&tui->processes, action);
	state->detail_pid = state->detail_pid ? 0 : tui->processes.pid;
	return true;
}

const struct screen processes_screen = {
	.title = "Processes",
	.rank = 40,
	.help = "The share of the time that each process's jobs were on an engine, and the memory that it holds, from DRM fdinfo. GPU% is graphics and compute together. A job that waits behind a hung one counts as busy. The kernel does not time ROCm or user queues: such use is n/a, or, after a ~, the load of the GPU that no other process explains. A client that several processes share is counted once. Only root can read other users' processes; the title counts those that cannot be read.",
	.keys = keys,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
};
