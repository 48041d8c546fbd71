#include "analysis/work.h"

#include <string.h>

#include "base/memory.h"

#define WORKING_PCT 5.0
#define DRAWING_PCT 0.5
/* Of the GPU time of the busiest process. So a browser that spins behind a game is not blamed for it. */
#define MAIN_USER_SHARE 0.25

static const char *const video_keys[] = { "video.busy_pct", "srbm_status.uvd_busy_pct", "srbm_status2.vce_busy_pct",
					  "srbm_status2.vce0_busy_pct" };
static const char *const drawing_keys[] = { "grbm_status.pa_busy_pct", "grbm_status.sc_busy_pct",
					    "grbm_status.db_busy_pct", "grbm_status.cb_busy_pct" };

bool work_reads(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(video_keys); i++)
		if (!strcmp(key, video_keys[i]))
			return true;
	for (size_t i = 0; i < ARRAY_SIZE(drawing_keys); i++)
		if (!strcmp(key, drawing_keys[i]))
			return true;
	return false;
}

static double highest_of(const struct row *row, const char *const *keys, size_t count)
{
	double highest = NAN;

	for (size_t i = 0; i < count; i++)
		highest = fmax(highest, row_get_key(row, keys[i]));
	return highest;
}

/* The highest of the firmware's figure, the busy bits (up to gfx8) and the processes' video usage. */
static double video_pct(const struct row *row)
{
	double pct = 0;

	for (size_t i = 0; row->processes && i < row->processes->count; i++)
		pct += fmax(process_video_pct(&row->processes->process[i]), 0);
	return fmin(fmax(pct, highest_of(row, video_keys, ARRAY_SIZE(video_keys))), 100);
}

static double timed_pct(const struct process *process)
{
	return fmax(process->engine_pct[ENGINE_GFX], 0) + fmax(process->engine_pct[ENGINE_COMPUTE], 0);
}

/* A process that the kernel does not time may have all the load that the others do not explain. */
static double most_pct(const struct process *process, double untimed_pct)
{
	return timed_pct(process) + (process_is_unaccounted(process) ? fmax(untimed_pct, 0) : 0);
}

/* Returns the process with the most GPU time; NULL if none is known to have much of the load. */
static const struct process *see_main_users(const struct process_list *list, double busy_pct, struct work *work)
{
	const struct process *leader = NULL;
	double untimed_pct = busy_pct, leader_pct = 0;

	for (size_t i = 0; i < list->count; i++)
		untimed_pct -= timed_pct(&list->process[i]);
	for (size_t i = 0; i < list->count; i++) {
		if (most_pct(&list->process[i], untimed_pct) > leader_pct) {
			leader = &list->process[i];
			leader_pct = most_pct(leader, untimed_pct);
		}
	}
	if (!leader)
		return NULL;
	/* The work is that of a process which cannot be read, so the threads that can be say nothing of it. */
	work->thread_pct = NAN;
	if (leader_pct < MAIN_USER_SHARE * untimed_pct)
		return NULL;
	for (const struct process *process = list->process; process < list->process + list->count; process++) {
		if (most_pct(process, untimed_pct) >= MAIN_USER_SHARE * leader_pct &&
		    process->top_thread_pct > fmax(work->thread_pct, -1)) {
			work->thread_pct = process->top_thread_pct;
			work->process = process;
		}
	}
	return leader;
}

static bool is_compute(const struct row *row, const struct card *card, const struct process *leader)
{
	double drawing_pct = highest_of(row, drawing_keys, ARRAY_SIZE(drawing_keys));

	/* Whatever makes frames draws. */
	if (row_get(row, METRIC_FRAME_RATE) > 0)
		return false;
	/* Only compute cards have several XCCs. */
	if (!card_samples(card, &metrics[METRIC_GPU_BUSY]))
		return true;
	if (row_get(row, METRIC_GPU_BUSY) >= WORKING_PCT && drawing_pct < DRAWING_PCT)
		return true;
	if (!leader)
		return false;
	return leader->rocm ? !(leader->engine_pct[ENGINE_GFX] >= WORKING_PCT)
			    : leader->engine_pct[ENGINE_COMPUTE] >= WORKING_PCT &&
				      !(leader->engine_pct[ENGINE_GFX] >= DRAWING_PCT);
}

struct work work_of(const struct row *row, const struct card *card, double busy_pct)
{
	struct work work = { .video_pct = video_pct(row), .thread_pct = row_get(row, METRIC_CPU_TOP_THREAD) };
	const struct process *leader = row->processes ? see_main_users(row->processes, busy_pct, &work) : NULL;

	work.compute = is_compute(row, card, leader);
	work.uses_video = (leader ? process_video_pct(leader) : work.video_pct) >= WORKING_PCT;
	return work;
}
