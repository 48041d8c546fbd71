/* log --on-hang DIR: saves the evidence of each hang before the kernel's reset destroys it. */
#include "base/json.h"
#include "record/addons.h"
#include "record/hang/recorder.h"

struct on_hang {
	struct hang_recorder *recorder;
};

static struct hang_recorder *recorder_of(const void *state)
{
	return ((const struct on_hang *)state)->recorder;
}

static bool wanted(const struct addon_settings *settings)
{
	return settings->hang_dir;
}

static int prepare(void *state, struct recording_plan *plan, struct error *err)
{
	struct on_hang *on_hang = state;

	return hang_recorder_new(plan->settings->hang_dir, &plan->machine->gpus, plan->config, &on_hang->recorder, err);
}

static int start(void *state, struct monitor *monitor, struct error *err)
{
	(void)monitor;
	if (hang_recorder_warning(recorder_of(state)))
		message_say("%s", hang_recorder_warning(recorder_of(state)));
	return hang_recorder_start(recorder_of(state), false, err);
}

static void see_row(void *state, struct row *row)
{
	hang_recorder_see_row(recorder_of(state), row);
}

static void finish(void *state, struct json_object *meta)
{
	struct json_object *kept = hang_recorder_finish(recorder_of(state));

	if (meta)
		json_set(meta, "hangs", kept);
	else
		json_object_put(kept);
}

const struct addon on_hang_addon = {
	.state_size = sizeof(struct on_hang),
	.wanted = wanted,
	.prepare = prepare,
	.start = start,
	.see_row = see_row,
	.finish = finish,
};
