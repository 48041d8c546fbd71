/* An application's frames, and the HUD's other series beside them. */
#pragma once
#include "log/frames/anchors.h"
#include "log/read/source.h"

#define FRAMES_MAX 20000000
#define FRAME_SERIES_MAX 256
/* An hour, and 31 years: larger values are corrupt, and sums would overflow. */
#define FRAME_MS_MAX 3.6e6
#define FRAMES_SPAN_MAX_NS INT64_C(1000000000000000000)
#define TIME_ZONE_STEP_NS INT64_C(900000000000)

/* One frame, or one period of a HUD that gave no time for each. */
struct frame {
	int64_t end_ns, length_ns;
	double count; /* 1, or the frames in the period. */
};

struct frame_series {
	char key[METRIC_KEY_MAX]; /* "hud.cpu" */
	float *value; /* For each frame. NAN is unknown. */
};

/* When the last frame ended according to the file's timestamps, in Unix time. */
struct file_clock {
	int64_t modified_ns; /* The mtime; 0 if it is known to come from a copy. */
	int64_t error_ns; /* Assuming that the mtime is when the HUD wrote the file. */
	int64_t doubt_ns; /* How late the mtime could be: 0 if it is confirmed, INT64_MAX if unbounded. */
	int64_t named_ns; /* From MangoHud's file name, to within a second, if the time zone is ours; else 0. */
};

/* A zeroed one is empty. Until they are aligned, times count from the start of the HUD's recording. */
struct frames {
	enum frame_tool tool;
	struct frame *frame; /* Sorted by end time. */
	size_t count, capacity;
	bool periods;
	struct frame_series *series;
	size_t series_count, series_capacity;

	size_t lines_before; /* In the file, before that of the first frame. */
	bool may_drift; /* Against CLOCK_MONOTONIC: the values are rounded, or from another clock. */
	struct file_clock file;

	const char *method; /* How they were aligned; NULL until then. Scripts see it. */
	int64_t error_ns; /* How far a frame may be from its true place. Before that, what their own drift adds. */
	/* The part of that which builds up with the distance from the one instant that was aligned, if that is known.
	 */
	struct drift {
		int64_t most_ns, none_at_ns;
		double rate;
	} drift;
	int64_t mono_to_unix_ns; /* While they were collected; 0 for other frames. */
	struct notes notes;
};

void frames_clear(struct frames *frames);

/* Call it for every frame before any series is added. */
void frames_add(struct frames *frames, struct frame frame);
/* hud.NAME, in the letters that a key may have. */
void frame_series_key(char key[METRIC_KEY_MAX], const char *name);
/* The values of hud.NAME, all unknown if it is new. NULL, with a note, past the limits. */
float *frames_series(struct frames *frames, const char *name);
/* Joins lists that are in the order of time. `frames` must have none of its own yet. The parts may be emptied. */
void frames_concatenate(struct frames *frames, struct frames *parts, size_t count);
void frames_keep(struct frames *frames, size_t first, size_t count);
void frames_shift(struct frames *frames, int64_t by_ns);

/* How early an mtime may be, if a file system or an archive truncated it. */
int64_t file_time_rounding_ns(int64_t time_ns);
/* Whether two times differ by a time zone offset. */
bool time_zones_apart(int64_t apart_ns, int64_t margin_ns);

/* How far this frame may be from its true place: at most `error_ns`. */
int64_t frames_error_at_ns(const struct frames *frames, size_t index);
/* The first frame that ends after that time; `count` if there is none. */
size_t frames_first_after(const struct frames *frames, int64_t time_ns);
/* From a sample of them, if they are many. There must be one at least. */
int64_t frames_median_length_ns(const struct frames *frames);

static inline double frame_time_ms(const struct frame *frame)
{
	return (double)frame->length_ns / 1e6 / frame->count;
}

/* Never before the end of the frame before, though MangoHud's two figures for a frame differ a little. */
static inline int64_t frames_start_ns(const struct frames *frames, size_t index)
{
	int64_t start_ns = frames->frame[index].end_ns - frames->frame[index].length_ns;

	return index && frames->frame[index - 1].end_ns > start_ns ? frames->frame[index - 1].end_ns : start_ns;
}

static inline int64_t frames_end_ns(const struct frames *frames)
{
	return frames->count ? frames->frame[frames->count - 1].end_ns : 0;
}
