/* Two patterns are matched: irregular swap timing, against the edges of GPU work; and stalls, against periods that are
 * busier or idler than their surroundings. Each is scored with the last frame at every grid step. */
#include "analysis/frames/align/match.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/number.h"

#define PLACES_MAX (1 << 23)
/* The GPU's work lags its frame by a queue of unknown depth. */
#define LAG_FRAMES 2

#define RHYTHM_SWAPS_MIN 30
#define RHYTHM_SWAPS_MAX 400
#define RHYTHM_LEAD 1.5 /* Over the best place elsewhere. */
#define RHYTHM_SIGMAS 6
#define PULSE_RATIO 1.5

#define STALLS_MAX 16
#define STALL_FLANK_MAX_NS (250 * MILLISECOND)
#define STALL_CONTRAST_PCT 15
#define STALL_WEAK_LEAD 1.3
#define STALL_STRONG_LEAD 1.7
#define STALL_STRONG_COUNT 3

struct search {
	const struct frames *frames;
	const struct activity *activity;
	int64_t typical_ns;
	int64_t cells, places; /* The last frame may end after the log does. */
	double *busy_before; /* Running sums. */
	float *rhythm, *stalls; /* The score of each place. */
	double rhythm_least; /* The significance threshold; 0 if swap timing was not tried. */
};

static int64_t steps_in(const struct search *search, int64_t ns)
{
	return (ns + search->activity->step_ns / 2) / search->activity->step_ns;
}

static int64_t steps_before_end(const struct search *search, int64_t time_ns)
{
	return steps_in(search, frames_end_ns(search->frames) - time_ns);
}

static double mean_busy(const struct search *search, int64_t from, int64_t to)
{
	return (search->busy_before[to] - search->busy_before[from]) / (double)(to - from);
}

/* Unknown cells take the mean, which favours no offset. */
static double *running_sums(const struct activity *activity)
{
	double *sums = memory_new(activity->count + 1, sizeof(*sums)), busy = 0, known = 0;

	for (size_t i = 0; i < activity->count; i++) {
		busy += activity->cell[i].busy;
		known += activity->cell[i].known;
	}
	for (size_t i = 0; i < activity->count; i++)
		sums[i + 1] = sums[i] + activity->cell[i].busy + (1 - activity->cell[i].known) * busy / known;
	return sums;
}

struct peak {
	int64_t place;
	double score, rival; /* The best, and the best that is not near it. */
	int64_t width; /* How far from it a place scores nearly as well. */
};

static struct peak find_peak(const struct search *search, const float *scores, int64_t near)
{
	struct peak peak = { 0 };

	for (int64_t place = 0; place < search->places; place++)
		if (fabsf(scores[place]) > peak.score)
			peak = (struct peak){ .place = place, .score = fabsf(scores[place]) };
	for (int64_t place = 0; place < search->places; place++) {
		double score = fabsf(scores[place]);

		if (llabs(place - peak.place) > near)
			peak.rival = fmax(peak.rival, score);
		else if (score > 0.8 * peak.score)
			peak.width = MAX(peak.width, llabs(place - peak.place));
	}
	return peak;
}

static struct match match_at(const struct search *search, const struct peak *peak, enum match_strength strength)
{
	const struct activity *activity = search->activity;

	return (struct match){ strength, activity->start_ns + peak->place * activity->step_ns,
			       (peak->width + 1) * activity->step_ns + LAG_FRAMES * search->typical_ns };
}

static void add_scores(float *restrict score, const float *restrict more, int64_t count)
{
	for (int64_t i = 0; i < count; i++)
		score[i] += more[i];
}

static struct match match_rhythm(struct search *search)
{
	const struct frames *frames = search->frames;
	int64_t reach = MAX(steps_in(search, search->typical_ns / 8), 1);
	size_t swaps = MIN(frames->count, RHYTHM_SWAPS_MAX);

	if (frames->periods || swaps < RHYTHM_SWAPS_MIN || search->typical_ns < 2 * search->activity->step_ns)
		return (struct match){ .strength = MATCH_NONE };

	float *rise = memory_new((size_t)search->cells, sizeof(*rise));
	double squares = 0;

	for (int64_t i = reach; i + reach <= search->cells; i++) {
		rise[i] = (float)(mean_busy(search, i, i + reach) - mean_busy(search, i - reach, i));
		squares += rise[i] * rise[i];
	}
	for (size_t i = 0; i < swaps; i++) {
		const struct frame *frame = &frames->frame[(uint64_t)i * frames->count / swaps];

		add_scores(search->rhythm + steps_before_end(search, frame->end_ns), rise, search->cells);
	}
	free(rise);

	struct peak peak = find_peak(search, search->rhythm, steps_in(search, 4 * search->typical_ns));

	search->rhythm_least = RHYTHM_SIGMAS * sqrt(squares / (double)search->cells * (double)swaps);

	bool stands_out = peak.score > RHYTHM_LEAD * peak.rival && peak.score > search->rhythm_least;

	return match_at(search, &peak, stands_out ? MATCH_RHYTHM : MATCH_NONE);
}

static double change_over(const struct search *search, int64_t lag, int64_t from, int64_t to)
{
	double squares = 0;

	for (int64_t i = MAX(from, 0); i + lag < MIN(to, search->cells); i++) {
		double change = mean_busy(search, i + lag, i + lag + 1) - mean_busy(search, i, i + 1);

		squares += change * change;
	}
	return squares;
}

/* If GPU load is periodic at the frame rate there, but does not match these frames, the log is from another run. */
static bool rhythm_contradicts(const struct search *search, const struct peak *peak)
{
	int64_t frame = steps_in(search, search->typical_ns), reach = peak->width + (LAG_FRAMES + 1) * frame;
	int64_t first = peak->place - steps_before_end(search, search->frames->frame[0].end_ns);

	if (search->rhythm_least == 0 || change_over(search, frame / 2, first, peak->place) <=
						 PULSE_RATIO * change_over(search, frame, first, peak->place))
		return false;
	for (int64_t place = MAX(peak->place - reach, 0); place < MIN(peak->place + reach, search->places); place++)
		if (fabsf(search->rhythm[place]) > search->rhythm_least)
			return false;
	return true;
}

/* In steps. */
struct stall {
	int64_t length, flank, before_end;
};

/* How far the stall, if it ends at that cell, lies outside the range of its two flanks. A mere step gives 0. */
static double contrast(const struct search *search, const struct stall *stall, int64_t end)
{
	int64_t start = end - stall->length;

	if (start < stall->flank || end + stall->flank > search->cells)
		return 0;

	double inside = mean_busy(search, start, end), before = mean_busy(search, start - stall->flank, start);
	double after = mean_busy(search, end, end + stall->flank);

	return (fabs(inside - before) + fabs(inside - after) - fabs(before - after)) / 2;
}

/* The longest first. */
static size_t find_stalls(const struct search *search, struct stall *stall)
{
	const struct frames *frames = search->frames;
	int64_t least_ns = MAX(search->typical_ns * 5 / 2, 3 * search->activity->step_ns);
	size_t count = 0;

	for (size_t i = 1; i + 1 < frames->count; i++) {
		int64_t length_ns = frames->frame[i].length_ns, length = steps_in(search, length_ns);
		int64_t flank_ns = MAX(MIN(length_ns, STALL_FLANK_MAX_NS), 2 * search->typical_ns);

		if (length_ns < least_ns || (count == STALLS_MAX && length <= stall[count - 1].length))
			continue;

		size_t at = count < STALLS_MAX ? count++ : count - 1;

		for (; at > 0 && stall[at - 1].length < length; at--)
			stall[at] = stall[at - 1];
		stall[at] = (struct stall){ length, MAX(steps_in(search, flank_ns), 1),
					    steps_before_end(search, frames->frame[i].end_ns) };
	}
	return count;
}

static struct match match_stalls(struct search *search)
{
	struct stall stall[STALLS_MAX];
	size_t count = find_stalls(search, stall), seen = 0;

	if (!count)
		return (struct match){ .strength = MATCH_NONE };
	for (size_t i = 0; i < count; i++)
		for (int64_t end = 0; end < search->cells; end++)
			search->stalls[end + stall[i].before_end] += (float)contrast(search, &stall[i], end);

	struct peak peak = find_peak(search, search->stalls, stall[0].length + stall[0].flank);

	for (size_t i = 0; i < count; i++)
		seen += contrast(search, &stall[i], peak.place - stall[i].before_end) > STALL_CONTRAST_PCT;
	if (seen >= STALL_STRONG_COUNT && 5 * seen >= 3 * count && peak.score > STALL_STRONG_LEAD * peak.rival &&
	    !rhythm_contradicts(search, &peak))
		return match_at(search, &peak, MATCH_STALLS);
	return match_at(search, &peak, seen && peak.score > STALL_WEAK_LEAD * peak.rival ? MATCH_WEAK : MATCH_NONE);
}

struct match match_frames(const struct frames *frames, const struct activity *activity)
{
	struct search search = { .frames = frames, .activity = activity, .cells = (int64_t)activity->count };

	if (!activity->count)
		return (struct match){ .strength = MATCH_NONE };
	search.typical_ns = frames_median_length_ns(frames);
	search.places = search.cells + steps_before_end(&search, frames->frame[0].end_ns);
	if (search.places > PLACES_MAX)
		return (struct match){ .strength = MATCH_NONE };
	search.busy_before = running_sums(activity);
	search.rhythm = memory_new((size_t)search.places, sizeof(*search.rhythm));
	search.stalls = memory_new((size_t)search.places, sizeof(*search.stalls));

	struct match match = match_rhythm(&search);

	if (match.strength == MATCH_NONE)
		match = match_stalls(&search);
	free(search.busy_before);
	free(search.rhythm);
	free(search.stalls);
	return match;
}
