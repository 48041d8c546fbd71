/* The event loop of the full-screen program: one poll for keys, signals, rows and finished jobs. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "ui/app/settings.h"
#include "ui/app/terminal_signals.h"
#include "ui/app/tui.h"
#include "ui/terminal.h"

/* Limits redraws caused by rows. A key redraws at once. */
#define FRAME_PERIOD_MIN_NS (40 * MILLISECOND)

void tui_init(struct tui *tui, struct timebase *time)
{
	*tui = (struct tui){
		.time = time, .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .dirty = true, .signal.pidfd = -1
	};
	tui->current = tui->called = tui->screen;
}

struct view *tui_add_card(struct tui *tui, const struct card *card, const struct columns *columns,
			  const struct gpu *gpu)
{
	tui->card = memory_resize(tui->card, (size_t)++tui->card_count, sizeof(*tui->card));
	tui->card[tui->card_count - 1] = (struct tui_card){ .view = view_new(card, columns), .gpu = gpu };
	for (int i = 0; i < tui->card_count; i++)
		tui->card[i].view->shares_columns = tui->card_count > 1;
	return tui->card[tui->card_count - 1].view;
}

void tui_clear(struct tui *tui)
{
	atomic_store(&tui->quitting, true);
	tui_finish_jobs(tui, true);
	for (struct open_screen *open = tui->screen; open < tui->screen + tui->screen_count; open++) {
		if (open->borrowed_state)
			continue;
		if (open->screen->clear)
			open->screen->clear(open->state);
		free(open->state);
	}
	for (int i = 0; i < tui->card_count; i++) {
		baseline_clear(&tui->card[i]);
		view_free(tui->card[i].view);
	}
	free(tui->card);
	signal_prompt_close(tui);
	event_log_clear(&tui->events);
	dict_clear(&tui->preferences.hidden);
	close(tui->wake_fd);
}

const struct gpu *tui_gpu(const struct tui *tui)
{
	return tui->card_count ? tui->card[tui->card_index].gpu : NULL;
}

enum register_access tui_access(const struct tui *tui)
{
	return tui->access;
}

void tui_add_row(struct tui *tui, int index, const struct row *row)
{
	view_add_row(tui->card[index].view, row);
	baseline_see_row(&tui->card[index], row);
	tui->tick_due |= index == tui->card_index;
	tui->dirty = true;
}

static void draw_frame(struct tui *tui)
{
	const struct screen *screen = tui->current->screen;

	tui->called = tui->current;
	if (tui->tick_due && screen->tick)
		screen->tick(tui, tui->current->state);
	tui_draw(tui, terminal_begin_frame());
	tui->dirty = tui->tick_due = false;
}

static void take_signals(struct tui *tui, struct signal_watch *watch)
{
	for (int number; (number = signal_watch_next(watch));) {
		if (number == SIGTSTP)
			terminal_signals_stop();
		else if (number == SIGCONT)
			terminal_resume();
		else if (number == SIGUSR1 && tui->source && tui->source->mark)
			tui->source->mark(tui, "");
		else if (number != SIGWINCH && number != SIGUSR1)
			atomic_store(&tui->quitting, true);
		tui->dirty = true;
	}
}

/* Layout is computed while drawing, so redraw between queued keys, but update the terminal only once. */
static bool take_keys(struct tui *tui)
{
	bool pressed = false;
	struct click under;

	for (int key; !tui_job_cancelled(tui) && (key = terminal_next_key(&under)); pressed = true) {
		if (pressed)
			draw_frame(tui);
		if (key == PRESS_CLICK || key == PRESS_WHEEL_UP || key == PRESS_WHEEL_DOWN)
			tui_point(tui, key, under);
		else
			tui_press(tui, key);
	}
	return pressed;
}

static void run_loop(struct tui *tui, struct signal_watch *watch)
{
	enum { KEYS, SIGNALS, WAKE, SOURCE };
	struct pollfd fds[] = {
		[KEYS] = { STDIN_FILENO, POLLIN, 0 },
		[SIGNALS] = { watch->fd, POLLIN, 0 },
		[WAKE] = { tui->wake_fd, POLLIN, 0 },
		[SOURCE] = { tui->source ? tui->source->fd : -1, POLLIN, 0 },
	};
	int64_t next_frame_ns = 0;

	while (!tui_job_cancelled(tui)) {
		int64_t deadline_ns = tui->source ? tui->source->advance(tui) : NEVER, now = timebase_now(tui->time);

		if (*tui->message && now >= tui->message_until_ns) {
			tui->message[0] = '\0';
			tui->dirty = true;
		}
		if (tui->dirty && now >= next_frame_ns) {
			draw_frame(tui);
			terminal_end_frame();
			next_frame_ns = now + FRAME_PERIOD_MIN_NS;
		}
		deadline_ns = MIN(deadline_ns, tui->dirty      ? next_frame_ns
					       : *tui->message ? tui->message_until_ns
							       : NEVER);
		if (tui->time->poll(tui->time, fds, ARRAY_SIZE(fds), deadline_ns) <= 0)
			continue;
		if (fds[KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
			return;
		if (fds[SIGNALS].revents)
			take_signals(tui, watch);
		if (fds[WAKE].revents && eventfd_read(tui->wake_fd, &(eventfd_t){ 0 }) == 0)
			tui_finish_jobs(tui, false);
		if (fds[KEYS].revents && take_keys(tui))
			next_frame_ns = 0;
	}
}

int tui_run(struct tui *tui, struct error *err)
{
	struct terminal_signals signals;
	struct error problem;
	int ret = terminal_signals_open(&signals, err);

	if (ret < 0)
		return ret;
	if (settings_load(&tui->preferences, &problem) < 0 && !*tui->message)
		tui_say(tui, "%s", problem.text);
	ret = terminal_open(err);
	if (ret == 0) {
		tui_show(tui, tui->current);
		run_loop(tui, &signals.watch);
		terminal_close();
	}
	atomic_store(&tui->quitting, true);
	tui_finish_jobs(tui, true);
	if (tui->source && tui->source->finish)
		tui->source->finish(tui);
	if (tui->preferences.changed && settings_save(&tui->preferences, &problem) < 0)
		message_say("%s", problem.text);
	terminal_signals_close(&signals);
	return ret;
}

int tui_run_screen(const struct screen *screen, void *state, const char *subject, bool simulated, struct error *err)
{
	struct tui tui;
	int ret = terminal_check(err);

	tui_init(&tui, timebase_real());
	tui.subject = subject;
	tui.simulated = simulated;
	tui.screen[tui.screen_count++] = (struct open_screen){ screen, state, .borrowed_state = true };
	if (ret == 0)
		ret = tui_run(&tui, err);
	tui_clear(&tui);
	return ret;
}
