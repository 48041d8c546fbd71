#include "analysis/frames/pacing.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

static double percentile(const double *sorted, size_t count, unsigned per_mille)
{
	return sorted[((uint64_t)count * per_mille + 999) / 1000 - 1];
}

static double low_fps(const double *sorted, size_t count, size_t one_in)
{
	size_t slowest = count / one_in;
	double ms = 0;

	for (size_t i = count - slowest; i < count; i++)
		ms += sorted[i];
	return slowest ? 1000 * (double)slowest / ms : NAN;
}

static int longest_first(const void *left, const void *right, void *context)
{
	const struct frame *frame = context;
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	int order = (frame[a].length_ns < frame[b].length_ns) - (frame[a].length_ns > frame[b].length_ns);

	return order ?: (a > b) - (a < b);
}

static void list_worst(const struct frames *frames, double least_ms, size_t *worst, size_t count)
{
	size_t found = 0;

	/* Those that tie for the last place come only if there is room. */
	for (int ties = 0; ties <= 1; ties++) {
		for (size_t i = 0; i < frames->count && found < count; i++) {
			double ms = frame_time_ms(&frames->frame[i]);

			if (ties ? ms == least_ms : ms > least_ms)
				worst[found++] = i;
		}
	}
	qsort_r(worst, found, sizeof(*worst), longest_first, frames->frame);
}

struct pacing pacing_of(const struct frames *frames, size_t *worst, size_t worst_count)
{
	size_t count = frames->count;
	double *sorted = memory_new(count, sizeof(*sorted));
	struct pacing pacing = { 0 };

	for (size_t i = 0; i < count; i++) {
		sorted[i] = frame_time_ms(&frames->frame[i]);
		pacing.frames += frames->frame[i].count;
		pacing.seconds += seconds_of(frames->frame[i].length_ns);
	}
	qsort(sorted, count, sizeof(*sorted), number_order_double);
	pacing.mean_fps = pacing.frames / pacing.seconds;
	pacing.mean_ms = 1000 / pacing.mean_fps;
	pacing.p25_ms = percentile(sorted, count, 250);
	pacing.p75_ms = percentile(sorted, count, 750);
	if (frames->periods) {
		pacing.p50_ms = pacing.p90_ms = pacing.p99_ms = pacing.p999_ms = pacing.max_ms = NAN;
		pacing.low_1_fps = pacing.low_01_fps = NAN;
	} else {
		pacing.p50_ms = percentile(sorted, count, 500);
		pacing.p90_ms = percentile(sorted, count, 900);
		pacing.p99_ms = percentile(sorted, count, 990);
		pacing.p999_ms = percentile(sorted, count, 999);
		pacing.max_ms = sorted[count - 1];
		pacing.low_1_fps = low_fps(sorted, count, 100);
		pacing.low_01_fps = low_fps(sorted, count, 1000);
	}
	if (worst_count)
		list_worst(frames, sorted[count - worst_count], worst, worst_count);
	free(sorted);
	return pacing;
}
