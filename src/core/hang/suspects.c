#include "core/hang/suspects.h"

#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "core/hang/timeouts.h"

#define WORK_PCT 5.0
#define SUSPECT_PCT 40.0

struct card_use {
	struct card_work work;
	struct suspect {
		struct culprit who;
		double pct;
		int64_t seen_ns;
	} suspect[RING_KINDS];
	struct culprit queue_owner; /* The only process that bypasses the rings. */
};

struct suspects {
	struct host *host;
	pthread_mutex_t lock;
	struct card_use card[GPU_MAX];
};

static struct culprit culprit_of(const struct process *process)
{
	struct culprit who = { .pid = process->pid, .tid = NOT_GIVEN };

	text_copy(who.name, sizeof(who.name), process->name);
	return who;
}

static void see_process(struct card_use *use, const struct process *process, int64_t now_ns)
{
	const double *pct = process->engine_pct;
	const double share[RING_KINDS] = { pct[ENGINE_GFX], process->compute_units > 0 ? 100 : pct[ENGINE_COMPUTE],
					   pct[ENGINE_DMA], process_video_pct(process) };

	use->work.busy |= share[RING_KIND_GFX] >= WORK_PCT || share[RING_KIND_COMPUTE] >= WORK_PCT;
	use->work.user_queues |= process->user_queue;
	if (process_is_unaccounted(process)) {
		use->queue_owner = use->work.bypasses_rings ? CULPRIT_UNKNOWN : culprit_of(process);
		use->work.bypasses_rings = true;
	}
	for (size_t kind = 0; kind < RING_KINDS; kind++) {
		struct suspect *suspect = &use->suspect[kind];

		if (share[kind] >= SUSPECT_PCT && (suspect->seen_ns != now_ns || share[kind] > suspect->pct))
			*suspect = (struct suspect){ culprit_of(process), share[kind], now_ns };
	}
}

void suspects_see(void *context, size_t card, const struct process_list *list)
{
	struct suspects *suspects = context;
	int64_t now_ns = host_now(suspects->host);

	SCOPED_LOCK(&suspects->lock);
	suspects->card[card].work = (struct card_work){ 0 };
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

struct card_work suspects_work(struct suspects *suspects, size_t card)
{
	SCOPED_LOCK(&suspects->lock);
	return suspects->card[card].work;
}

struct culprit suspects_likeliest(struct suspects *suspects, size_t card, const char *ring, int64_t since_ns)
{
	const struct card_use *use = &suspects->card[card];
	struct suspect best = { .who = CULPRIT_UNKNOWN };

	SCOPED_LOCK(&suspects->lock);
	for (enum ring_kind kind = 0; kind < RING_KINDS; kind++) {
		const struct suspect *suspect = &use->suspect[kind];

		if ((!*ring || kind == ring_kind_of(ring)) && suspect->pct > best.pct && suspect->seen_ns >= since_ns)
			best = *suspect;
	}
	return best.who.pid == NOT_GIVEN && !*ring && use->work.bypasses_rings ? use->queue_owner : best.who;
}
