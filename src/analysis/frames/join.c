#include "analysis/frames/join.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* An amount, such as energy, is given only if the rows cover about all of the frame. */
#define AMOUNT_COVERAGE_MIN 0.99

struct share {
	enum metric_fold fold;
	double total, known_ns;
};

struct join {
	const struct frame_columns *added;
	join_receiver *receive;
	void *context;
	size_t frame; /* The one being filled. */
	struct row *row;
	double samples;
	int64_t mono_to_unix_ns; /* 0 if the log has no dates. */
	size_t count;
	struct share *share;
};

struct join *join_new(const struct frame_columns *added, const struct columns *of_log, join_receiver *receive,
		      void *context)
{
	struct join *join = memory_new(1, sizeof(*join));

	*join = (struct join){ added,
			       receive,
			       context,
			       .row = row_new(added->columns),
			       .count = of_log->count,
			       .share = memory_new(of_log->count, sizeof(*join->share)) };
	for (size_t i = 0; i < of_log->count; i++)
		join->share[i].fold = of_log->metric[i]->fold;
	return join;
}

static void take_share(struct join *join, const struct row *row, double inside_ns)
{
	double part = inside_ns / (double)row->interval_ns;

	for (size_t i = 0; i < join->count; i++) {
		struct share *share = &join->share[i];
		double value = row->value[i];

		if (isnan(value))
			continue;
		if (share->fold == FOLD_MEAN || share->fold == FOLD_SUM)
			share->total += value * (share->fold == FOLD_MEAN ? inside_ns : part);
		else if (share->fold == FOLD_LAST || share->known_ns == 0 || value > share->total)
			share->total = value;
		share->known_ns += inside_ns;
	}
	join->samples += row->samples < 0 ? NAN : (double)row->samples * part;
	join->row->state = MAX(join->row->state, row->state);
}

static void emit_frame(struct join *join)
{
	const struct frames *frames = join->added->frames;
	struct row *row = join->row;

	row->mono_ns = frames->frame[join->frame].end_ns;
	row->interval_ns = row->mono_ns - frames_start_ns(frames, join->frame);
	row->time_ns = join->mono_to_unix_ns ? row->mono_ns + join->mono_to_unix_ns : 0;
	row->samples = join->samples < 1e18 ? (int64_t)(join->samples + 0.5) : -1;
	for (size_t i = 0; i < join->count; i++) {
		struct share *share = &join->share[i];
		double needed_ns = share->fold == FOLD_SUM ? AMOUNT_COVERAGE_MIN * (double)row->interval_ns : 0;

		row->value[i] = share->known_ns <= needed_ns ? NAN
				: share->fold == FOLD_MEAN   ? share->total / share->known_ns
							     : share->total;
		share->total = share->known_ns = 0;
	}
	frame_columns_fill(join->added, join->frame, row);
	join->receive(join->context, join->frame++, row);
	events_clear(&row->events);
	row->state = STATE_ACTIVE;
	join->samples = 0;
}

void join_add_row(struct join *join, const struct row *row)
{
	const struct frames *frames = join->added->frames;

	memcpy(join->row->gpu, row->gpu, sizeof(row->gpu));
	join->mono_to_unix_ns = row->time_ns ? row->time_ns - row->mono_ns : 0;
	while (join->frame < frames->count) {
		int64_t start_ns = frames_start_ns(frames, join->frame), end_ns = frames->frame[join->frame].end_ns;
		int64_t inside_ns = MIN(end_ns, row->mono_ns) - MAX(start_ns, row->mono_ns - row->interval_ns);

		if (inside_ns > 0)
			take_share(join, row, (double)inside_ns);
		/* An event goes to the frame in which its row ends, or to the last frame if that ends first. */
		if (inside_ns > 0 && (end_ns >= row->mono_ns || join->frame + 1 == frames->count))
			events_append(&join->row->events, &row->events);
		if (end_ns > row->mono_ns)
			return;
		emit_frame(join);
	}
}

void join_finish(struct join *join)
{
	while (join->frame < join->added->frames->count)
		emit_frame(join);
	row_free(join->row);
	free(join->share);
	free(join);
}
