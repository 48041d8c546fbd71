#include "log/frames/hud_periods.h"

#include "base/memory.h"
#include "base/number.h"

#define DEFAULT_PERIOD_NS (500 * MILLISECOND)
#define RATE_MIN_FPS (1000 / FRAME_MS_MAX)
#define RATE_MAX_FPS 1e7
/* Half of the last of the six decimals that older Mesa prints. */
#define RATE_ROUNDING_FPS 5.1e-7
/* A stall at a period's end makes it longer by as many mean frames. */
#define LATE_FRAMES_MAX 64
#define USUAL_LATE_FRAMES 2
/* One rate in three also fits a shorter period, when its frames and microseconds share a factor. */
#define EXACT_PERIODS_MIN 7
/* The results of a GPU query come some frames late, so its last few are never written. */
#define QUERY_LAG_MAX 4

static const int usual_ms[] = { 500, 1000, 100, 250, 200, 50, 2000, 5000, 10 };

/* A rate is whole frames over whole microseconds, and six decimals are enough to tell which. */
static bool lasts_whole_microseconds(double frames, double fps)
{
	double length_us = frames * 1e6 / fps;

	return fabs(length_us - round(length_us)) <= length_us * RATE_ROUNDING_FPS / fps;
}

/* The frames in a period, and whether that is exact. */
static bool count_frames(double fps, int64_t period_ns, int late_max, double *count)
{
	double least = fmax(ceil(fps * seconds_of(period_ns)), 1);

	for (int late = 0; late <= late_max; late++)
		if (lasts_whole_microseconds(*count = least + late, fps))
			return true;
	*count = least;
	return false;
}

/* How many rates are exact at that period, if that is enough to accept it; else 0. */
static size_t fit_of_period(const struct hud_file *rates, int64_t period_ns)
{
	size_t exact = 0, telling = 0;
	double count;

	for (size_t i = 1; i < rates->count && !rates->rounded; i++) {
		if (rates->value[i] == round(rates->value[i]))
			continue;
		telling++;
		exact += count_frames(rates->value[i], period_ns, period_ns ? USUAL_LATE_FRAMES : 0, &count);
	}
	return exact >= (period_ns ? MAX(telling * 3 / 4, EXACT_PERIODS_MIN) : MAX(telling, 3)) ? exact : 0;
}

/* The shortest of the best-fitting periods, since its multiples fit too; -1 if none fits. */
static int64_t recognise_period(const struct hud_file *rates)
{
	int64_t period_ns = -1;
	size_t best = 0;

	if (fit_of_period(rates, 0))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(usual_ms); i++) {
		size_t fit = fit_of_period(rates, usual_ms[i] * MILLISECOND);

		if (fit > best || (fit == best && usual_ms[i] * MILLISECOND < period_ns)) {
			best = fit;
			period_ns = usual_ms[i] * MILLISECOND;
		}
	}
	return period_ns;
}

/* The time that a period lost against its faster neighbour. A stall at its end made it longer by as much. */
static int64_t stalled_ns(const struct hud_file *rates, size_t line, int64_t period_ns)
{
	double usual_fps = fmax(rates->value[line ? line - 1 : 0], rates->value[MIN(line + 1, rates->count - 1)]);

	return llround(CLAMP(usual_fps / rates->value[line] - 1, 0, LATE_FRAMES_MAX) * (double)period_ns);
}

bool hud_frames_from_rates(struct frames *frames, const struct hud_file *rates, int64_t period_ns)
{
	for (size_t i = 0; i < rates->count; i++)
		if (!(rates->value[i] >= RATE_MIN_FPS && rates->value[i] <= RATE_MAX_FPS))
			return false;
	if (period_ns < 0)
		period_ns = recognise_period(rates);
	if (period_ns < 0) {
		period_ns = DEFAULT_PERIOD_NS;
		notes_add(&frames->notes,
			  "the HUD's period is assumed to be Mesa's default 0.5 s: if not, give --hud-period");
	}
	frames->periods = period_ns > 0;

	/* A count can also be exact by chance, but seldom. */
	int64_t worst_stall_ns = 0;

	for (size_t i = 0; i < rates->count && frames_end_ns(frames) < FRAMES_SPAN_MAX_NS; i++) {
		/* The first period also counts the swap that starts it. */
		double fps = rates->value[i], extra = i == 0, count = 1 + extra;

		if (frames->periods && !count_frames(fps, period_ns, rates->rounded ? -1 : LATE_FRAMES_MAX, &count))
			frames->error_ns += MIN(llround(1e9 / fps) + stalled_ns(rates, i, period_ns),
						FRAMES_SPAN_MAX_NS - frames->error_ns);
		else
			worst_stall_ns = MAX(worst_stall_ns, stalled_ns(rates, i, period_ns));

		int64_t length_ns = llround(count / fps * 1e9);

		frames_add(frames,
			   (struct frame){ frames_end_ns(frames) + length_ns, length_ns, fmax(count - extra, 1) });
	}
	frames->error_ns += worst_stall_ns;
	return true;
}

/* Lines first_line to end_line go evenly over frames first_frame to end_frame. */
static void spread_evenly(const struct hud_file *series, size_t first_line, size_t end_line, float *out,
			  size_t first_frame, size_t end_frame)
{
	for (size_t i = first_frame; i < end_frame && first_line < end_line; i++)
		out[i] = (float)series->value[first_line + (uint64_t)(i - first_frame) * (end_line - first_line) /
								   (end_frame - first_frame)];
}

static bool spread_one_for_one(const struct frames *frames, const struct hud_file *series, float *out)
{
	size_t count = MIN(series->count, frames->count);

	if (series->count > frames->count + 1 || series->count + MIN(QUERY_LAG_MAX, frames->count / 2) < frames->count)
		return false;
	spread_evenly(series, 0, count, out, 0, count);
	return true;
}

/* Replays Mesa's rule, and returns how many periods end. Fills `out` unless it is NULL. */
static size_t replay_periods(const struct frames *frames, const struct hud_file *series, int64_t period_ns, float *out)
{
	size_t line = 0, first = 0;

	for (size_t i = 0; i < frames->count; i++) {
		if (frames->frame[i].end_ns - frames_start_ns(frames, first) < period_ns)
			continue;
		if (out && line < series->count)
			spread_evenly(series, line, line + 1, out, first, i + 1);
		line++;
		first = i + 1;
	}
	return line;
}

bool hud_spread_by_period(const struct frames *frames, const struct hud_file *series, int64_t period_ns, float *out)
{
	if (spread_one_for_one(frames, series, out))
		return true;
	/* First for an exact count, then for a query that is a line short. */
	for (size_t missing = 0; missing <= 1; missing++) {
		for (size_t i = 0; i < (period_ns < 0 ? ARRAY_SIZE(usual_ms) : 1); i++) {
			int64_t tried_ns = period_ns < 0 ? usual_ms[i] * MILLISECOND : period_ns;

			if (replay_periods(frames, series, tried_ns, NULL) == series->count + missing)
				return replay_periods(frames, series, tried_ns, out) > 0;
		}
	}
	spread_evenly(series, 0, series->count, out, 0, frames->count);
	return false;
}

void hud_spread_by_anchors(const struct frames *frames, const struct anchor_track *frame_track,
			   const struct hud_file *series, const struct anchor_track *series_track, float *out)
{
	size_t line = 0, frame = 0, next = 0;

	if (spread_one_for_one(frames, series, out))
		return;
	for (size_t i = 0; i < series_track->count; i++) {
		const struct anchor *anchor = &series_track->anchor[i];

		while (next < frame_track->count && frame_track->anchor[next].mono_ns <= anchor->mono_ns)
			next++;

		size_t end_line = MIN(anchor->lines, series->count);
		size_t end_frame = next ? MIN(frame_track->anchor[next - 1].lines, frames->count) : 0;

		spread_evenly(series, line, end_line, out, frame, end_frame);
		line = end_line;
		frame = end_frame;
	}
}
