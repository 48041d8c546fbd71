#include "core/hang/suspects.h"

#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define WORK_PCT 5.0
#define SUSPECT_PCT 40.0
/* A process is often killed, and so gone, by the time its reset is noticed. */
#define SUSPECT_EXPIRY_NS (5 * SECOND)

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
	struct host *host;
	pthread_mutex_t lock;
	struct card_use card[GPU_MAX];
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

void suspects_see(void *context, size_t card, const struct process_list *list)
{
	struct suspects *suspects = context;
	int64_t now_ns = host_now(suspects->host);

	SCOPED_LOCK(&suspects->lock);
	suspects->card[card].busy = false;
	for (size_t i = 0; i < list->count; i++)
		see_process(&suspects->card[card], &list->process[i], now_ns);
}

struct suspects *suspects_new(struct host *host)
{
	struct suspects *suspects = memory_new(1, sizeof(*suspects));

	suspects->host = host;
	pthread_mutex_init(&suspects->lock, NULL);
	return suspects;
}

void suspects_free(struct suspects *suspects)
{
	pthread_mutex_destroy(&suspects->lock);
	free(suspects);
}

bool suspects_keep_busy(struct suspects *suspects, size_t card)
{
	SCOPED_LOCK(&suspects->lock);
	return suspects->card[card].busy;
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

	SCOPED_LOCK(&suspects->lock);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		const struct suspect *suspect = &suspects->card[card].suspect[kind];

		if ((!ring || kind == kind_of(ring)) && suspect->pct > best.pct &&
		    now_ns - suspect->seen_ns <= SUSPECT_EXPIRY_NS)
			best = *suspect;
	}
	return best.who;
}
