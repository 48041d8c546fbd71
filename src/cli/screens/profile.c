/* The Profile screen. It samples when it is first opened and when asked, never by itself, and never halts. */
#include "base/file.h"
#include "base/text.h"
#include "cli/screen.h"
#include "cli/tui/save.h"
#include "core/profile/profiler.h"
#include "ui/profile/view.h"

#define USUAL_DURATION_NS (2 * SECOND)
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
	struct profile_view view;
	struct profile profile;
	const struct gpu *gpu; /* Whose profile or failure is shown. */
	struct error failure;
	int64_t duration_ns; /* 0 for the usual. */

	/* The job's, until it is done. */
	struct run {
		const struct gpu *gpu;
		int64_t duration_ns;
		int status;
		struct profile profile;
		struct error err;
	} run;
};

static bool cancelled(const void *tui)
{
	return tui_job_cancelled(tui);
}

static void sample_work(const struct tui *tui, void *context)
{
	struct run *run = &((struct state *)context)->run;
	struct profile_request request = { .duration_ns = run->duration_ns, .cancelled = cancelled, .context = tui };

	run->status = profile_take(run->gpu, &request, &run->profile, &run->err);
}

static void enter(struct tui *tui, void *context);

static void sample_done(struct tui *tui, void *context)
{
	struct state *state = context;

	profile_clear(&state->profile);
	state->profile = state->run.profile;
	state->failure = state->run.err;
	state->gpu = state->run.gpu;
	profile_view_set(&state->view, state->run.status ? NULL : &state->profile);
	if (state->gpu != tui_gpu(tui) && !tui_job_cancelled(tui))
		enter(tui, state);
}

static void start_sampling(struct tui *tui, struct state *state)
{
	static const struct tui_job job = { "Sampling waves", sample_work, sample_done };

	if (tui_job_running(tui)) {
		tui_say(tui, "The last sampling has not ended yet");
		return;
	}
	state->run.gpu = tui_gpu(tui);
	state->run.duration_ns = state->duration_ns ?: USUAL_DURATION_NS;
	if (!tui_start_job(tui, &job))
		tui_say(tui, "Cannot start a thread to sample the waves: check the limit on processes");
}

static void enter(struct tui *tui, void *context)
{
	struct state *state = context;

	if (state->gpu != tui_gpu(tui)) {
		profile_view_set(&state->view, NULL);
		state->gpu = NULL;
	}
	if (!state->view.profile && !tui_job_running(tui))
		start_sampling(tui, state);
}

static void set_duration(struct tui *tui, void *context, const char *text)
{
	struct state *state = context;
	int64_t ns;

	if (!number_parse_duration(text, &ns) || ns <= 0 || ns > DURATION_MAX_NS) {
		tui_say(tui, "Give a time such as 500ms or 10s, of at most 10m");
		return;
	}
	state->duration_ns = ns;
	start_sampling(tui, state);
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
	ret = ret ?: file_commit(&file, &err);
	tui_say_saved(tui, path, ret ? &err : NULL);
}

static bool act(struct tui *tui, void *context, int action)
{
	struct state *state = context;

	if (action == ACTION_SAMPLE)
		start_sampling(tui, state);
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
	bool failed = state->gpu && !tui_job_running(tui);

	if (state->view.profile)
		profile_view_draw(&state->view, canvas);
	else
		canvas_paragraph(canvas, 1, 1, failed ? STYLE_WARNING : STYLE_DIM,
				 failed ? state->failure.text : "No waves have been sampled yet.");
}

static void clear(void *context)
{
	struct state *state = context;

	profile_view_set(&state->view, NULL);
	profile_clear(&state->profile);
}

const struct screen profile_screen = {
	.title = "Profile",
	.short_title = "Prof",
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
