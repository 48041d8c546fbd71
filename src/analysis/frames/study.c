#include "analysis/frames/study.h"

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

struct study_progress {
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
	struct study *study = context;
	struct study_progress *progress = study->progress;
	const struct frame *frame = &study->frames->frame[index];
	double ms = frame_time_ms(frame), per_joule = row_get(row, METRIC_FRAME_EFFICIENCY);
	bool is_typical = ms >= study->pacing.p25_ms && ms <= study->pacing.p75_ms;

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
	if (progress->next_to_fill < study->slow_count && progress->by_time[progress->next_to_fill]->index == index)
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

static void choose_slow_frames(struct study *study, size_t wanted)
{
	const struct frames *frames = study->frames;
	size_t count = frames->periods ? 0 : MIN(wanted, frames->count);
	size_t *worst = memory_new(count, sizeof(*worst));
	struct slow_frame **by_time = study->progress->by_time = memory_new(count, sizeof(*by_time));

	study->pacing = pacing_of(frames, worst, count);
	study->slow = memory_new(count, sizeof(*study->slow));
	study->slow_count = count;
	for (size_t i = 0; i < count; i++) {
		study->slow[i] = (struct slow_frame){ .index = worst[i],
						      .start_ns = frames_start_ns(frames, worst[i]),
						      .end_ns = frames->frame[worst[i]].end_ns,
						      .error_ns = frames->error_ns };
		find_slow_neighbours(frames, llround(study->pacing.p50_ms * 1e6), &study->slow[i]);
		by_time[i] = &study->slow[i];
	}
	qsort(by_time, count, sizeof(*by_time), earliest_first);
	free(worst);
}

struct study *study_new(const struct frames *frames, const struct columns *of_log, size_t slow_count,
			join_receiver *receive, void *context)
{
	struct study *study = memory_new(1, sizeof(*study));
	struct study_progress *progress = study->progress = memory_new(1, sizeof(*progress));

	study->frames = frames;
	frame_columns_init(&study->added, of_log, frames);
	progress->join = join_new(&study->added, of_log, see_frame, study);
	progress->receive = receive;
	progress->context = context;
	progress->moments = memory_new(study->added.columns->count, sizeof(*progress->moments));
	progress->reading = (struct memory_reading){ INT64_MAX, NAN, NAN };
	choose_slow_frames(study, slow_count);
	return study;
}

void study_add_row(struct study *study, const struct row *row)
{
	struct study_progress *progress = study->progress;
	struct slow_frame **slow = progress->by_time;
	int64_t start_ns = row->mono_ns - row->interval_ns;

	progress->reading.mono_ns = MIN(progress->reading.mono_ns, start_ns);
	while (progress->first_in_reach < study->slow_count &&
	       slow[progress->first_in_reach]->end_ns + VERDICT_REACH_NS < start_ns)
		progress->first_in_reach++;
	for (size_t i = progress->first_in_reach;
	     i < study->slow_count && slow[i]->start_ns - VERDICT_REACH_NS <= row->mono_ns; i++)
		slow_frame_see_row(slow[i], row, &progress->reading);
	memory_reading_update(&progress->reading, row);
	if (row->mono_ns > frames_start_ns(study->frames, 0) && start_ns < frames_end_ns(study->frames))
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

static void rank_correlations(struct study *study)
{
	const struct columns *columns = study->added.columns;
	double least = study->frames->periods ? CORRELATION_PERIODS_MIN : CORRELATION_FRAMES_MIN;

	study->correlation = memory_new(columns->count, sizeof(*study->correlation));
	for (size_t i = 0; i < columns->count; i++) {
		const struct moments *moments = &study->progress->moments[i];
		double r = moments->count >= least ? pearson(moments) : NAN;
		int64_t frames = (int64_t)moments->count;

		if (!isnan(r) && could_explain_frame_time(columns->metric[i]))
			study->correlation[study->correlation_count++] =
				(struct correlation){ columns->metric[i], r, frames,
						      MIN(moments->rows ?: frames, frames) };
	}
	qsort(study->correlation, study->correlation_count, sizeof(*study->correlation), strongest_first);
}

void study_finish(struct study *study)
{
	struct study_progress *progress = study->progress;

	join_finish(progress->join);
	study->typical = row_new(study->added.columns);
	for (size_t i = 0; i < study->added.columns->count; i++)
		if (progress->moments[i].typical_count > 0)
			study->typical->value[i] =
				progress->moments[i].typical_sum / progress->moments[i].typical_count;
	for (size_t i = 0; i < study->slow_count; i++)
		slow_frame_judge(&study->slow[i], study->typical);
	rank_correlations(study);
	study->frames_per_joule = progress->joules > 0 ? progress->powered_frames / progress->joules : NAN;
	free(progress->moments);
	free(progress->by_time);
	free(progress);
	study->progress = NULL;
}

void study_free(struct study *study)
{
	for (size_t i = 0; i < study->slow_count; i++)
		row_free(study->slow[i].row);
	free(study->slow);
	row_free(study->typical);
	free(study->correlation);
	frame_columns_clear(&study->added);
	free(study);
}

bool correlation_is_notable(const struct correlation *correlation)
{
	return fabs(correlation->r) >= fmax(NOTABLE_R, NOTABLE_SIGMAS / sqrt((double)correlation->independent));
}
