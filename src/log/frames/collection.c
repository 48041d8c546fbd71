#include "log/frames/collection.h"
#include "log/companions.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "log/frames/anchor_fit.h"
#include "log/frames/hud_dump.h"
#include "log/frames/mangohud.h"
#include "log/read/reader.h"
#include "log/write/parts.h"

#define ANCHORS_SIZE_MAX (1 << 30)
/* Parts that follow each other can seem to overlap by their errors. */
#define OVERLAP_SLACK_NS (20 * MILLISECOND)
/* Less than a reboot takes, and more than NTP steps the date. */
#define SAME_BOOT_NS (10 * SECOND)

struct collection {
	const char *dir;
	struct anchors anchors;
	struct frames *part;
	size_t count, capacity, frame_count;
	bool written_in_parts;
	struct error failure; /* Of the largest part that cannot be used. */
	size_t failed_lines;
};

bool collection_exists(const char *dir)
{
	char path[PATH_MAX];

	return access(text_format(path, sizeof(path), "%s/" ANCHORS_NAME, dir), F_OK) == 0;
}

/* The parts of a rotated log share its frames: night-part000001.csv has those of night.csv. */
static bool drop_part_number(char *path)
{
	for (char *mark = basename(path); (mark = strstr(mark, LOG_PART_MARK)); mark++) {
		char *number = mark + strlen(LOG_PART_MARK), *rest = number + strspn(number, "0123456789");

		if (rest - number >= LOG_PART_DIGITS && *rest == '.') {
			memmove(mark, rest, strlen(rest) + 1);
			return true;
		}
	}
	return false;
}

static bool find_by_name(const char *log_path, char dir[PATH_MAX])
{
	return collection_exists(text_format(dir, PATH_MAX, "%s" COLLECTION_SUFFIX, log_path)) ||
	       (drop_part_number(dir) && collection_exists(dir));
}

char *collection_beside(const struct run_info *info)
{
	const char *named = info->meta ? json_text_of(json_get(info->meta->extra, "frames")) : NULL;
	char dir[PATH_MAX];

	for (size_t i = 0; i < info->path_count; i++) {
		char *twin = log_twin_path(info->paths[i]);
		bool found = find_by_name(info->paths[i], dir) ||
			     (!log_has_metadata(info->paths[i]) && find_by_name(twin, dir));

		free(twin);
		if (found)
			return memory_strdup(dir);
	}
	/* The log may have been renamed with its metadata. */
	if (!named || !info->path_count)
		return NULL;
	text_format(dir, sizeof(dir), "%.*s%s", (int)(basename(info->paths[0]) - info->paths[0]), info->paths[0],
		    basename(named));
	return collection_exists(dir) ? memory_strdup(dir) : NULL;
}

/* Also gives the name that the part's frames have among the anchors. */
static int read_part(const struct collection *collection, const char *part, char file[PATH_MAX], struct frames *frames,
		     struct error *err)
{
	char dir[PATH_MAX], *path;

	text_format(file, PATH_MAX, "%s/" HUD_PRIVATE_NAME, part);
	if (collection->anchors.tool == TOOL_GALLIUM_HUD)
		return hud_dump_read_collected(collection->dir, part, &collection->anchors, frames, err);

	int ret = mangohud_find(text_format(dir, sizeof(dir), "%s/%s", collection->dir, part), &path, err);

	if (ret)
		return ret;
	text_format(file, PATH_MAX, "%s/%s", part, basename(path));
	ret = mangohud_read(path, frames, err);
	free(path);
	return ret;
}

static int align_part(const char *dir, const char *file, const struct anchor_track *track, struct frames *frames,
		      struct error *err)
{
	int ret = track ? anchor_fit(frames, track) : -ENODATA;

	if (ret == -EBADMSG)
		return error_set(
			err, ret,
			"%s/%s: its frames do not add up to the time that passed, as when two GL contexts open it at the same instant: record again",
			dir, file);
	if (ret)
		return error_set(err, -ESTALE, "%s/%s: no time was recorded for its frames", dir, file);
	return 0;
}

static void add_part(struct collection *collection, const char *part, struct notes *notes)
{
	char file[PATH_MAX];
	struct frames frames = { 0 };
	struct error err;
	int ret = read_part(collection, part, file, &frames, &err);
	const struct anchor_track *track = anchors_find(&collection->anchors, file);

	if (ret == 0)
		ret = align_part(collection->dir, file, track, &frames, &err);
	if (ret == 0) {
		collection->written_in_parts |= track->began_latest_ns != 0;
		collection->frame_count += frames.count;
		*ARRAY_APPEND(collection->part, collection->count, collection->capacity) = frames;
		return;
	}

	size_t lines = track && track->count ? track->anchor[track->count - 1].lines : 0;

	if (lines >= collection->failed_lines) {
		collection->failure = err;
		collection->failed_lines = lines;
	}
	/* Launchers and probes create contexts that never draw. */
	if (ret != -ENODATA)
		notes_add(notes, "%s", err.text);
	frames_clear(&frames);
}

static int most_frames_first(const void *left, const void *right)
{
	const struct frames *a = left, *b = right;

	return (a->count < b->count) - (a->count > b->count);
}

static int earliest_first(const void *left, const void *right)
{
	const struct frames *a = left, *b = right;

	return (a->frame->end_ns > b->frame->end_ns) - (a->frame->end_ns < b->frame->end_ns);
}

static bool overlap(const struct frames *a, const struct frames *b)
{
	return MIN(frames_end_ns(a), frames_end_ns(b)) - MAX(frames_start_ns(a, 0), frames_start_ns(b, 0)) >
	       OVERLAP_SLACK_NS;
}

/* Of contexts that drew at the same time, assume that the busiest is the application. */
static void drop_concurrent_parts(struct collection *collection, struct notes *notes)
{
	struct frames *part = collection->part;
	size_t kept = 0;

	qsort(part, collection->count, sizeof(*part), most_frames_first);
	for (size_t i = 0; i < collection->count; i++) {
		size_t rival = 0;

		while (rival < kept && !overlap(&part[rival], &part[i]))
			rival++;
		if (rival == kept) {
			part[kept++] = part[i];
			continue;
		}
		notes_add(notes, "%s: several contexts drew at the same time: the one with the most frames is used",
			  collection->dir);
		frames_clear(&part[i]);
	}
	collection->count = kept;
	qsort(part, kept, sizeof(*part), earliest_first);
}

static void note_gaps(const struct collection *collection, struct notes *notes)
{
	char all[NUMBER_TEXT_MAX], longest[NUMBER_TEXT_MAX];
	int64_t all_ns = 0, longest_ns = 0;

	for (size_t i = 1; i < collection->count; i++) {
		int64_t gap_ns = frames_start_ns(&collection->part[i], 0) - frames_end_ns(&collection->part[i - 1]);

		all_ns += MAX(gap_ns, 0);
		longest_ns = MAX(longest_ns, gap_ns);
	}
	notes_add(
		notes,
		"MangoHud up to 0.6.8 writes only when it is stopped, so frames are missing at the end of the run, and for %s between restarts (%s at most). Later versions need no restarts",
		number_format_duration(all, all_ns), number_format_duration(longest, longest_ns));
}

static int explain_no_frames(const struct collection *collection, struct error *err)
{
	if (collection->failure.code)
		return error_set(err, collection->failure.code, "%s", collection->failure.text);
	if (collection->anchors.tool == TOOL_GALLIUM_HUD)
		return error_set(
			err, -ENODATA,
			"%s: no frames: the command made no OpenGL context with Mesa, or could not reach this directory. If it draws with Vulkan, use --mangohud",
			collection->dir);
	return error_set(
		err, -ENODATA,
		"%s: MangoHud wrote no frames: the command drew none, or drew for under 2 s (too short for MangoHud 0.6.8), or loads OpenGL itself (set MANGOHUD_DLSYM=1), or runs in a sandbox",
		collection->dir);
}

static int join_parts(struct collection *collection, struct frames *out, struct error *err)
{
	char part[NUMBER_TEXT_MAX], path[PATH_MAX];

	for (unsigned number = 1; collection->frame_count <= FRAMES_MAX; number++) {
		text_format(part, sizeof(part), "%u", number);
		if (!path_is_dir(text_format(path, sizeof(path), "%s/%s", collection->dir, part)))
			break;
		add_part(collection, part, &out->notes);
	}
	if (collection->frame_count > FRAMES_MAX)
		return error_set(err, -EFBIG, "%s: more frames than the limit of %d: record less", collection->dir,
				 FRAMES_MAX);
	/* Do not mistake a launcher's frames for the game's. */
	if (!collection->count || collection->failed_lines > collection->frame_count)
		return explain_no_frames(collection, err);
	drop_concurrent_parts(collection, &out->notes);
	if (collection->written_in_parts)
		note_gaps(collection, &out->notes);
	frames_concatenate(out, collection->part, collection->count);
	out->tool = collection->anchors.tool;
	out->method = "anchors";
	out->mono_to_unix_ns = collection->anchors.unix_ns - collection->anchors.mono_ns;
	return 0;
}

int collection_read(const char *dir, struct frames *out, struct error *err)
{
	struct collection collection = { .dir = dir };
	char path[PATH_MAX], *text;
	size_t size;
	int ret = file_read_text(text_format(path, sizeof(path), "%s/" ANCHORS_NAME, dir), ANCHORS_SIZE_MAX, &text,
				 &size, err);

	*out = (struct frames){ 0 };
	if (ret)
		return ret;
	ret = anchors_parse(path, text, &collection.anchors, err);
	free(text);
	if (ret == 0)
		ret = join_parts(&collection, out, err);
	for (size_t i = 0; i < collection.count; i++)
		frames_clear(&collection.part[i]);
	free(collection.part);
	anchors_clear(&collection.anchors);
	return ret;
}

int collection_check_row(const char *dir, const struct frames *frames, const struct row *row, struct error *err)
{
	/* A spreadsheet may have cut the date to minutes. */
	int64_t slack_ns = SAME_BOOT_NS + (row->time_ns % (60 * SECOND) ? 0 : 60 * SECOND);

	if (!row->time_ns ||
	    fabs((double)row->time_ns - (double)row->mono_ns - (double)frames->mono_to_unix_ns) < (double)slack_ns)
		return 0;
	return error_set(
		err, -ESTALE,
		"%s: its clock does not match the log's first row: it is from another run, or from after a reboot or a suspend",
		dir);
}
