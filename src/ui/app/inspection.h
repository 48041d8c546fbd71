/* For a screen that shows the result of one slow job on the card in view. The job runs when the screen is entered with
 * nothing to show for that card, and when the user asks; never by itself, since it keeps the GPU awake. */
#pragma once
#include "ui/app/screen.h"

struct inspector {
	const char *label; /* As in struct tui_job. */
	const char *not_yet; /* In place of the first result. */
	/* The job's work. It keeps its result apart from the one that is shown. Returns 0 or a negative errno. */
	int (*take)(const struct tui *tui, void *state, const struct gpu *gpu, struct error *err);
	/* Called when the job ends, even if it failed: its result replaces the last. */
	void (*adopt)(struct tui *tui, void *state);
	/* Puts the adopted result in view, or takes it out. */
	void (*show)(void *state, bool shown);
};

/* The first member of the screen's state. */
struct inspection {
	const struct inspector *inspector;
	const struct gpu *gpu; /* The card of the result or failure shown; NULL for neither. */
	struct error failure; /* Its code is 0 with a result. */

	/* Owned by the job while it runs. */
	struct {
		const struct gpu *gpu;
		int status;
		struct error err;
	} job;
};

/* The screen's enter(). */
void inspection_enter(struct tui *tui, struct inspection *inspection, const struct inspector *inspector);
/* False, with a message, while the job runs. If it is true, what take() reads may be changed. */
bool inspection_may_start(struct tui *tui, const struct inspection *inspection);
void inspection_start(struct tui *tui, struct inspection *inspection);
/* Why there is no result in view. */
void inspection_draw_absent(const struct tui *tui, const struct inspection *inspection, struct canvas *canvas);
/* tui_job_cancelled() for the `cancelled` of a request, whose context is the tui. */
bool inspection_cancelled(const void *tui);
