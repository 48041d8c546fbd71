/* log --on-hang DIR: saves the evidence of each hang before the kernel's reset destroys it. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "record/addons.h"
#include "record/hang/capture.h"
#include "record/hang/watch.h"

/* Without fences, fdinfo triggers register sampling, so scan more often. */
#define SCAN_PERIOD_NS SECOND
#define SCAN_PERIOD_WITHOUT_FENCES_NS (500 * MILLISECOND)

struct hang_recorder {
	const char *parent;
	const struct gpu_list *gpus;
	bool passive;
	struct error no_fences; /* Why a card's fences cannot be read, if so. */
	struct suspects *suspects;
	struct recent_rows *recent_rows[GPU_MAX];
	struct hang_watch *watch[GPU_MAX];
};

static bool wanted(const struct addon_settings *settings)
{
	return settings->hang_dir;
}

static bool all_show_fences(const struct gpu_list *gpus, struct error *err)
{
	struct stalls *stalls = memory_new(1, sizeof(*stalls));
	int ret = 0;

	for (size_t i = 0; i < gpus->count && ret == 0; i++) {
		*stalls->dir = '\0';
		ret = stalls_read(stalls, &gpus->gpu[i], err);
	}
	free(stalls);
	return ret == 0;
}

static int prepare(void *state, struct recording_plan *plan, struct error *err)
{
	struct hang_recorder *recorder = state;

	recorder->parent = plan->settings->hang_dir;
	if (!*recorder->parent || !strcmp(recorder->parent, "-"))
		return error_usage(err, "--on-hang '%s': give a directory, such as hangs", recorder->parent);
	recorder->gpus = &plan->machine->gpus;
	recorder->passive = plan->config->power == POWER_PASSIVE;

	int ret = capture_check_parent(recorder->parent, err);

	if (ret < 0)
		return ret;
	recorder->suspects = suspects_new(plan->machine->host);
	plan->config->listener = (struct process_listener){ suspects_see, recorder->suspects,
							    all_show_fences(recorder->gpus, &recorder->no_fences)
								    ? SCAN_PERIOD_NS
								    : SCAN_PERIOD_WITHOUT_FENCES_NS };
	return 0;
}

static int start(void *state, struct monitor *monitor, struct error *err)
{
	struct hang_recorder *recorder = state;
	int ret = 0;

	(void)monitor;
	if (recorder->no_fences.code)
		message_say("--on-hang uses %s, and saves no rings or waves: %s",
			    recorder->passive ? "resets alone" : "fdinfo, the status registers and resets",
			    recorder->no_fences.text);
	for (size_t i = 0; i < recorder->gpus->count && ret == 0; i++) {
		recorder->recent_rows[i] = recent_rows_new();

		const struct hang_watch_setup setup = { .parent = recorder->parent,
							.gpu = &recorder->gpus->gpu[i],
							.card = i,
							.recent_rows = recorder->recent_rows[i],
							.suspects = recorder->suspects,
							.passive = recorder->passive };

		ret = hang_watch_start(&setup, &recorder->watch[i], err);
	}
	return ret;
}

static void see_row(void *state, struct row *row)
{
	struct hang_recorder *recorder = state;

	for (size_t i = 0; i < recorder->gpus->count; i++)
		if (!strcmp(row->gpu, recorder->gpus->gpu[i].id))
			recent_rows_see_row(recorder->recent_rows[i], row);
}

static void finish(void *state, struct json_object *meta)
{
	struct hang_recorder *recorder = state;
	struct json_object *kept = json_object_new_array();

	for (size_t i = 0; i < recorder->gpus->count && recorder->watch[i]; i++) {
		hang_watch_finish(recorder->watch[i], kept);
		recent_rows_free(recorder->recent_rows[i]);
	}
	suspects_free(recorder->suspects);
	if (meta)
		json_set(meta, "hangs", kept);
	else
		json_object_put(kept);
}

const struct addon on_hang_addon = {
	.state_size = sizeof(struct hang_recorder),
	.wanted = wanted,
	.prepare = prepare,
	.start = start,
	.see_row = see_row,
	.finish = finish,
};
