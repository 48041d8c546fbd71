#include "analysis/frames/frame_analysis.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define CORRELATION_FRAMES_MIN 20
#define CORRELATION_PERIODS_MIN 5
#define NOTABLE_R 0.2
#define NOTABLE_SIGMAS 3

/* Of a metric (y) and frame time (x), each offset by its first value to avoid losing precision. */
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
	size_t first_in_reach, first_in_load_reach, next_to_fill;
	struct loads loads;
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

/* NAN if either is constant, apart from rounding. */
static double pearson(const struct moments *m)
{
	double spread_x = m->xx - m->x * m->x / m->count, spread_y = m->yy - m->y * m->y / m->count;

	if (!(sqrt(spread_x / m->count) > 1e-9 * m->first_x && sqrt(spread_y / m->count) > 1e-9 * fabs(m->first_y)))
		return NAN;
	return fmax(fmin((m->xy - m->x * m->y / m->count) / sqrt(spread_x * spread_y), 1), -1);
}

/* To the slow frames that have begun, and are not long past. */
static void share_loads(struct frame_analysis_progress *progress, const struct row *row)
{
	double pct[LOAD_COUNT];

	loads_read(row, pct);
	loads_add(&progress->loads, pct);
	while (progress->first_in_load_reach < progress->next_to_fill &&
	       progress->by_time[progress->first_in_load_reach]->end_ns + LOAD_REACH_NS <
		       row->mono_ns - row->interval_ns)
		progress->first_in_load_reach++;
	for (size_t i = progress->first_in_load_reach; i < progress->next_to_fill; i++) {
		loads_add(&progress->by_time[i]->loads, pct);
		progress->by_time[i]->loads_until_ns = row->mono_ns;
	}
}

static void see_frame(void *context, size_t index, const struct row *row)
{
	struct frame_analysis *analysis = context;
	struct frame_analysis_progress *progress = analysis->progress;
	const struct frame *frame = &analysis->frames->frame[index];
	double ms = frame_time_ms(frame), per_joule = row_get(row, METRIC_FRAME_EFFICIENCY);
	bool is_typical = ms >= analysis->pacing.p25_ms && ms <= analysis->pacing.p75_ms;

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
	if (progress->next_to_fill < analysis->slow_count && progress->by_time[progress->next_to_fill]->index == index)
		progress->by_time[progress->next_to_fill++]->row = row_copy(row);
	share_loads(progress, row);
	if (progress->receive)
		progress->receive(progress->context, index, row);
}

static int earliest_first(const void *left, const void *right)
{
	const struct slow_frame *a = *(struct slow_frame *const *)left, *b = *(struct slow_frame *const *)right;

	return (a->index > b->index) - (a->index < b->index);
}

/* A sensor reading covers several frames, so what it shows may belong to a neighbouring slow frame. */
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

static int64_t distance_to_rival_ns(const struct frames *frames, const struct slow_frame *slow)
{
	const struct frame *frame = frames->frame;
	int64_t rival_ns = frame[slow->index].length_ns / 2, distance_ns = LOAD_REACH_NS;

	for (size_t i = slow->index; i-- > 0 && slow->start_ns - frame[i].end_ns < distance_ns;)
		if (frame[i].length_ns >= rival_ns)
			distance_ns = slow->start_ns - frame[i].end_ns;
	for (size_t i = slow->index + 1; i < frames->count && frames_start_ns(frames, i) - slow->end_ns < distance_ns;
	     i++)
		if (frame[i].length_ns >= rival_ns)
			distance_ns = frames_start_ns(frames, i) - slow->end_ns;
	return distance_ns;
}

static void choose_slow_frames(struct frame_analysis *analysis, size_t wanted)
{
	const struct frames *frames = analysis->frames;
	size_t count = frames->periods ? 0 : MIN(wanted, frames->count);
	size_t *worst = memory_new(count, sizeof(*worst));
	struct slow_frame **by_time = analysis->progress->by_time = memory_new(count, sizeof(*by_time));

	analysis->pacing = pacing_of(frames, worst, count);
	analysis->slow = memory_new(count, sizeof(*analysis->slow));
	analysis->slow_count = count;
	for (size_t i = 0; i < count; i++) {
		analysis->slow[i] = (struct slow_frame){ .index = worst[i],
							 .start_ns = frames_start_ns(frames, worst[i]),
							 .end_ns = frames->frame[worst[i]].end_ns,
							 .error_ns = frames_error_at_ns(frames, worst[i]) };
		analysis->slow[i].rival_ns = distance_to_rival_ns(frames, &analysis->slow[i]);
		find_slow_neighbours(frames, llround(analysis->pacing.p50_ms * 1e6), &analysis->slow[i]);
		by_time[i] = &analysis->slow[i];
	}
	qsort(by_time, count, sizeof(*by_time), earliest_first);
	free(worst);
}

struct frame_analysis *frame_analysis_new(const struct frames *frames, const struct columns *of_log, size_t slow_count,
					  join_receiver *receive, void *context)
{
	struct frame_analysis *analysis = memory_new(1, sizeof(*analysis));
	struct frame_analysis_progress *progress = analysis->progress = memory_new(1, sizeof(*progress));

	analysis->frames = frames;
	frame_columns_init(&analysis->added, of_log, frames);
	progress->join = join_new(&analysis->added, of_log, see_frame, analysis);
	progress->receive = receive;
	progress->context = context;
	progress->moments = memory_new(analysis->added.columns->count, sizeof(*progress->moments));
	progress->reading = (struct memory_reading){ INT64_MAX, NAN, NAN };
	choose_slow_frames(analysis, slow_count);
	return analysis;
}

void frame_analysis_add_row(struct frame_analysis *analysis, const struct row *row)
{
	struct frame_analysis_progress *progress = analysis->progress;
	struct slow_frame **slow = progress->by_time;
	int64_t start_ns = row->mono_ns - row->interval_ns;

	progress->reading.mono_ns = MIN(progress->reading.mono_ns, start_ns);
	while (progress->first_in_reach < analysis->slow_count &&
	       slow[progress->first_in_reach]->end_ns + VERDICT_REACH_NS < start_ns)
		progress->first_in_reach++;
	for (size_t i = progress->first_in_reach;
	     i < analysis->slow_count && slow[i]->start_ns - VERDICT_REACH_NS <= row->mono_ns; i++)
		slow_frame_see_row(slow[i], row, &progress->reading);
	memory_reading_update(&progress->reading, row);
	if (row->mono_ns > frames_start_ns(analysis->frames, 0) && start_ns < frames_end_ns(analysis->frames))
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

static void rank_correlations(struct frame_analysis *analysis)
{
	const struct columns *columns = analysis->added.columns;
	double least = analysis->frames->periods ? CORRELATION_PERIODS_MIN : CORRELATION_FRAMES_MIN;

	analysis->correlation = memory_new(columns->count, sizeof(*analysis->correlation));
	for (size_t i = 0; i < columns->count; i++) {
		const struct moments *moments = &analysis->progress->moments[i];
		double r = moments->count >= least ? pearson(moments) : NAN;
		int64_t frames = (int64_t)moments->count;

		if (!isnan(r) && could_explain_frame_time(columns->metric[i]))
			analysis->correlation[analysis->correlation_count++] =
				(struct correlation){ columns->metric[i], r, frames,
						      MIN(moments->rows ?: frames, frames) };
	}
	qsort(analysis->correlation, analysis->correlation_count, sizeof(*analysis->correlation), strongest_first);
}

void frame_analysis_finish(struct frame_analysis *analysis)
{
	struct frame_analysis_progress *progress = analysis->progress;

	join_finish(progress->join);
	analysis->typical = row_new(analysis->added.columns);
	for (size_t i = 0; i < analysis->added.columns->count; i++)
		if (progress->moments[i].typical_count > 0)
			analysis->typical->value[i] =
				progress->moments[i].typical_sum / progress->moments[i].typical_count;
	for (size_t i = 0; i < analysis->slow_count; i++)
		slow_frame_judge(&analysis->slow[i], analysis->typical, &progress->loads);
	rank_correlations(analysis);
	analysis->frames_per_joule = progress->joules > 0 ? progress->powered_frames / progress->joules : NAN;
	free(progress->moments);
	free(progress->by_time);
	free(progress);
	analysis->progress = NULL;
}

void frame_analysis_free(struct frame_analysis *analysis)
{
	for (size_t i = 0; i < analysis->slow_count; i++)
		row_free(analysis->slow[i].row);
	free(analysis->slow);
	row_free(analysis->typical);
	free(analysis->correlation);
	frame_columns_clear(&analysis->added);
	free(analysis);
}

bool correlation_is_notable(const struct correlation *correlation)
{
	return fabs(correlation->r) >= fmax(NOTABLE_R, NOTABLE_SIGMAS / sqrt((double)correlation->independent));
}
