#include "core/hang/suspects.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/processes/scanner.h"

#define WORK_PCT 5.0
#define SUSPECT_PCT 40.0
/* A process is often killed, and so gone, by the time its reset is noticed. */
#define SUSPECT_LASTS_NS (5 * SECOND)

enum kind { KIND_GFX, KIND_COMPUTE, KIND_DMA, KIND_VIDEO, KIND_COUNT };

struct card_use {
	bool busy;
	struct suspect {
		struct culprit who;
		double pct;
		int64_t seen_ns;
	} suspect[KIND_COUNT];
};

struct suspects {
	const struct gpu_list *gpus;
	struct host *host;
	struct scanner *scanner;
	struct task *task;
	int64_t period_ns;
	bool scanned;

	pthread_mutex_t lock; /* For the rest. */
	struct card_use *card;
};

static void see_process(struct card_use *use, const struct process *process, int64_t now_ns)
{
	const double *pct = process->engine_pct;
	const double share[KIND_COUNT] = { pct[ENGINE_GFX], process->compute_units > 0 ? 100 : pct[ENGINE_COMPUTE],
					   pct[ENGINE_DMA], process_video_pct(process) };

	use->busy |= share[KIND_GFX] >= WORK_PCT || share[KIND_COMPUTE] >= WORK_PCT;
	for (size_t kind = 0; kind < KIND_COUNT; kind++) {
		struct suspect *suspect = &use->suspect[kind];

		if (share[kind] >= SUSPECT_PCT && (suspect->seen_ns != now_ns || share[kind] > suspect->pct)) {
			*suspect = (struct suspect){ { .pid = process->pid, .tid = NOT_GIVEN }, share[kind], now_ns };
			text_copy(suspect->who.name, sizeof(suspect->who.name), process->name);
		}
	}
}

static bool all_sleep(const struct gpu_list *gpus)
{
	for (size_t card = 0; card < gpus->count; card++)
		if (gpu_presence(&gpus->gpu[card]) != GPU_ASLEEP)
			return false;
	return true;
}

static int64_t step(void *context)
{
	struct suspects *suspects = context;

	if (suspects->scanned && all_sleep(suspects->gpus))
		scanner_pass(suspects->scanner);
	else
		scanner_scan(suspects->scanner);
	suspects->scanned = true;

	int64_t now_ns = host_now(suspects->host);

	for (size_t card = 0; card < suspects->gpus->count; card++) {
		struct process_list *list = scanner_list(suspects->scanner, card);

		pthread_mutex_lock(&suspects->lock);
		suspects->card[card].busy = false;
		for (size_t i = 0; i < list->count; i++)
			see_process(&suspects->card[card], &list->process[i], now_ns);
		pthread_mutex_unlock(&suspects->lock);
		process_list_free(list);
	}
	return now_ns + suspects->period_ns;
}

int suspects_new(const struct gpu_list *gpus, int64_t period_ns, struct occupancy_guard guard, struct suspects **out,
		 struct error *err)
{
	struct suspects *suspects = memory_new(1, sizeof(*suspects));

	*suspects = (struct suspects){ .gpus = gpus, .host = gpus->gpu[0].host, .period_ns = period_ns };
	suspects->scanner = scanner_new(suspects->host, gpus);
	scanner_read_occupancy(suspects->scanner, guard);
	suspects->card = memory_new(gpus->count, sizeof(*suspects->card));
	pthread_mutex_init(&suspects->lock, NULL);

	int ret = timebase_start_task(suspects->host->time, "hang-users", step, suspects, &suspects->task, err);

	if (ret < 0)
		suspects_free(suspects);
	*out = ret < 0 ? NULL : suspects;
	return ret;
}

void suspects_free(struct suspects *suspects)
{
	if (!suspects)
		return;
	timebase_stop_task(suspects->host->time, &suspects->task);
	scanner_free(suspects->scanner);
	pthread_mutex_destroy(&suspects->lock);
	free(suspects->card);
	free(suspects);
}

bool suspects_keep_busy(struct suspects *suspects, size_t card)
{
	pthread_mutex_lock(&suspects->lock);

	bool busy = suspects->card[card].busy;

	pthread_mutex_unlock(&suspects->lock);
	return busy;
}

static enum kind kind_of(const char *ring)
{
	if (text_after(ring, "gfx"))
		return KIND_GFX;
	if (text_after(ring, "comp"))
		return KIND_COMPUTE;
	return text_after(ring, "sdma") || text_after(ring, "page") ? KIND_DMA : KIND_VIDEO;
}

struct culprit suspects_likeliest(struct suspects *suspects, size_t card, const char *ring)
{
	struct suspect best = { .who = CULPRIT_UNKNOWN };
	int64_t now_ns = host_now(suspects->host);

	pthread_mutex_lock(&suspects->lock);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		const struct suspect *suspect = &suspects->card[card].suspect[kind];

		if ((!ring || kind == kind_of(ring)) && suspect->pct > best.pct &&
		    now_ns - suspect->seen_ns <= SUSPECT_LASTS_NS)
			best = *suspect;
	}
	pthread_mutex_unlock(&suspects->lock);
	return best.who;
}
