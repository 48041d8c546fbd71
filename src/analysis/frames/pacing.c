#include "analysis/frames/pacing.h"

#include <stdlib.h>

#include "analysis/frames/histogram.h"
#include "base/memory.h"
#include "base/number.h"

#define HITCH_RATIO 2.5
#define HITCH_EXTRA_NS (8 * MILLISECOND)
#define HITCH_REACH 15
#define HITCH_WINDOW (2 * HITCH_REACH + 1)
#define RUN_BINS_PER_OCTAVE 1024
#define SLICE_BINS_PER_OCTAVE 64
/* A run fills over half of them, so each stretch has one at least. */
#define SLICES (2 * (size_t)PACING_STRETCHES_MAX)

struct tally {
	double frames, seconds, hitches, hitch_seconds;
	struct frame slowest;
	struct frame_histogram times;
};

struct pacing_meter {
	struct tally run, slice[SLICES];
	int64_t start_ns, slice_ns; /* Slices double in length whenever the run outgrows them. */
	size_t slice_count;
	bool periods;

	struct frame recent[HITCH_WINDOW]; /* A ring. */
	size_t added, judged;
	hitch_receiver *receive;
	void *context;

	bool has_rows;
	size_t next_frame; /* Among the run's frames. */
};

static double percentile(const struct frame_bin *bin, size_t count, double frames, double share)
{
	double rank = ceil(frames * share - 1e-6);

	for (; count > 1 && rank > bin->count; count--)
		rank -= bin++->count;
	return bin->sum_ms / bin->count;
}

static double low_fps(const struct frame_bin *bin, size_t count, double frames, double one_in)
{
	double slowest = floor(frames / one_in), left = slowest, ms = 0;

	for (; count-- && left > 0; left -= bin[count].count)
		ms += bin[count].sum_ms * fmin(left / bin[count].count, 1);
	return slowest > 0 ? 1000 * slowest / ms : NAN;
}

double pacing_bin_start_ms(size_t bin)
{
	return HISTOGRAM_SHORTEST_MS * exp2((double)bin * HISTOGRAM_OCTAVES / PACING_BINS);
}

static size_t distribution_bin(double ms)
{
	return (size_t)CLAMP(log2(ms / HISTOGRAM_SHORTEST_MS) * PACING_BINS / HISTOGRAM_OCTAVES, 0, PACING_BINS - 1);
}

/* `bin` holds the tally's frame times, shortest first. */
static struct pacing figures_of(const struct tally *tally, bool periods, const struct frame_bin *bin, size_t count)
{
	bool each = count && !periods;
	double binned = 0;

	for (size_t i = 0; i < count; i++)
		binned += bin[i].count;

	struct pacing pacing = {
		.frames = tally->frames,
		.seconds = count ? tally->seconds : NAN,
		.mean_fps = count ? tally->frames / tally->seconds : NAN,
		.mean_ms = count ? 1000 * tally->seconds / tally->frames : NAN,
		.p25_ms = count ? percentile(bin, count, binned, 0.25) : NAN,
		.p75_ms = count ? percentile(bin, count, binned, 0.75) : NAN,
		.p50_ms = each ? percentile(bin, count, binned, 0.5) : NAN,
		.p90_ms = each ? percentile(bin, count, binned, 0.9) : NAN,
		.p99_ms = each ? percentile(bin, count, binned, 0.99) : NAN,
		.p999_ms = each ? percentile(bin, count, binned, 0.999) : NAN,
		.max_ms = each ? frame_time_ms(&tally->slowest) : NAN,
		.low_1_fps = each ? low_fps(bin, count, binned, 100) : NAN,
		.low_01_fps = each ? low_fps(bin, count, binned, 1000) : NAN,
		.hitches = each ? tally->hitches : NAN,
		.hitches_per_min = each ? 60 * tally->hitches / tally->seconds : NAN,
		.hitch_seconds = each ? tally->hitch_seconds : NAN,
		.slowest_end_ns = tally->slowest.end_ns,
	};

	for (size_t i = 0; each && i < count; i++)
		pacing.distribution[distribution_bin(bin[i].sum_ms / bin[i].count)] += (uint32_t)bin[i].count;
	return pacing;
}

static struct pacing figures_of_tally(const struct tally *tally, bool periods)
{
	size_t count;
	struct frame_bin *bin = frame_histogram_list(&tally->times, &count);
	struct pacing pacing = figures_of(tally, periods, bin, count);

	free(bin);
	return pacing;
}

double pacing_metric(const struct pacing *pacing, enum metric_id id)
{
	switch (id) {
	case METRIC_FRAME_RATE:
		return pacing->mean_fps;
	case METRIC_FRAME_TIME:
		return pacing->mean_ms;
	case METRIC_FRAME_P99:
		return pacing->p99_ms;
	case METRIC_FRAME_LOW1:
		return pacing->low_1_fps;
	case METRIC_FRAME_HITCHES:
		return pacing->hitches_per_min;
	default:
		return NAN;
	}
}

static void tally_add(struct tally *tally, const struct frame *frame, bool is_hitch)
{
	tally->frames += frame->count;
	tally->seconds += seconds_of(frame->length_ns);
	tally->hitches += is_hitch;
	tally->hitch_seconds += is_hitch ? seconds_of(frame->length_ns) : 0;
	if (frame->length_ns > tally->slowest.length_ns)
		tally->slowest = *frame;
	frame_histogram_add(&tally->times, frame_time_ms(frame));
}

static void tally_merge(struct tally *into, const struct tally *from)
{
	into->frames += from->frames;
	into->seconds += from->seconds;
	into->hitches += from->hitches;
	into->hitch_seconds += from->hitch_seconds;
	if (from->slowest.length_ns > into->slowest.length_ns)
		into->slowest = from->slowest;
	frame_histogram_merge(&into->times, &from->times);
}

static const struct tally empty_slice = { .times.bins_per_octave = SLICE_BINS_PER_OCTAVE };

struct pacing_meter *pacing_meter_new(void)
{
	struct pacing_meter *meter = memory_new(1, sizeof(*meter));

	meter->run.times.bins_per_octave = RUN_BINS_PER_OCTAVE;
	meter->slice_ns = MILLISECOND;
	for (size_t i = 0; i < SLICES; i++)
		meter->slice[i] = empty_slice;
	return meter;
}

void pacing_meter_free(struct pacing_meter *meter)
{
	if (!meter)
		return;
	frame_histogram_clear(&meter->run.times);
	for (size_t i = 0; i < SLICES; i++)
		frame_histogram_clear(&meter->slice[i].times);
	free(meter);
}

void pacing_meter_on_hitch(struct pacing_meter *meter, hitch_receiver *receive, void *context)
{
	meter->receive = receive;
	meter->context = context;
}

static struct tally *slice_at(struct pacing_meter *meter, int64_t time_ns)
{
	int64_t since_ns = MAX(time_ns - meter->start_ns - 1, 0);

	for (; since_ns / meter->slice_ns >= (int64_t)SLICES; meter->slice_ns *= 2) {
		for (size_t i = 1; i < SLICES; i++) {
			tally_merge(&meter->slice[i / 2], &meter->slice[i]);
			frame_histogram_clear(&meter->slice[i].times);
			meter->slice[i] = empty_slice;
		}
	}
	meter->slice_count = (size_t)(since_ns / meter->slice_ns) + 1;
	return &meter->slice[meter->slice_count - 1];
}

/* A frame is that far above the median if it is that far above most of the frames, so nothing needs sorting. */
static bool is_hitch(const struct pacing_meter *meter, size_t index)
{
	int64_t length_ns = meter->recent[index % HITCH_WINDOW].length_ns;
	int64_t limit_ns = MIN((int64_t)ceil((double)length_ns / HITCH_RATIO), length_ns - HITCH_EXTRA_NS);
	size_t first = index - MIN(index, HITCH_REACH), shorter = 0;

	if (meter->periods || limit_ns <= 0)
		return false;
	for (size_t i = first; i < meter->added; i++)
		shorter += meter->recent[i % HITCH_WINDOW].length_ns < limit_ns;
	return 2 * shorter > meter->added - first;
}

static void judge_next(struct pacing_meter *meter)
{
	const struct frame *frame = &meter->recent[meter->judged % HITCH_WINDOW];
	bool hitch = is_hitch(meter, meter->judged++);

	tally_add(&meter->run, frame, hitch);
	tally_add(slice_at(meter, frame->end_ns), frame, hitch);
	if (hitch && meter->receive)
		meter->receive(meter->context, frame);
}

static void add_frame(struct pacing_meter *meter, struct frame frame)
{
	if (!meter->added)
		meter->start_ns = frame.end_ns - frame.length_ns;
	meter->recent[meter->added++ % HITCH_WINDOW] = frame;
	if (meter->added > HITCH_REACH)
		judge_next(meter);
}

static void add_frames_beside(struct pacing_meter *meter, const struct frames *frames, const struct row *row)
{
	if (!meter->has_rows)
		meter->next_frame = frames_first_after(frames, row->mono_ns - row->interval_ns);
	meter->has_rows = true;
	meter->periods = frames->periods;
	while (meter->next_frame < frames->count && frames->frame[meter->next_frame].end_ns <= row->mono_ns)
		add_frame(meter, frames->frame[meter->next_frame++]);
}

void pacing_meter_add_row(struct pacing_meter *meter, const struct run_info *run, const struct row *row)
{
	double ms = row_get(row, METRIC_FRAME_TIME);

	if (run->frames) {
		add_frames_beside(meter, run->frames, row);
	} else if (ms >= 1e-6 && ms <= FRAME_MS_MAX) {
		meter->periods = run->frame_rows != FRAME_ROWS_EACH;
		add_frame(meter, meter->periods ? (struct frame){ row->mono_ns, row->interval_ns,
								  (double)row->interval_ns / 1e6 / ms }
						: (struct frame){ row->mono_ns, llround(ms * 1e6), 1 });
	}
}

struct pacing pacing_meter_finish(struct pacing_meter *meter)
{
	while (meter->judged < meter->added)
		judge_next(meter);
	return figures_of_tally(&meter->run, meter->periods);
}

struct pacing pacing_meter_stretch(const struct pacing_meter *meter, size_t index, size_t count)
{
	struct tally stretch = empty_slice;

	for (size_t i = index * meter->slice_count / count; i < (index + 1) * meter->slice_count / count; i++)
		tally_merge(&stretch, &meter->slice[i]);

	struct pacing pacing = figures_of_tally(&stretch, meter->periods);

	frame_histogram_clear(&stretch.times);
	return pacing;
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

static int shortest_first(const void *left, const void *right)
{
	return number_order_double(&((const struct frame_bin *)left)->sum_ms,
				   &((const struct frame_bin *)right)->sum_ms);
}

struct pacing pacing_of(const struct frames *frames, size_t *worst, size_t worst_count)
{
	size_t count = frames->count;
	struct frame_bin *sorted = memory_new(count, sizeof(*sorted));
	struct pacing_meter *meter = pacing_meter_new();

	meter->periods = frames->periods;
	for (size_t i = 0; i < count; i++) {
		sorted[i] = (struct frame_bin){ 1, frame_time_ms(&frames->frame[i]) };
		add_frame(meter, frames->frame[i]);
	}
	pacing_meter_finish(meter);
	qsort(sorted, count, sizeof(*sorted), shortest_first);

	struct pacing pacing = figures_of(&meter->run, frames->periods, sorted, count);

	if (worst_count)
		list_worst(frames, sorted[count - worst_count].sum_ms, worst, worst_count);
	pacing_meter_free(meter);
	free(sorted);
	return pacing;
}
