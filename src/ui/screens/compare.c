/* The rows since the baseline against it, or one log against another. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/run.h"
#include "base/text.h"
#include "base/user.h"
#include "ui/app/tui.h"
#include "ui/panels/comparison.h"

struct state {
	struct comparison_table table;
	struct comparison *comparison; /* Of the last draw. */

	/* A log that is being read, to be a card's baseline. */
	char path[512];
	int card_index;
	struct digest *loaded;
	struct error err;
};

enum { OPEN_LOG = ACTION_OWN, SHOW_ALL, SHOW_NOTES };

static const struct key_binding keys[] = {
	{ 'o', OPEN_LOG, "Log", "Open a log as the baseline" },
	{ 'A', SHOW_ALL, "All", "Also show the register bits and constants that did not change" },
	{ 'i', SHOW_NOTES, "Notes", "Show all the notes, or the table again" },
	{ 0 },
};

/* A source that ends when the user quits, however long its log is. */
struct cancellable {
	struct row_source source, *inner;
	const struct tui *tui;
};

static int next_unless_cancelled(struct row_source *source, const struct row **row, struct error *err)
{
	const struct cancellable *cancellable = (const struct cancellable *)source;

	if (tui_job_cancelled(cancellable->tui))
		return error_set(err, -ECANCELED, "%s: reading was cancelled", source->info->name);
	return source_next(cancellable->inner, row, err);
}

static void read_log(const struct tui *tui, void *context)
{
	static const struct row_source_ops ops = { .next = next_unless_cancelled };
	struct state *state = context;
	struct row_source *source;

	state->loaded = NULL;
	if (run_open((const char *const[]){ state->path }, 1, NULL, &source, &state->err) < 0)
		return;

	struct cancellable cancellable = { { &ops, source->columns, source->info }, source, tui };

	if (digest_read(&cancellable.source, &state->loaded, &state->err) < 0)
		state->loaded = NULL;
	source_free(source);
}

static void take_log(struct tui *tui, void *context)
{
	struct state *state = context;

	if (state->loaded)
		baseline_set(&tui->card[state->card_index], state->loaded);
	else
		tui_say(tui, "%s", state->err.text);
}

static void open_log(struct tui *tui, void *context, const char *text)
{
	static const struct tui_job job = { "Reading the log", read_log, take_log };
	struct state *state = context;
	const char *in_home = text_after(text, "~/"), *home = user_home();

	if (!*text || !strcmp(text, "-") || tui_job_running(tui))
		return;
	if (in_home && home)
		text_format(state->path, sizeof(state->path), "%s/%s", home, in_home);
	else
		text_copy(state->path, sizeof(state->path), text);
	state->card_index = tui->card_index;
	tui_start_job(tui, &job);
}

static void clear(void *context)
{
	struct state *state = context;

	if (state->comparison)
		comparison_free(state->comparison);
	state->comparison = NULL;
}

static void draw_hint(struct canvas *canvas, bool waiting)
{
	canvas_rule(canvas, 0, "Compare", NULL);
	canvas_paragraph(
		canvas, 1, 2, STYLE_PLAIN,
		waiting ? "The baseline is set. Make your change: the rows from now on are compared with it."
			: "There is no baseline yet.\n\nb freezes the last 30 s as one, or the time since a marker (m).\no opens a log as one.\n\nThe rows that follow are then compared with it, metric by metric. A few minutes of each tell far more than a few seconds.");
}

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	struct state *state = context;
	struct tui_card *card = &tui->card[tui->card_index];
	const char *names[2] = { tui->log_names[SIDE_A], tui->log_names[SIDE_B] };

	clear(state);
	if (card->baseline && card->since_baseline->totals->rows) {
		state->comparison = comparison_new(
			(const struct run_set[]){ { &card->baseline, 1 }, { &card->since_baseline, 1 } }, false);
		names[SIDE_A] = card->baseline->name;
		names[SIDE_B] = card->since_baseline->name;
	} else if (card->baseline || !tui->two_logs) {
		draw_hint(canvas, card->baseline != NULL);
		return;
	}
	comparison_draw(canvas, state->comparison ?: tui->two_logs, names, &state->table);
	tui->selected = state->table.metric;
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action == OPEN_LOG)
		tui_ask(tui, "Log to use as the baseline:", state->path, open_log);
	else if (action == SHOW_ALL)
		state->table.all = !state->table.all;
	else if (action == SHOW_NOTES)
		state->table.all_notes = !state->table.all_notes;
	else
		return list_act(&state->table.list, action);
	return true;
}

const struct screen compare_screen = {
	.title = "Compare",
	.rank = 60,
	.hot_key = 'c',
	.help = "B against A, as `wavetop compare` does it: the change in each mean, its 95% interval, and a verdict that allows for autocorrelation and for testing many metrics. Watching until a change appears makes a false one more likely, so decide how long to wait beforehand.",
	.keys = keys,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.clear = clear,
};
