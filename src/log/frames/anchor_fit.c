/* A line can be seen late, but never early, so each anchor is an upper bound on the offset from frame time to the
 * clock. The offset changes only by drift, so the lowest nearby bound is the best estimate, however busy the reader
 * was. */
#include "log/frames/anchor_fit.h"

#include <errno.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

/* The first covers both rounding to four digits and NTP slewing. */
#define DRIFT_ROUNDED 5e-4
#define DRIFT_EXACT 1e-5
/* From a frame's timestamp to the wake-up of an idle reader. */
#define LEAST_DELAY_NS MILLISECOND
#define FEW_ANCHORS 8
#define FEW_ANCHORS_ERROR_NS (20 * MILLISECOND)
#define MISFIT_SLACK_NS (10 * MILLISECOND)
#define MISFITS_IN_A_ROW 5

struct bound {
	int64_t at_ns; /* In the frames' own time. */
	int64_t seen_ns, offset_ns; /* This anchor's bound, and the estimate here. */
	int64_t next_frame_ns; /* The length of the first frame that had not been seen; 0 if there is none. */
};

static size_t collect_bounds(const struct frames *frames, const struct anchor_track *track, struct bound *bound)
{
	size_t count = 0;

	for (const struct anchor *anchor = track->anchor; anchor < track->anchor + track->count; anchor++) {
		if (anchor->lines <= frames->lines_before || anchor->lines - frames->lines_before > frames->count)
			continue;

		size_t seen = anchor->lines - frames->lines_before;
		int64_t at_ns = frames->frame[seen - 1].end_ns;

		bound[count++] = (struct bound){ at_ns, anchor->mono_ns - at_ns, anchor->mono_ns - at_ns,
						 seen < frames->count ? frames->frame[seen].end_ns - at_ns : 0 };
	}
	return count;
}

static int64_t bound_at(const struct bound *bound, int64_t at_ns, double drift)
{
	return bound->offset_ns + llround(drift * (double)llabs(at_ns - bound->at_ns));
}

static void tighten(struct bound *bound, size_t count, double drift)
{
	for (size_t i = 1; i < count; i++)
		bound[i].offset_ns = MIN(bound[i].offset_ns, bound_at(&bound[i - 1], bound[i].at_ns, drift));
	for (size_t i = count - 1; i-- > 0;)
		bound[i].offset_ns = MIN(bound[i].offset_ns, bound_at(&bound[i + 1], bound[i].at_ns, drift));
}

/* An anchor later than the next frame should have seen that frame too. Once, the reader may have been preempted before
 * it read the clock; several times in a row, the frame times are wrong. */
static bool follows_the_clock(const struct bound *bound, size_t count)
{
	size_t misfits = 0;

	for (size_t i = 0; i < count && misfits < MISFITS_IN_A_ROW; i++) {
		int64_t late_ns = bound[i].seen_ns - bound[i].offset_ns;

		misfits =
			bound[i].next_frame_ns && late_ns > bound[i].next_frame_ns + MISFIT_SLACK_NS ? misfits + 1 : 0;
	}
	return misfits < MISFITS_IN_A_ROW;
}

static int by_lateness(const void *left, const void *right)
{
	const struct bound *a = left, *b = right;
	int64_t a_ns = a->seen_ns - a->offset_ns, b_ns = b->seen_ns - b->offset_ns;

	return (a_ns > b_ns) - (a_ns < b_ns);
}

/* The latency of the earliest anchors is unknown: estimate it by how far the next earliest lag them. */
static int64_t estimate_error_ns(struct bound *bound, size_t count)
{
	qsort(bound, count, sizeof(*bound), by_lateness);

	const struct bound *typical = &bound[count < FEW_ANCHORS ? count - 1 : count / 4];

	return typical->seen_ns - typical->offset_ns + (count < FEW_ANCHORS ? FEW_ANCHORS_ERROR_NS : LEAST_DELAY_NS);
}

static void apply(struct frames *frames, const struct bound *bound, size_t count)
{
	size_t next = 0;

	for (size_t i = 0; i < frames->count; i++) {
		int64_t *end_ns = &frames->frame[i].end_ns;

		while (next < count && bound[next].at_ns < *end_ns)
			next++;

		const struct bound *before = &bound[next ? next - 1 : 0], *after = &bound[MIN(next, count - 1)];
		double share = before == after
				       ? 0
				       : (double)(*end_ns - before->at_ns) / (double)(after->at_ns - before->at_ns);

		*end_ns += before->offset_ns + llround(share * (double)(after->offset_ns - before->offset_ns));
		if (i)
			*end_ns = MAX(*end_ns, frames->frame[i - 1].end_ns + 1);
	}
}

int anchor_fit(struct frames *frames, const struct anchor_track *track)
{
	if (track->began_latest_ns) {
		frames_shift(frames, track->began_latest_ns);
		frames->error_ns += track->began_latest_ns - track->began_earliest_ns + LEAST_DELAY_NS;
		return 0;
	}

	struct bound *bound = memory_new(track->count, sizeof(*bound));
	size_t count = collect_bounds(frames, track, bound);
	int ret = -ENODATA;

	if (count) {
		tighten(bound, count, frames->may_drift ? DRIFT_ROUNDED : DRIFT_EXACT);
		ret = follows_the_clock(bound, count) ? 0 : -EBADMSG;
	}
	if (ret == 0) {
		apply(frames, bound, count);
		frames->error_ns = estimate_error_ns(bound, count);
	}
	free(bound);
	return ret;
}
