#include "analysis/frames/align/align.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/frames/align/match.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

/* No copy is made this soon after the last frame, so a match this close confirms the mtime. */
#define SHARP_MATCH_NS (100 * MILLISECOND)
#define OFFSET_CURE "give --offset, the time from the log's start to the first frame's"

static const struct {
	const char *method, *words;
} methods[] = {
	{ "anchors", "by the times noted while the frames were collected" },
	{ "offset", "by --offset, not verified" },
	{ "file_time", "by the file's mtime" },
	{ "file_time_and_activity", "by the file's mtime, confirmed by GPU activity" },
	{ "file_time_unconfirmed", "by the file's mtime, UNCONFIRMED" },
	{ "file_name", "by the time in the file's name" },
	{ "activity", "by matching the GPU's activity" },
};

const char *align_describe(const char *method)
{
	for (size_t i = 0; i < ARRAY_SIZE(methods); i++)
		if (!strcmp(methods[i].method, method))
			return methods[i].words;
	return method;
}

static void place_end(struct frames *frames, const char *method, int64_t end_ns, int64_t error_ns)
{
	frames_shift(frames, end_ns - frames_end_ns(frames));
	frames->method = method;
	frames->error_ns += error_ns;
	/* A file's time is that of the last frame. A match may rest on any of them. */
	frames->drift.none_at_ns = text_after(method, "file_") ? end_ns : 0;
}

static bool would_overlap(const struct frames *frames, const struct extent *extent, int64_t end_ns)
{
	return end_ns > extent->start_ns &&
	       end_ns - (frames_end_ns(frames) - frames_start_ns(frames, 0)) < extent->end_ns;
}

static int refuse_apart(const struct extent *extent, const char *log_name, const char *evidence, int64_t end_ns,
			const char *cure, struct error *err)
{
	char apart[NUMBER_TEXT_MAX], length[NUMBER_TEXT_MAX];
	bool before = end_ns <= extent->start_ns;

	return error_set(err, -ERANGE, "%s: the frames do not overlap this log of %s: by %s they end %s %s it; %s",
			 log_name, number_format_duration(length, extent->end_ns - extent->start_ns), evidence,
			 number_format_duration(apart, before ? extent->start_ns - end_ns : end_ns - extent->end_ns),
			 before ? "before" : "after", cure);
}

static double offset_of_end_s(const struct frames *frames, const struct extent *extent, int64_t end_ns)
{
	return seconds_of(end_ns - frames_end_ns(frames) - extent->start_ns);
}

/* Copying only makes the mtime later, so the true time is between it and the log's start. */
static void place_unconfirmed(struct frames *frames, const struct extent *extent, int64_t error_ns)
{
	int64_t end_ns = extent->asked_mono_ns;

	if (file_time_rounding_ns(frames->file.modified_ns))
		notes_add(
			&frames->notes,
			"the frames are aligned only by the file's mtime, which an archive or copy truncated to seconds: " OFFSET_CURE);
	else
		notes_add(
			&frames->notes,
			"the frames are aligned only by the file's mtime, which copying changes. If you know it is right, add --offset %.3f",
			offset_of_end_s(frames, extent, end_ns));
	place_end(frames, "file_time_unconfirmed", end_ns,
		  error_ns + MIN(frames->file.doubt_ns, end_ns - extent->start_ns));
}

/* Copying only makes the mtime later, and does not change a timestamp in the file name. */
static bool dates_allow(const struct file_clock *file, const struct extent *extent, int64_t end_ns, int64_t error_ns)
{
	int64_t late_ns = extent->asked_mono_ns - end_ns;

	if (!extent->has_dates)
		return true;
	if (!file->modified_ns)
		return time_zones_apart(late_ns, error_ns + SECOND);
	return late_ns >= -error_ns && late_ns - error_ns <= file->doubt_ns;
}

static int refuse_unplaced(const struct frames *frames, const struct extent *extent, const char *log_name,
			   const struct match *match, struct error *err)
{
	const struct file_clock *file = &frames->file;
	char cure[256] = "GPU activity does not match them. If they are from this run, " OFFSET_CURE;

	if (match->strength != MATCH_NONE)
		text_format(
			cure, sizeof(cure),
			"the log has matching stalls, but so might another run. If they are from this run, give --offset %.3f",
			offset_of_end_s(frames, extent, match->end_ns));
	if (extent->has_dates && !would_overlap(frames, extent, extent->asked_mono_ns))
		return refuse_apart(extent, log_name, file->modified_ns ? "the file's mtime" : "the file's name",
				    extent->asked_mono_ns, cure, err);
	return error_set(err, -ERANGE, "%s: cannot align the frames: %s, and %s", log_name,
			 file->modified_ns ? "the log has no dates" : "their file's mtime is from a copy", cure);
}

static int place_by_evidence(struct frames *frames, const struct extent *extent, const char *log_name,
			     struct error *err)
{
	const struct file_clock *file = &frames->file;
	struct match match = match_frames(frames, &extent->activity);
	int64_t dated_ns = extent->asked_mono_ns, dated_error_ns = file->error_ns + extent->date_error_ns;
	int64_t late_ns = dated_ns - match.end_ns, slack_ns = match.error_ns + dated_error_ns + frames->error_ns;
	bool inside = extent->has_dates && would_overlap(frames, extent, dated_ns);
	bool by_time = inside && file->modified_ns;
	bool by_activity = match.strength == MATCH_RHYTHM ||
			   (match.strength == MATCH_STALLS && dates_allow(file, extent, match.end_ns, slack_ns));
	bool agree = by_time && match.strength != MATCH_NONE && llabs(late_ns) <= match.error_ns + dated_error_ns;
	/* GPU work never precedes its frame, so an mtime later than the match is delay from copying. */
	int64_t agreed_error_ns =
		match.error_ns <= SHARP_MATCH_NS ? dated_error_ns + MAX(late_ns, 0) : match.error_ns + llabs(late_ns);

	if (by_time && !file->doubt_ns) {
		place_end(frames, "file_time", dated_ns, dated_error_ns);
	} else if (agree && !(by_activity && match.error_ns < agreed_error_ns && llabs(late_ns) > SHARP_MATCH_NS / 2)) {
		place_end(frames, "file_time_and_activity", dated_ns, agreed_error_ns);
	} else if (by_activity) {
		if (match.strength == MATCH_STALLS && !agree)
			notes_add(
				&frames->notes,
				"the frames are aligned only by their stalls: another run with the same stalls would fit too");
		place_end(frames, "activity", match.end_ns, match.error_ns);
	} else if (by_time) {
		place_unconfirmed(frames, extent, dated_error_ns);
	} else if (inside && extent->end_ns - extent->start_ns < TIME_ZONE_STEP_NS) {
		/* A name from another time zone cannot fall inside so short a log. */
		place_end(frames, "file_name", dated_ns, SECOND / 2 + dated_error_ns);
	} else {
		return refuse_unplaced(frames, extent, log_name, &match, err);
	}
	return 0;
}

static size_t keep_inside(struct frames *frames, const struct extent *extent)
{
	size_t first = frames_first_after(frames, extent->start_ns), end = frames_first_after(frames, extent->end_ns);

	end += end < frames->count && frames_start_ns(frames, end) < extent->end_ns;
	if (end - first < frames->count)
		notes_add(&frames->notes, "%zu of the %zu %s lie outside the log, and are left out",
			  frames->count - (end - first), frames->count, frames->periods ? "periods" : "frames");
	frames_keep(frames, first, end - first);
	return first;
}

int align_frames(struct frames *frames, struct row_source *log, int64_t offset_ns, struct extent *extent,
		 size_t *dropped_before, struct error *err)
{
	bool by_evidence = !frames->method && offset_ns == NO_OFFSET;
	const char *name = log->info->name;

	*extent =
		(struct extent){ .wants_activity = by_evidence && frames->file.doubt_ns,
				 .asked_unix_ns = by_evidence ? frames->file.modified_ns ?: frames->file.named_ns : 0 };

	int ret = extent_measure(extent, log, err);

	if (ret == 0 && by_evidence)
		ret = place_by_evidence(frames, extent, name, err);
	extent_clear(extent);
	if (ret)
		return ret;
	if (offset_ns != NO_OFFSET) {
		int64_t origin_ns = frames->method ? frames_start_ns(frames, 0) : 0;

		place_end(frames, "offset", extent->start_ns + offset_ns + (frames_end_ns(frames) - origin_ns), 0);
		frames->drift.none_at_ns = extent->start_ns + offset_ns;
	}

	int64_t end_ns = frames_end_ns(frames);

	*dropped_before = keep_inside(frames, extent);
	if (frames->count)
		return 0;
	if (offset_ns != NO_OFFSET)
		return refuse_apart(extent, name, "--offset", end_ns, "it counts from the log's start", err);
	return refuse_apart(extent, name, "their own times", end_ns, "they are from another run", err);
}
