/* Internals of the full-screen program, shared with the built-in screens. */
#pragma once
#include <stdatomic.h>

#include "ui/app/screen.h"
#include "ui/layout/bars.h"
#include "ui/model/event_log.h"
#include "ui/panels/processes.h"

#define SCREENS_MAX 11 /* As many as tab_key() has keys for. */
#define EVENTS_KEY 'e'

/* Where the rows come from: the monitor, or a log. It is the first member of its owner. */
struct tui_source {
	const struct key_binding *keys;
	int fd; /* Readable when there is work; -1 for none. */
	/* Passes on the rows that are due, with tui_add_row(). Returns when to be called again at the latest. */
	int64_t (*advance)(struct tui *tui);
	void (*act)(struct tui *tui, int action);
	void (*describe)(const struct tui *tui, struct top_row *row);
	/* The rest may be NULL. */
	void (*draw_strip)(const struct tui *tui, struct canvas *canvas);
	void (*mark)(struct tui *tui, const char *words);
	/* Called after the terminal is restored, while a second Ctrl-C still cannot interrupt it. */
	void (*finish)(struct tui *tui);
	/* Pauses at the row that ends at `mono_ns`. */
	void (*go_to)(struct tui *tui, int64_t mono_ns);
};

struct tui_card {
	struct view *view;
	const struct gpu *gpu; /* NULL in a replay. */
	struct digest *baseline, *since_baseline; /* Both or neither. */
};

struct open_screen {
	const struct screen *screen;
	void *state;
	bool borrowed_state;

	struct tui *tui;
	struct tui_job job;
	struct task *task; /* NULL without a job. */
	bool job_began;
	atomic_bool job_ended;
};

struct prompt {
	struct open_screen *asker; /* NULL if there is no question. */
	char question[1024], text[512];
	tui_answer *answer; /* NULL for a confirmation. */
	int action;
	void (*on_key)(struct tui *tui, int key); /* If not NULL, it gets every key, and closes the prompt. */
};

struct signal_request {
	struct process process;
	int pidfd; /* Negative while there is no request. */
	size_t choice;
};

struct tui {
	struct timebase *time;
	struct tui_source *source; /* NULL for one screen on a file. */
	struct tui_card *card;
	int card_count, card_index;
	bool all_cards_visible;
	enum register_access access;
	const char *subject; /* In place of the card's name. */
	bool simulated;
	struct comparison *two_logs; /* Borrowed; from `replay --vs`. */
	char log_names[2][96];

	struct open_screen screen[SCREENS_MAX];
	int screen_count;
	struct open_screen *current;
	struct open_screen *called; /* The one whose function is running. */

	struct preferences preferences;
	struct process_table processes;
	struct event_log events; /* Filled by the source. */
	const struct metric *selected; /* Set by a screen as it draws; the help begins with it. */

	struct selected_process {
		const struct view *view; /* NULL unless the last frame had a process selected. */
		int pid;
	} selected_process;
	struct signal_request signal;

	bool help_open;
	struct list help;
	struct prompt prompt;
	char message[1024];
	int64_t message_until_ns;

	int wake_fd;
	bool dirty, tick_due;
	atomic_bool quitting;
};

/* loop.c */

void tui_init(struct tui *tui, struct timebase *time);
/* Borrows all three. `gpu` may be NULL. */
struct view *tui_add_card(struct tui *tui, const struct card *card, const struct columns *columns,
			  const struct gpu *gpu);
/* Takes the terminal until the user quits. */
int tui_run(struct tui *tui, struct error *err);
void tui_clear(struct tui *tui);

void tui_add_row(struct tui *tui, int index, const struct row *row);

static inline struct view *tui_view(const struct tui *tui)
{
	return tui->card_count ? tui->card[tui->card_index].view : NULL;
}

static inline void tui_views(const struct tui *tui, const struct view *out[GPU_MAX])
{
	for (int i = 0; i < tui->card_count; i++)
		out[i] = tui->card[i].view;
}

/* screen_list.c */

/* Every screen that makes sense for the cards. `first` may be NULL. */
void tui_add_screens(struct tui *tui, const struct screen *first);

/* input.c */

extern const struct key_binding program_keys[], card_keys[], monitor_keys[], replay_keys[];
void tui_press(struct tui *tui, int key);
/* A click or a turn of the wheel, over a cell that has `under`. */
void tui_point(struct tui *tui, int key, struct click under);
void tui_show(struct tui *tui, struct open_screen *screen);
void tui_select_card(struct tui *tui, int index);

/* signal_prompt.c */

void signal_prompt_open(struct tui *tui);
void signal_prompt_close(struct tui *tui);

/* draw.c */

void tui_draw(struct tui *tui, struct canvas *canvas);

/* jobs.c */

/* Ends the loop's wait. Safe on any thread. */
void tui_wake(const struct tui *tui);
/* Calls done() for the jobs that have ended; with `wait`, for all of them. */
void tui_finish_jobs(struct tui *tui, bool wait);

/* baseline.c */

void baseline_freeze(struct tui *tui);
/* Takes the digest over. */
void baseline_set(struct tui_card *card, struct digest *digest);
void baseline_clear(struct tui_card *card);
/* Forgets the rows since the baseline, as before a seek. */
void baseline_restart(struct tui_card *card);
void baseline_see_row(struct tui_card *card, const struct row *row);
