#include "analysis/ending.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/overwrite.h"
#include "log/read/reader.h"

/* A rotated part is not the end of its run, and a log that is being written has no end yet. */
static bool should_be_finished(const char *path)
{
	char *run = memory_strdup(path);
	bool is_last_part = !path_cut_to_run(run);

	free(run);
	return is_last_part && overwrite_check_output(path, NULL) != -EBUSY;
}

/* What is known only at the end is in the metadata of the last part. */
struct run_ending ending_read(const struct run_info *info)
{
	struct log_meta *last = NULL;

	if (info->path_count > 1)
		log_meta_read(info->paths[info->path_count - 1], &last, NULL);

	struct json_object *extra = last ? last->extra : info->meta ? info->meta->extra : NULL;
	struct run_ending ending = {
		.exit_status = (int)json_whole_at(extra, "exit_status", UINT8_MAX),
		.timed_out = json_flag_at(extra, "timed_out"),
		.breaks_off = json_get(extra, "finished") && !json_flag_at(extra, "finished") &&
			      should_be_finished(info->paths[info->path_count - 1]),
		.hangs_watched = json_get(extra, "hangs") != NULL,
	};

	log_meta_free(last);
	return ending;
}

const char *ending_signal(const struct run_ending *ending)
{
	return ending->exit_status > EXIT_SIGNAL_BASE ? sigabbrev_np(ending->exit_status - EXIT_SIGNAL_BASE) : NULL;
}
