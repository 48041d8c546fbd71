#include "analysis/compare/estimate/stutter.h"

#include <string.h>

#include "base/memory.h"

#define TAIL 0.01
#define P99_REACH 3
#define FRAMES_PER_BATCH_MIN 20

/* Means over all the frames: of being slower than a limit, of the time beyond it, and of that time's square. */
struct tail {
	double share, excess_ms, excess_squared;
};

/* A bin's frames are taken to be spread evenly from its start to here. */
static double bin_end_ms(const struct pacing *pacing, size_t bin)
{
	return CLAMP(pacing->max_ms, pacing_bin_start_ms(bin), pacing_bin_start_ms(bin + 1));
}

static struct tail tail_beyond(const struct pacing *pacing, double limit_ms)
{
	struct tail tail = { 0 };

	for (size_t bin = 0; bin < PACING_BINS; bin++) {
		if (!pacing->distribution[bin] || bin_end_ms(pacing, bin) <= limit_ms)
			continue;

		double start_ms = pacing_bin_start_ms(bin), end_ms = bin_end_ms(pacing, bin);
		double share = pacing->distribution[bin] / pacing->frames;
		double excess_ms = (fmax(start_ms, limit_ms) + end_ms) / 2 - limit_ms;

		if (start_ms < limit_ms)
			share *= (end_ms - limit_ms) / (end_ms - start_ms);
		tail.share += share;
		tail.excess_ms += share * excess_ms;
		tail.excess_squared += share * excess_ms * excess_ms;
	}
	return tail;
}

static double quantile_ms(const struct pacing *pacing, double share)
{
	double rank = share * pacing->frames;

	for (size_t bin = 0; bin < PACING_BINS; rank -= pacing->distribution[bin++]) {
		if (rank >= pacing->distribution[bin])
			continue;

		double start_ms = pacing_bin_start_ms(bin);

		return start_ms + (bin_end_ms(pacing, bin) - start_ms) * rank / pacing->distribution[bin];
	}
	return pacing->max_ms;
}

/* How far p99 moves if chance puts one standard error more or fewer frames in the tail (Woodruff's interval). It looks
 * far to both sides and takes the steeper, since p99 can lie at the edge of a gap between ordinary frames and hitches.
 */
static double p99_error_ms(const struct pacing *pacing, double share_error)
{
	double middle_ms = quantile_ms(pacing, 1 - TAIL), reach = P99_REACH * share_error;

	return fmax(quantile_ms(pacing, 1 - TAIL + reach) - middle_ms,
		    middle_ms - quantile_ms(pacing, fmax(1 - TAIL - reach, 0))) /
	       P99_REACH;
}

struct stutter *stutter_measure(struct pacing_meter *meter)
{
	struct pacing run = pacing_meter_finish(meter);

	if (isnan(run.p99_ms))
		return NULL;

	struct stutter *stutter = memory_new(1, sizeof(*stutter));
	size_t count = (size_t)CLAMP(run.frames / FRAMES_PER_BATCH_MIN, 2, BATCHES_MAX);
	struct batches empty = { .count = count, .rows = fmax(run.seconds, (double)count) };
	double share_error = sqrt(TAIL * (1 - TAIL) / run.frames), error_ms = p99_error_ms(&run, share_error);

	stutter->pacing = run;
	stutter->frame_ms = empty;
	stutter->low1 = (struct stutter_figure){ empty, tail_beyond(&run, run.p99_ms).excess_squared /
								(TAIL * TAIL * run.frames) };
	stutter->p99 = (struct stutter_figure){ empty, error_ms * error_ms };
	stutter->hitches = (struct stutter_figure){ empty, run.hitches * pow(60 / run.seconds, 2) };
	for (size_t i = 0; i < count; i++) {
		struct pacing stretch = pacing_meter_stretch(meter, i, count);
		struct tail tail = tail_beyond(&stretch, run.p99_ms);
		/* A stretch inside one long freeze has no frame of its own. */
		bool has_frames = stretch.frames > 0;
		double weight = stretch.frames * (double)count / run.frames;

		stutter->frame_ms.value[i] = has_frames ? stretch.p50_ms : run.p50_ms;
		stutter->low1.batches.value[i] = run.p99_ms + weight * tail.excess_ms / TAIL;
		stutter->p99.batches.value[i] = run.p99_ms + weight * (tail.share - TAIL) * error_ms / share_error;
		stutter->hitches.batches.value[i] = has_frames ? 60 * stretch.hitches * (double)count / run.seconds : 0;
	}
	return stutter;
}

const struct stutter_figure *stutter_figure_of(const struct stutter *stutter, enum metric_id id)
{
	return id == METRIC_FRAME_LOW1	    ? &stutter->low1
	       : id == METRIC_FRAME_P99	    ? &stutter->p99
	       : id == METRIC_FRAME_HITCHES ? &stutter->hitches
					    : NULL;
}

enum metric_id stutter_metric_id(const char *key)
{
	for (enum metric_id id = METRIC_FRAME_P99; id <= METRIC_FRAME_HITCHES; id++)
		if (!strcmp(key, metrics[id].key))
			return id;
	return METRIC_COUNT;
}
