/* Everything that `correlate` finds, from one pass over one card's rows. Its memory does not grow with the log. */
#pragma once
#include "analysis/frames/join.h"
#include "analysis/frames/pacing.h"
#include "analysis/frames/slow/verdict.h"

struct correlation {
	const struct metric *metric;
	double r; /* Pearson's, with frame time. */
	int64_t frames; /* Those that have a value. */
	int64_t independent; /* Frames that share one reading count once. */
};

struct frame_analysis {
	const struct frames *frames; /* Borrowed, aligned, and not empty. */
	struct frame_columns added;
	struct pacing pacing;

	/* Valid after frame_analysis_finish(). */
	struct slow_frame *slow; /* Worst first. None for periods. */
	size_t slow_count;
	struct row *typical; /* The mean over the middle half of the frames, by length. */
	struct correlation *correlation; /* Strongest first. */
	size_t correlation_count;
	double frames_per_joule; /* NAN without power. */

	struct frame_analysis_progress *progress;
};

/* `receive`, which may be NULL, also gets the row of each frame. */
struct frame_analysis *frame_analysis_new(const struct frames *frames, const struct columns *of_log, size_t slow_count,
					  join_receiver *receive, void *context);
void frame_analysis_add_row(struct frame_analysis *analysis, const struct row *row);
void frame_analysis_finish(struct frame_analysis *analysis);
/* Only after frame_analysis_finish(). */
void frame_analysis_free(struct frame_analysis *analysis);

/* Whether a correlation is significant, and large enough to matter. */
bool correlation_is_notable(const struct correlation *correlation);
