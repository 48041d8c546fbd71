#include "log/frames/hud_dump.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/frames/hud_periods.h"

#define FRAMETIME_NAME "frametime_(ms)"
#define RATE_NAME "fps"
/* File times come from the kernel's tick, which is 10 ms at its slowest. */
#define TICK_NS (10 * MILLISECOND)
/* From context creation to the first swap. No file is touched this soon after its last frame. */
#define TYPICAL_START_UP_NS (2 * SECOND)
#define FOUR_DIGITS_ERROR 5e-4
#define TWO_CONTEXTS_CURE \
	"so the frame times do not add up: record with `wavetop log --hud`, which keeps contexts apart"

struct dump {
	char dir[PATH_MAX];
	const char *frames_name; /* The file that the frames come from. */
	int64_t period_ns;
	const char *part; /* These two are NULL outside a collection. */
	const struct anchors *anchors;
	struct frames *frames;
};

static const char *path_in(char path[PATH_MAX], const char *dir, const char *name)
{
	return text_format(path, PATH_MAX, "%s/%s", dir, name);
}

/* Rounding errors cancel when the frames vary by more than the last digit, and add up when they do not. */
static int64_t rounding_drift_ns(const struct hud_file *times)
{
	double steady_ms = 0, variance = 0;

	for (size_t i = 0; i < times->count; i++) {
		double ms = times->value[i], digit_ms = ms < 10 ? 1e-3 : ms < 100 ? 1e-2 : ms < 1000 ? 0.1 : 1;

		if (i && fabs(ms - times->value[i - 1]) < 1.5 * digit_ms)
			steady_ms += digit_ms / 2;
		else
			variance += digit_ms * digit_ms / 12;
	}
	return llround((steady_ms + 3 * sqrt(variance)) * 1e6);
}

static bool frames_from_times(struct frames *frames, const struct hud_file *times)
{
	for (size_t i = 0; i < times->count; i++) {
		if (!(times->value[i] >= 0 && times->value[i] <= FRAME_MS_MAX) ||
		    frames_end_ns(frames) > FRAMES_SPAN_MAX_NS)
			return false;

		int64_t length_ns = llround(times->value[i] * 1e6);

		frames_add(frames, (struct frame){ frames_end_ns(frames) + length_ns, length_ns, 1 });
	}
	if (times->rounded) {
		frames->error_ns = rounding_drift_ns(times);
		frames->drift = (struct drift){ .most_ns = frames->error_ns, .rate = FOUR_DIGITS_ERROR };
	}
	return true;
}

static int read_frames(struct dump *dump, struct error *err)
{
	char path[PATH_MAX];
	struct hud_file file;
	int ret = hud_file_read(path_in(path, dump->dir, dump->frames_name), &file, err);
	bool rates = !strcmp(dump->frames_name, RATE_NAME);

	if (ret == 0 && !file.count)
		ret = error_set(
			err, -ENODATA,
			"%s: no frames: a GL context was made but never swapped twice. If the program draws with Vulkan, use --mangohud",
			path);
	if (ret == 0 && !(rates ? hud_frames_from_rates(dump->frames, &file, dump->period_ns)
				: frames_from_times(dump->frames, &file)))
		ret = error_set(err, -EBADMSG,
				"%s: impossible frame times: did two GL contexts corrupt it, or is it another series?",
				path);
	if (file.torn)
		notes_add(&dump->frames->notes, "%s: the last value is unfinished, and is left out", path);
	dump->frames->may_drift = file.rounded;
	free(file.value);
	return ret;
}

static void add_series(struct dump *dump, const char *name)
{
	char path[PATH_MAX], file_name[PATH_MAX];
	struct frames *frames = dump->frames;
	struct hud_file file = { 0 };
	struct error err;
	struct stat info;
	float *value;

	if (stat(path_in(path, dump->dir, name), &info) || !S_ISREG(info.st_mode))
		return;
	if (hud_file_read(path, &file, &err)) {
		notes_add(&frames->notes, "%s: left out: it is not a HUD series, or two GL contexts corrupted it",
			  path);
	} else if (file.count && (value = frames_series(frames, name))) {
		const struct anchor_track *own = NULL, *of_frames = NULL;

		if (dump->anchors) {
			own = anchors_find(dump->anchors, path_in(file_name, dump->part, name));
			of_frames = anchors_find(dump->anchors, path_in(file_name, dump->part, dump->frames_name));
		}
		if (own && of_frames)
			hud_spread_by_anchors(frames, of_frames, &file, own, value);
		else if (!hud_spread_by_period(frames, &file, dump->period_ns, value))
			notes_add(&frames->notes,
				  "%s: its %zu values fit no known period, so they are spread evenly over the frames",
				  path, file.count);
	}
	free(file.value);
}

static int is_other_series(const struct dirent *entry)
{
	const char *name = entry->d_name;

	return *name != '.' && strcmp(name, FRAMETIME_NAME) && strcmp(name, RATE_NAME) &&
	       strcmp(name, HUD_PRIVATE_NAME);
}

static void add_all_series(struct dump *dump)
{
	struct dirent **entries = NULL;
	int count = scandir(dump->dir, &entries, is_other_series, versionsort);

	for (int i = 0; i < count; i++) {
		add_series(dump, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
}

/* At a period of 0, the first `fps` line of each context is twice what its frame time gives. Returns the last such. */
static size_t last_context_start(const struct dump *dump)
{
	char path[PATH_MAX];
	struct hud_file rates;
	size_t start = 0, agreeing = 0, count = dump->frames->count;

	if (hud_file_read(path_in(path, dump->dir, RATE_NAME), &rates, NULL) == 0 && !dump->frames->periods) {
		for (size_t i = 0; i < MIN(count, rates.count); i++) {
			double frames = rates.value[i] * frame_time_ms(&dump->frames->frame[i]) / 1000;

			agreeing += fabs(frames - 1) < 0.05;
			start = fabs(frames - 2) < 0.05 ? i : start;
		}
	}
	free(rates.value);
	return agreeing > count * 3 / 4 ? start : 0;
}

/* Contexts that one loop draws in turn both report each of its stalls. */
static bool stalls_come_in_pairs(const struct frames *frames)
{
	int64_t stall_ns = 3 * frames_median_length_ns(frames) + 20 * MILLISECOND;
	size_t pairs = 0;

	for (size_t i = 0; i < frames->count; i++) {
		int64_t length_ns = frames->frame[i].length_ns;

		if (length_ns < stall_ns)
			continue;
		if (++i == frames->count || frames->frame[i].length_ns == length_ns ||
		    llabs(frames->frame[i].length_ns - length_ns) > length_ns / 20)
			return false;
		if (i + 1 < frames->count && frames->frame[i + 1].length_ns >= stall_ns)
			return false;
		pairs++;
	}
	return pairs >= 2;
}

static int keep_one_context(struct dump *dump, struct error *err)
{
	struct frames *frames = dump->frames;
	size_t start = last_context_start(dump);

	if (start > 2) {
		notes_add(&frames->notes,
			  "%s: a new run or GL context starts at line %zu, so the lines before are left out", dump->dir,
			  start + 1);
		frames_keep(frames, start, frames->count - start);
		frames_shift(frames, -frames_start_ns(frames, 0));
	} else if (start) {
		return error_set(err, -EBADMSG, "%s: two GL contexts wrote their frames in turn, " TWO_CONTEXTS_CURE,
				 dump->dir);
	}
	if (!frames->periods && stalls_come_in_pairs(frames))
		return error_set(
			err, -EBADMSG,
			"%s: every stall is there twice, as when two GL contexts write in turn, " TWO_CONTEXTS_CURE,
			dump->dir);
	return 0;
}

static void note_ceiling(struct dump *dump)
{
	const struct frames *frames = dump->frames;
	int64_t longest_ns = 0;
	size_t times = 0, whole = 0;

	for (size_t i = 0; i < frames->count; i++) {
		int64_t length_ns = frames->frame[i].length_ns;

		times = length_ns > longest_ns ? 1 : times + (length_ns == longest_ns);
		longest_ns = MAX(longest_ns, length_ns);
		whole += length_ns % MILLISECOND == 0;
	}
	if (times > 1 && longest_ns % MILLISECOND == 0 && whole < frames->count)
		notes_add(
			&dump->frames->notes,
			"%s: the %zu longest frames are all exactly %.0f ms: if the HUD had that ceiling, stalls are cut short and the times are wrong",
			dump->dir, times, (double)longest_ns / 1e6);
}

static int64_t ns_of(struct statx_timestamp time)
{
	return CLAMP(time.tv_sec, 0, INT64_MAX / SECOND / 2) * SECOND + time.tv_nsec;
}

/* Mesa creates the file before the first frame and writes at each, so the birth time confirms the mtime. */
static int read_file_clock(struct dump *dump, struct error *err)
{
	struct frames *frames = dump->frames;
	char path[PATH_MAX];
	struct statx info;

	if (statx(AT_FDCWD, path_in(path, dump->dir, dump->frames_name), 0, STATX_BASIC_STATS | STATX_BTIME, &info))
		return 0;

	int64_t error_ns = TICK_NS + file_time_rounding_ns(ns_of(info.stx_mtime));

	frames->file = (struct file_clock){ ns_of(info.stx_mtime), error_ns, INT64_MAX, 0 };
	if (!(info.stx_mask & STATX_BTIME) || ns_of(info.stx_ctime) != ns_of(info.stx_mtime))
		return 0;

	int64_t life_ns = ns_of(info.stx_mtime) - ns_of(info.stx_btime), span_ns = frames_end_ns(frames);
	int64_t start_up_ns = life_ns - span_ns;

	if (start_up_ns >= -error_ns - frames->error_ns)
		frames->file.doubt_ns = start_up_ns < TYPICAL_START_UP_NS ? 0 : start_up_ns;
	else if (life_ns < SECOND / 2 || life_ns < span_ns / 8)
		frames->file.modified_ns = 0;
	else if (!frames->periods && life_ns < span_ns / 4 * 3)
		return error_set(
			err, -EBADMSG,
			"%s: %.1f s of frames were written in %.1f s, as by several GL contexts, " TWO_CONTEXTS_CURE,
			path, seconds_of(span_ns), seconds_of(life_ns));
	return 0;
}

static int find_frames(struct dump *dump, const char *path, struct error *err)
{
	static const char *const names[] = { HUD_PRIVATE_NAME, FRAMETIME_NAME, RATE_NAME };
	char file[PATH_MAX];
	struct stat info;

	if (stat(path, &info))
		return error_set(
			err, -ENOENT,
			"%s: cannot read: %s. Mesa dumps only into a directory that exists already, and only for OpenGL",
			path, strerror(errno));
	if (!S_ISDIR(info.st_mode)) {
		dump->frames_name = basename(path);
		text_format(dump->dir, sizeof(dump->dir), "%.*s.", (int)(dump->frames_name - path), path);
		return 0;
	}
	text_copy(dump->dir, sizeof(dump->dir), path);
	for (size_t i = 0; i < ARRAY_SIZE(names) && !dump->frames_name; i++)
		if (access(path_in(file, path, names[i]), F_OK) == 0)
			dump->frames_name = names[i];
	if (dump->frames_name)
		return 0;
	return error_set(err, -ENODATA,
			 "%s: no `" FRAMETIME_NAME "` or `" RATE_NAME
			 "` in it: put frametime in GALLIUM_HUD. A Vulkan program writes no dump: use --mangohud",
			 path);
}

int hud_dump_read(const char *path, int64_t period_ns, struct frames *out, struct error *err)
{
	struct dump dump = { .period_ns = period_ns, .frames = out };

	*out = (struct frames){ .tool = TOOL_GALLIUM_HUD };

	int ret = find_frames(&dump, path, err);

	if (!ret)
		ret = read_frames(&dump, err);

	if (ret)
		return ret;
	/* The neighbours of a single named file may be unrelated. */
	if (!strcmp(dump.dir, path))
		add_all_series(&dump);
	if ((ret = keep_one_context(&dump, err)) || (ret = read_file_clock(&dump, err)))
		return ret;
	note_ceiling(&dump);
	if (out->may_drift && out->file.doubt_ns && !out->lines_before)
		notes_add(&out->notes,
			  "%s: this Mesa appends to a dump: unless the directory was empty, earlier runs are mixed in",
			  path);
	return 0;
}

int hud_dump_read_collected(const char *collection, const char *part, const struct anchors *anchors, struct frames *out,
			    struct error *err)
{
	struct dump dump = {
		.frames_name = HUD_PRIVATE_NAME, .period_ns = -1, .part = part, .anchors = anchors, .frames = out
	};

	*out = (struct frames){ .tool = TOOL_GALLIUM_HUD };
	path_in(dump.dir, collection, part);

	int ret = read_frames(&dump, err);

	if (ret == 0)
		add_all_series(&dump);
	return ret;
}
