/* A screen of the full-screen monitor is the file screens/NAME.c, which defines `const struct screen NAME_screen`.
 * Its state is `state_size` zeroed bytes. Everything but a job's work runs on the screen's thread, and must be quick.
 * The screen is drawn again after each key, row, answer and finished job. */
#pragma once
#include "base/message.h"
#include "core/device/machine.h"
#include "core/monitor/monitor.h"
#include "ui/canvas.h"
#include "ui/keys.h"
#include "ui/list.h"

struct tui;

struct screen {
	const char *title;
	int rank; /* Its place among the tabs. */
	int hot_key; /* Opens it from anywhere, as its digit does; 0 for none. */
	const char *help; /* A paragraph at the top of its help. */
	/* Looked up first, so avoid the keys of the whole program: q ? h Space r C m b B d w a c e + -, and digits. */
	const struct key_binding *keys;
	bool needs_gpu; /* Left out of `replay`. */
	bool needs_all_bits; /* Else only GRBM_STATUS and the copy and video engines are sampled for it. */
	size_t state_size;

	/* `canvas` is the clear space between the tabs and the key bar. Only this function is required. */
	void (*draw)(struct tui *tui, void *state, struct canvas *canvas);
	/* An action of `keys`, or an enum common_action. False if it means nothing now; ACTION_BACK then leaves. */
	bool (*act)(struct tui *tui, void *state, int action);
	/* For a screen with the process table among its lists: gives the keys to that table, or to another list. False
	 * if it had them already. */
	bool (*focus)(void *state, bool processes);
	/* When it comes into view, and again when the user switches to another card. */
	void (*enter)(struct tui *tui, void *state);
	/* Once an interval while it is in view and the monitor is not paused. */
	void (*tick)(struct tui *tui, void *state);
	/* Frees what the state holds, at the end, after all jobs. */
	void (*clear)(void *state);
};

/* The card in view, valid until the program ends, and its host in gpu->host. NULL without a machine. */
const struct gpu *tui_gpu(const struct tui *tui);
/* What --access asked for. */
enum register_access tui_access(const struct tui *tui);

/* A message above the key bar, until the next key or for a few seconds. */
void tui_say(struct tui *tui, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Asks for a line of text, starting from `initial` (may be NULL). Esc cancels, and then `answer` is not called. */
typedef void tui_answer(struct tui *tui, void *state, const char *text);
void tui_ask(struct tui *tui, const char *question, const char *initial, tui_answer *answer);
/* Asks a question that only `y` confirms; the screen's act() then gets `action`. A long question is wrapped. */
void tui_confirm(struct tui *tui, const char *question, int action);

/* Slow work, such as any GPU access. `work` runs on a background task while the screen goes on being drawn, so it must
 * leave alone what draw() reads, and call nothing here but tui_job_cancelled(). Then `done` runs on the screen's
 * thread, always: quitting waits for both. Both get the screen's state. */
struct tui_job {
	const char *label; /* "Reading waves", shown meanwhile; NULL for nothing. */
	void (*work)(const struct tui *tui, void *state);
	void (*done)(struct tui *tui, void *state);
};

/* Each screen has one job at a time: false if it has one already, or if the thread cannot be started. */
bool tui_start_job(struct tui *tui, const struct tui_job *job);
bool tui_job_running(const struct tui *tui);
/* True once the user has quit: long work should end early. */
bool tui_job_cancelled(const struct tui *tui);

/* Runs the program with this one screen and no GPU, as on a saved file. `state` stays the caller's, so clear() is not
 * called. `subject` goes in the top row. */
int tui_run_screen(const struct screen *screen, void *state, const char *subject, bool simulated, struct error *err);
