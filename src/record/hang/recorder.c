#include "record/hang/recorder.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "record/hang/capture.h"
#include "record/hang/watch/watch.h"

/* Without fences, fdinfo triggers register sampling, so scan more often. */
#define SCAN_PERIOD_NS SECOND
#define SCAN_PERIOD_WITHOUT_FENCES_NS (500 * MILLISECOND)

struct hang_recorder {
	const struct gpu_list *gpus;
	bool listens;
	char warning[1024];
	struct suspects *suspects;
	size_t card_count;
	struct hang_setup card[GPU_MAX];
	struct hang_watch *watch[GPU_MAX];
};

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

struct hang_recorder *hang_recorder_new_idle(const char *parent, const struct gpu_list *gpus)
{
	struct hang_recorder *recorder = memory_new(1, sizeof(*recorder));

	recorder->gpus = gpus;
	recorder->suspects = suspects_new(gpus->gpu->host);
	recorder->card_count = gpus->count;
	for (size_t i = 0; i < gpus->count; i++)
		recorder->card[i] = (struct hang_setup){ .parent = parent,
							 .gpu = &gpus->gpu[i],
							 .card = i,
							 .recent_rows = recent_rows_new(),
							 .suspects = recorder->suspects };
	return recorder;
}

int hang_recorder_new(const char *parent, const struct gpu_list *gpus, struct monitor_config *config,
		      struct hang_recorder **out, struct error *err)
{
	bool passive = config->power == POWER_PASSIVE;
	struct error why;

	if (!*parent || !strcmp(parent, "-"))
		return error_usage(err, "--on-hang '%s': give a directory, such as hangs", parent);

	int ret = capture_check_parent(parent, err);

	if (ret < 0)
		return ret;

	struct hang_recorder *recorder = *out = hang_recorder_new_idle(parent, gpus);

	if (!all_show_fences(gpus, &why))
		text_format(recorder->warning, sizeof(recorder->warning),
			    "--on-hang uses %s, and saves no rings or waves: %s",
			    passive ? "resets alone" : "fdinfo, the status registers and resets", why.text);
	for (size_t i = 0; i < gpus->count; i++)
		recorder->card[i].passive = passive;
	recorder->listens = true;
	config->listener =
		(struct process_listener){ suspects_see, recorder->suspects,
					   *recorder->warning ? SCAN_PERIOD_WITHOUT_FENCES_NS : SCAN_PERIOD_NS };
	return 0;
}

const char *hang_recorder_warning(const struct hang_recorder *recorder)
{
	return *recorder->warning ? recorder->warning : NULL;
}

int hang_recorder_start(struct hang_recorder *recorder, bool quiet, struct error *err)
{
	int ret = 0;

	for (size_t i = 0; i < recorder->gpus->count && ret == 0; i++) {
		recorder->card[i].gpu = &recorder->gpus->gpu[i];
		recorder->card[i].quiet = quiet;
		ret = hang_watch_start(&recorder->card[i], &recorder->watch[i], err);
	}
	return ret;
}

void hang_recorder_see_row(struct hang_recorder *recorder, struct row *row)
{
	for (size_t i = 0; i < recorder->gpus->count; i++) {
		if (strcmp(row->gpu, recorder->gpus->gpu[i].id))
			continue;
		recent_rows_see_row(recorder->card[i].recent_rows, row);
		if (!recorder->listens && row->processes)
			suspects_see(recorder->suspects, i, row->processes);
	}
}

const struct hang_setup *hang_recorder_card(const struct hang_recorder *recorder, size_t index)
{
	return &recorder->card[index];
}

struct json_object *hang_recorder_finish(struct hang_recorder *recorder)
{
	struct json_object *kept = json_object_new_array();

	for (size_t i = 0; i < recorder->card_count; i++) {
		if (recorder->watch[i])
			hang_watch_finish(recorder->watch[i], kept);
		recent_rows_free(recorder->card[i].recent_rows);
	}
	suspects_free(recorder->suspects);
	free(recorder);
	return kept;
}
