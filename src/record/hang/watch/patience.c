#include "record/hang/watch/patience.h"

#include "base/memory.h"

#define FIRST_READ_MAX_NS (2 * SECOND)
#define READ_MAX_NS (8 * SECOND) /* KFD resets a queue 9 s after it fails to preempt it. */
#define REMEMBERED_NS (30 * SECOND)

unsigned patience_kind(const char *ring)
{
	return *ring ? ring_kind_of(ring) : WORK_UNFENCED;
}

static int64_t healthy_length(const struct patience *patience, unsigned kind, int64_t now_ns)
{
	const struct healthy_job *job = &patience->healthy[kind];

	return now_ns - job->ended_ns < REMEMBERED_NS ? job->length_ns : 0;
}

static int64_t given_timeout(const struct patience *patience, unsigned kind)
{
	return kind == WORK_UNFENCED ? job_timeouts_shortest(&patience->timeouts) : patience->timeouts.ns[kind];
}

int64_t patience_timeout(const struct patience *patience, unsigned kind, int64_t now_ns)
{
	if (kind == WORK_UNFENCED)
		return patience->only_rocm ? NEVER : given_timeout(patience, kind);
	/* A fenced job that ended proves the timeout to be longer. Unfenced work may have been many jobs. */
	return MAX(given_timeout(patience, kind), healthy_length(patience, kind, now_ns));
}

int64_t patience_read_after(const struct patience *patience, unsigned kind, int64_t now_ns)
{
	int64_t earliest_ns = MIN(given_timeout(patience, kind) / 2, FIRST_READ_MAX_NS);
	int64_t latest_ns = MIN(patience_timeout(patience, kind, now_ns) / 4 * 3, READ_MAX_NS);

	return CLAMP(2 * healthy_length(patience, kind, now_ns), earliest_ns, latest_ns);
}

void patience_learn(struct patience *patience, unsigned kind, int64_t length_ns, int64_t now_ns)
{
	patience->healthy[kind] = (struct healthy_job){ length_ns, now_ns };
}
