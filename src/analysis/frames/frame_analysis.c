#include "analysis/frames/frame_analysis.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

#define CORRELATION_FRAMES_MIN 20
#define CORRELATION_PERIODS_MIN 5
#define NOTABLE_R 0.2
#define NOTABLE_SIGMAS 3

/* Of a metric (y) and frame time (x). Both are taken from their first values, so that the squares keep their digits. */
struct moments {
	double first_x, first_y;
	double count, x, y, xx, yy, xy;
	double typical_sum, typical_count;
	int64_t rows; /* Those of the log that have a value, while there are frames. */
};

struct frame_analysis_progress {
	struct join *join;
	join_receiver *receive;
	void *context;
	struct moments *moments;
	struct slow_frame **by_time;
	size_t first_in_reach, next_to_fill;
	struct memory_reading reading;
	double powered_frames, joules;
};

static void add_moments(struct moments *moments, double x, double y)
{
	if (moments->count++ == 0) {
		moments->first_x = x;
		moments->first_y = y;
	}
	x -= moments->first_x;
	y -= moments->first_y;
	moments->x += x;
	moments->y += y;
	moments->xx += x * x;
	moments->yy += y * y;
	moments->xy += x * y;
}

/* NAN if either is constant, but for the rounding of its means. */
static double pearson(const struct moments *m)
{
	double spread_x = m->xx - m->x * m->x / m->count, spread_y = m->yy - m->y * m->y / m->count;

	if (!(sqrt(spread_x / m->count) > 1e-9 * m->first_x && sqrt(spread_y / m->count) > 1e-9 * fabs(m->first_y)))
		return NAN;
	return fmax(fmin((m->xy - m->x * m->y / m->count) / sqrt(spread_x * spread_y), 1), -1);
}

static void see_frame(void *context, size_t index, const struct row *row)
{
	struct frame_analysis *frame_analysis = context;
	struct frame_analysis_progress *progress = frame_analysis->progress;
	const struct frame *frame = &frame_analysis->frames->frame[index];
	double ms = frame_time_ms(frame), per_joule = row_get(row, METRIC_FRAME_EFFICIENCY);
	bool is_typical = ms >= frame_analysis->pacing.p25_ms && ms <= frame_analysis->pacing.p75_ms;

	for (size_t i = 0; i < row->columns->count; i++) {
		if (isnan(row->value[i]))
			continue;
		add_moments(&progress->moments[i], ms, row->value[i]);
		progress->moments[i].typical_sum += is_typical ? row->value[i] : 0;
		progress->moments[i].typical_count += is_typical;
	}
	if (per_joule > 0) {
		progress->powered_frames += frame->count;
		progress->joules += frame->count / per_joule;
	}
	if (progress->next_to_fill < frame_analysis->slow_count &&
	    progress->by_time[progress->next_to_fill]->index == index)
		progress->by_time[progress->next_to_fill++]->row = row_copy(row);
	if (progress->receive)
		progress->receive(progress->context, index, row);
}

static int earliest_first(const void *left, const void *right)
{
	const struct slow_frame *a = *(struct slow_frame *const *)left, *b = *(struct slow_frame *const *)right;

	return (a->index > b->index) - (a->index < b->index);
}

/* A reading covers several frames, and what it shows may belong to another slow one among them. */
static void find_slow_neighbours(const struct frames *frames, int64_t median_ns, struct slow_frame *slow)
{
	const struct frame *frame = frames->frame;
	int64_t length_ns = frame[slow->index].length_ns, reach_ns = MAX(VERDICT_REACH_NS, length_ns);
	int64_t slow_ns = MIN(2 * median_ns, (median_ns + length_ns) / 2);

	slow->alone_from_ns = slow->start_ns - reach_ns;
	slow->alone_until_ns = slow->end_ns + reach_ns;
	for (size_t i = slow->index; i-- > 0 && frame[i].end_ns > slow->alone_from_ns;)
		if (frame[i].length_ns >= slow_ns)
			slow->alone_from_ns = frame[i].end_ns;
	for (size_t i = slow->index + 1; i < frames->count && frames_start_ns(frames, i) < slow->alone_until_ns; i++)
		if (frame[i].length_ns >= slow_ns)
			slow->alone_until_ns = frames_start_ns(frames, i);
}

static void choose_slow_frames(struct frame_analysis *frame_analysis, size_t wanted)
{
	const struct frames *frames = frame_analysis->frames;
	size_t count = frames->periods ? 0 : MIN(wanted, frames->count);
	size_t *worst = memory_new(count, sizeof(*worst));
	struct slow_frame **by_time = frame_analysis->progress->by_time = memory_new(count, sizeof(*by_time));

	frame_analysis->pacing = pacing_of(frames, worst, count);
	frame_analysis->slow = memory_new(count, sizeof(*frame_analysis->slow));
	frame_analysis->slow_count = count;
	for (size_t i = 0; i < count; i++) {
		frame_analysis->slow[i] = (struct slow_frame){ .index = worst[i],
							       .start_ns = frames_start_ns(frames, worst[i]),
							       .end_ns = frames->frame[worst[i]].end_ns,
							       .error_ns = frames->error_ns };
		find_slow_neighbours(frames, llround(frame_analysis->pacing.p50_ms * 1e6), &frame_analysis->slow[i]);
		by_time[i] = &frame_analysis->slow[i];
	}
	qsort(by_time, count, sizeof(*by_time), earliest_first);
	free(worst);
}

struct frame_analysis *frame_analysis_new(const struct frames *frames, const struct columns *of_log, size_t slow_count,
					  join_receiver *receive, void *context)
{
	struct frame_analysis *frame_analysis = memory_new(1, sizeof(*frame_analysis));
	struct frame_analysis_progress *progress = frame_analysis->progress = memory_new(1, sizeof(*progress));

	frame_analysis->frames = frames;
	frame_columns_init(&frame_analysis->added, of_log, frames);
	progress->join = join_new(&frame_analysis->added, of_log, see_frame, frame_analysis);
	progress->receive = receive;
	progress->context = context;
	progress->moments = memory_new(frame_analysis->added.columns->count, sizeof(*progress->moments));
	progress->reading = (struct memory_reading){ INT64_MAX, NAN, NAN };
	choose_slow_frames(frame_analysis, slow_count);
	return frame_analysis;
}

void frame_analysis_add_row(struct frame_analysis *frame_analysis, const struct row *row)
{
	struct frame_analysis_progress *progress = frame_analysis->progress;
	struct slow_frame **slow = progress->by_time;
	int64_t start_ns = row->mono_ns - row->interval_ns;

	progress->reading.mono_ns = MIN(progress->reading.mono_ns, start_ns);
	while (progress->first_in_reach < frame_analysis->slow_count &&
	       slow[progress->first_in_reach]->end_ns + VERDICT_REACH_NS < start_ns)
		progress->first_in_reach++;
	for (size_t i = progress->first_in_reach;
	     i < frame_analysis->slow_count && slow[i]->start_ns - VERDICT_REACH_NS <= row->mono_ns; i++)
		slow_frame_see_row(slow[i], row, &progress->reading);
	memory_reading_update(&progress->reading, row);
	if (row->mono_ns > frames_start_ns(frame_analysis->frames, 0) &&
	    start_ns < frames_end_ns(frame_analysis->frames))
		for (size_t i = 0; i < row->columns->count; i++)
			progress->moments[i].rows += !isnan(row->value[i]);
	join_add_row(progress->join, row);
}

static int strongest_first(const void *left, const void *right)
{
	const struct correlation *a = left, *b = right;

	return (fabs(a->r) < fabs(b->r)) - (fabs(a->r) > fabs(b->r)) ?: strcmp(a->metric->key, b->metric->key);
}

/* An amount, such as energy, grows with any frame's length, and the frame metrics are frame time itself. */
static bool could_explain_frame_time(const struct metric *metric)
{
	return metric->fold != FOLD_SUM && strncmp(metric->key, "frame.", strlen("frame."));
}

static void rank_correlations(struct frame_analysis *frame_analysis)
{
	const struct columns *columns = frame_analysis->added.columns;
	double least = frame_analysis->frames->periods ? CORRELATION_PERIODS_MIN : CORRELATION_FRAMES_MIN;

	frame_analysis->correlation = memory_new(columns->count, sizeof(*frame_analysis->correlation));
	for (size_t i = 0; i < columns->count; i++) {
		const struct moments *moments = &frame_analysis->progress->moments[i];
		double r = moments->count >= least ? pearson(moments) : NAN;
		int64_t frames = (int64_t)moments->count;

		if (!isnan(r) && could_explain_frame_time(columns->metric[i]))
			frame_analysis->correlation[frame_analysis->correlation_count++] =
				(struct correlation){ columns->metric[i], r, frames,
						      MIN(moments->rows ?: frames, frames) };
	}
	qsort(frame_analysis->correlation, frame_analysis->correlation_count, sizeof(*frame_analysis->correlation),
	      strongest_first);
}

void frame_analysis_finish(struct frame_analysis *frame_analysis)
{
	struct frame_analysis_progress *progress = frame_analysis->progress;

	join_finish(progress->join);
	frame_analysis->typical = row_new(frame_analysis->added.columns);
	for (size_t i = 0; i < frame_analysis->added.columns->count; i++)
		if (progress->moments[i].typical_count > 0)
			frame_analysis->typical->value[i] =
				progress->moments[i].typical_sum / progress->moments[i].typical_count;
	for (size_t i = 0; i < frame_analysis->slow_count; i++)
		slow_frame_judge(&frame_analysis->slow[i], frame_analysis->typical);
	rank_correlations(frame_analysis);
	frame_analysis->frames_per_joule = progress->joules > 0 ? progress->powered_frames / progress->joules : NAN;
	free(progress->moments);
	free(progress->by_time);
	free(progress);
	frame_analysis->progress = NULL;
}

void frame_analysis_free(struct frame_analysis *frame_analysis)
{
	for (size_t i = 0; i < frame_analysis->slow_count; i++)
		row_free(frame_analysis->slow[i].row);
	free(frame_analysis->slow);
	row_free(frame_analysis->typical);
	free(frame_analysis->correlation);
	frame_columns_clear(&frame_analysis->added);
	free(frame_analysis);
}

bool correlation_is_notable(const struct correlation *correlation)
{
	return fabs(correlation->r) >= fmax(NOTABLE_R, NOTABLE_SIGMAS / sqrt((double)correlation->independent));
}
