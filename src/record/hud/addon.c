/* --hud and --mangohud: the command's frames, collected in LOG.frames. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/frames/collection.h"
#include "output/frames/pacing_text.h"
#include "record/addons.h"
#include "record/hud/dump_watch.h"
#include "record/hud/environment.h"
#include "record/hud/own_dump.h"

/* Four rows for a frame at 60 fps. */
#define FRAME_INTERVAL_NS (4 * MILLISECOND)

struct hud_state {
	const char *queries; /* NULL without --hud. */
	bool mangohud;
	char dir[PATH_MAX], socket_name[LINK_NAME_MAX];
	bool old_mangohud, replace, unattended;
	char *wrapper, **command;
	struct dump_watch *watch;
};

static bool wanted(const struct addon_settings *settings)
{
	return settings->hud_queries || settings->mangohud;
}

static int check_usage(const struct hud_state *state, const struct recording_plan *plan, struct error *err)
{
	const char *option = state->mangohud ? "--mangohud" : "--hud";

	if (state->mangohud && state->queries)
		return error_usage(err, "choose --hud (OpenGL) or --mangohud (Vulkan too), not both");
	if (!plan->command)
		return error_usage(err, "%s needs a command to watch: wavetop log %s -- CMD", option, option);
	if (!plan->log_path)
		return error_usage(err, "%s keeps the frames beside the log, so that must be a file: use -o FILE",
				   option);
	return 0;
}

/* Absolute, because the command may chdir(). */
static int name_dir(struct hud_state *state, const char *log_path, struct error *err)
{
	char here[PATH_MAX] = "";

	if (*log_path != '/' && !getcwd(here, sizeof(here)))
		return error_set(err, -ENOENT, "cannot get the current directory: %s: give -o a full path",
				 strerror(errno));
	text_format(state->dir, sizeof(state->dir), "%s%s%s" COLLECTION_SUFFIX, here, *here ? "/" : "", log_path);
	if (strlen(state->dir) + 2 * NAME_MAX > sizeof(state->dir))
		return error_set(err, -ENAMETOOLONG, "%s: the path is too long: put the log elsewhere", log_path);
	return 0;
}

static void release(struct hud_state *state)
{
	free(state->wrapper);
	free(state->command);
}

/* The script loads MangoHud into OpenGL programs as well as Vulkan ones. */
static int prepare_mangohud(struct hud_state *state, struct recording_plan *plan, const char *inbox, struct error *err)
{
	int ret = environment_find_mangohud(&state->wrapper, &state->old_mangohud, err);
	struct mangohud_setup setup = { inbox, mangohud_link_name(state->socket_name), state->old_mangohud,
					!strcmp(basename(plan->command[0]), "mangohud") };
	size_t count = 0;

	if (ret == 0)
		ret = environment_for_mangohud(plan->environment, &setup, err);
	if (ret || setup.asked_for)
		return ret;
	while (plan->command[count])
		count++;
	state->command = memory_new(count + 2, sizeof(*state->command));
	state->command[0] = state->wrapper;
	memcpy(state->command + 1, plan->command, count * sizeof(*state->command));
	plan->command = state->command;
	return 0;
}

static int prepare(void *context, struct recording_plan *plan, struct error *err)
{
	struct hud_state *state = context;
	char inbox[PATH_MAX];

	state->queries = plan->settings->hud_queries;
	state->mangohud = plan->settings->mangohud;
	state->unattended = plan->unattended;
	if (check_usage(state, plan, err) || name_dir(state, plan->log_path, err) ||
	    dump_watch_check_dir(state->dir, plan->replace, err))
		return err->code;
	if (!plan->interval_given)
		plan->config->interval_ns = MAX(FRAME_INTERVAL_NS, SECOND / plan->config->rate_hz);
	text_format(inbox, sizeof(inbox), "%s/" DUMP_WATCH_INBOX, state->dir);
	if (state->mangohud) {
		int ret = prepare_mangohud(state, plan, inbox, err);

		if (ret)
			release(state);
		return ret;
	}
	state->replace = plan->replace;
	environment_for_hud(plan->environment, state->queries, inbox);
	return 0;
}

static int start(void *context, struct monitor *monitor, struct error *err)
{
	struct hud_state *state = context;
	/* The command runs on the real clock, whatever the machine is. */
	struct timebase *time = timebase_real();
	struct mangohud_link *link =
		state->mangohud ? mangohud_link_new(state->socket_name, !state->old_mangohud, time) : NULL;

	(void)monitor;
	return dump_watch_start(state->dir, link, time, &state->watch, err);
}

/* Report now, while the user can still rerun the command. */
static void report_outcome(const char *dir, bool with_hint)
{
	struct frames frames;
	struct error err;
	char text[PACING_TEXT_MAX];

	if (collection_read(dir, &frames, &err)) {
		message_say("%s", err.text);
	} else {
		struct pacing pacing = pacing_of(&frames, NULL, 0);

		message_say("%s", pacing_text(text, &pacing));
		if (with_hint)
			message_say("the frames are in %s: `wavetop correlate` explains the slow ones", basename(dir));
	}
	frames_clear(&frames);
}

static void finish(void *context, struct json_object *meta)
{
	struct hud_state *state = context;
	const char *own_dir = state->mangohud ? NULL : getenv("GALLIUM_HUD_DUMP_DIR");
	struct error err;

	if (state->watch && dump_watch_stop(state->watch, &err))
		message_say("%s", err.text);
	if (state->watch && !meta)
		dump_watch_remove_dir(state->dir);
	if (state->watch && meta) {
		json_set(meta, "frames", json_new_text(basename(state->dir)));
		report_outcome(state->dir, !state->unattended);
		if (own_dir && *own_dir && own_dump_fill(state->dir, own_dir, state->replace, &err))
			message_say("GALLIUM_HUD_DUMP_DIR was not filled: %s", err.text);
	}
	release(state);
}

const struct addon hud_addon = {
	.state_size = sizeof(struct hud_state),
	.wanted = wanted,
	.prepare = prepare,
	.start = start,
	.finish = finish,
};
