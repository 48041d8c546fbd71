/* The Profile screen. It never halts. */
#include "base/file.h"
#include "base/text.h"
#include "core/profile/profiler.h"
#include "ui/app/inspection.h"
#include "ui/app/save.h"
#include "ui/app/screen.h"
#include "ui/profile/view.h"

#define DEFAULT_DURATION_NS (2 * SECOND)
#define DURATION_MAX_NS (600 * SECOND)

enum { ACTION_SAMPLE = ACTION_OWN, ACTION_TURN, ACTION_DURATION, ACTION_SAVE };

static const struct key_binding keys[] = {
	{ 's', ACTION_SAMPLE, "Sample", "Sample the waves again" },
	{ 'v', ACTION_TURN, "View", "Rank shaders, or instructions" },
	{ 't', ACTION_DURATION, "Time", "Sample for another length of time" },
	{ 'S', ACTION_SAVE, "Save", "Save folded stacks for a flame graph, or JSON if the name ends in .json" },
	{ 0 },
};

struct state {
	struct inspection inspection;
	struct profile_view view;
	struct profile profile;
	int64_t chosen_ns; /* For the next run that the user starts. */

	/* Owned by the job while it runs. */
	int64_t duration_ns; /* 0 for the default. */
	struct profile taken;
};

static int take(const struct tui *tui, void *context, const struct gpu *gpu, struct error *err)
{
	struct state *state = context;
	const struct profile_request request = { .duration_ns = state->duration_ns ?: DEFAULT_DURATION_NS,
						 .cancelled = inspection_cancelled,
						 .context = tui };

	return profile_take(gpu, &request, &state->taken, err);
}

static void adopt(struct tui *tui, void *context)
{
	struct state *state = context;

	(void)tui;
	profile_clear(&state->profile);
	state->profile = state->taken;
}

static void show(void *context, bool shown)
{
	struct state *state = context;

	profile_view_set(&state->view, shown ? &state->profile : NULL);
}

static void enter(struct tui *tui, void *state)
{
	static const struct inspector sampler = { "Sampling waves", "No waves have been sampled yet.", take, adopt,
						  show };

	inspection_enter(tui, state, &sampler);
}

static void sample(struct tui *tui, struct state *state)
{
	if (!inspection_may_start(tui, &state->inspection))
		return;
	state->duration_ns = state->chosen_ns;
	inspection_start(tui, &state->inspection);
}

static void set_duration(struct tui *tui, void *context, const char *text)
{
	struct state *state = context;
	int64_t ns;

	if (!number_parse_duration(text, &ns) || ns <= 0 || ns > DURATION_MAX_NS) {
		tui_say(tui, "Give a time such as 500ms or 10s, of at most 10m");
		return;
	}
	state->chosen_ns = ns;
	if (tui_job_running(tui))
		tui_say(tui, "When this sampling has ended, s samples for the new time");
	else
		sample(tui, state);
}

static void save(struct tui *tui, void *context, const char *path)
{
	const struct profile *profile = ((struct state *)context)->view.profile;
	struct new_file file;
	struct error err;

	if (!tui_may_save(tui, profile, path))
		return;

	int ret = file_create(&file, path, false, &err);

	if (!ret && text_ends_with(path, ".json"))
		json_print(file.stream, profile_to_json(profile));
	else if (!ret)
		profile_print_folded(file.stream, profile);
	if (!ret)
		ret = file_commit(&file, &err);
	tui_say_saved(tui, path, ret ? &err : NULL);
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action == ACTION_SAMPLE)
		sample(tui, state);
	else if (action == ACTION_DURATION)
		tui_ask(tui, "Sample for how long, such as 10s", NULL, set_duration);
	else if (!state->view.profile)
		return false;
	else if (action == ACTION_TURN)
		profile_view_turn(&state->view);
	else if (action == ACTION_SAVE)
		tui_ask(tui, "Save the profile as", "profile.folded", save);
	else
		return profile_view_act(&state->view, action);
	return true;
}

static void draw(struct tui *tui, void *context, struct canvas *canvas)
{
	struct state *state = context;

	if (state->view.profile)
		profile_view_draw(&state->view, canvas);
	else
		inspection_draw_absent(tui, &state->inspection, canvas);
}

static void clear(void *context)
{
	struct state *state = context;

	profile_view_set(&state->view, NULL);
	profile_clear(&state->profile);
}

const struct screen profile_screen = {
	.title = "Profile",
	.rank = 90,
	.help = "Where the waves spent their time during the last sampling, and what they waited for. +/- is the sampling error "
		"at 95%. Enter shows a shader's instructions in their order; Esc goes back. It needs root, and halts nothing.",
	.keys = keys,
	.needs_gpu = true,
	.state_size = sizeof(struct state),
	.draw = draw,
	.act = act,
	.enter = enter,
	.clear = clear,
};
