/* Asks before a signal goes to the selected process. */
#include <signal.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "core/processes/signal.h"
#include "ui/app/tui.h"

static const struct {
	int number;
	const char *name;
} signals[] = { { SIGTERM, "SIGTERM" }, { SIGKILL, "SIGKILL" }, { SIGINT, "SIGINT" },
		{ SIGHUP, "SIGHUP" },	{ SIGSTOP, "SIGSTOP" }, { SIGCONT, "SIGCONT" } };

static void describe(struct tui *tui)
{
	const struct signal_request *request = &tui->signal;

	text_format(tui->prompt.question, sizeof(tui->prompt.question),
		    "Send %s to %s (PID %d)? Tab changes the signal. [y/N]", signals[request->choice].name,
		    request->process.name, request->process.pid);
}

void signal_prompt_close(struct tui *tui)
{
	if (tui->signal.pidfd >= 0)
		close(tui->signal.pidfd);
	tui->signal.pidfd = -1;
}

static void on_key(struct tui *tui, int key)
{
	struct signal_request *request = &tui->signal;
	struct error err;

	if (key == PRESS_TAB) {
		request->choice = (request->choice + 1) % ARRAY_SIZE(signals);
		describe(tui);
		return;
	}
	tui->prompt.asker = NULL;
	if (key == 'y' || key == 'Y') {
		if (process_signal_send(request->pidfd, &request->process, signals[request->choice].number, &err) < 0)
			tui_say(tui, "%s.", err.text);
		else
			tui_say(tui, "Sent %s to %s (PID %d).", signals[request->choice].name, request->process.name,
				request->process.pid);
	}
	signal_prompt_close(tui);
}

void signal_prompt_open(struct tui *tui)
{
	const struct gpu *gpu = tui->card[tui->card_index].gpu;
	const struct view *view = tui->selected_process.view;
	const struct process *process = view ? process_in_view(view, tui->selected_process.pid) : NULL;
	struct error err;

	if (!gpu) {
		tui_say(tui, "A replay sends no signal: its processes are those of the log.");
		return;
	}
	if (!process) {
		tui_say(tui,
			view ? "That process has exited, or closed its GPU." : "Select a process first: 4 lists them.");
		return;
	}
	tui->signal =
		(struct signal_request){ .process = *process, .pidfd = process_signal_open(gpu->host, process, &err) };
	if (tui->signal.pidfd < 0) {
		tui_say(tui, "%s.", err.text);
		return;
	}
	tui->prompt = (struct prompt){ .asker = tui->current, .on_key = on_key };
	describe(tui);
}
