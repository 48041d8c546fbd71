#include "log/frames/anchors.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define MAGIC "wavetop-frames"
#define FORMAT_VERSION 1
#define TRACKS_MAX 50000
#define NUMBER_MAX (INT64_MAX / 2)

const char *const frame_tool_names[TOOL_COUNT] = { "gallium_hud", "mangohud" };

void anchors_write_start(FILE *stream, enum frame_tool tool, int64_t mono_ns, int64_t unix_ns)
{
	fprintf(stream, MAGIC " %d\nstart %" PRId64 " %" PRId64 " %s\n", FORMAT_VERSION, mono_ns, unix_ns,
		frame_tool_names[tool]);
}

void anchors_write_seen(FILE *stream, const char *file, struct anchor anchor)
{
	fprintf(stream, "seen %" PRId64 " %zu %s\n", anchor.mono_ns, anchor.lines, file);
}

void anchors_write_began(FILE *stream, const char *file, int64_t earliest_ns, int64_t latest_ns)
{
	fprintf(stream, "began %" PRId64 " %" PRId64 " %s\n", earliest_ns, latest_ns, file);
}

const struct anchor_track *anchors_find(const struct anchors *anchors, const char *file)
{
	for (size_t i = anchors->count; i-- > 0;)
		if (!strcmp(anchors->track[i].file, file))
			return &anchors->track[i];
	return NULL;
}

static struct anchor_track *track_for(struct anchors *anchors, const char *file)
{
	struct anchor_track *track = (struct anchor_track *)anchors_find(anchors, file);

	if (!track && anchors->count < TRACKS_MAX) {
		track = ARRAY_APPEND(anchors->track, anchors->count, anchors->capacity);
		track->file = memory_strdup(file);
	}
	return track;
}

static bool take_number(char **line, int64_t *out)
{
	const char *word = strsep(line, " ");
	uint64_t value;

	if (!*line || !number_parse_unsigned(word, &value) || value > NUMBER_MAX)
		return false;
	*out = (int64_t)value;
	return true;
}

static bool take_start(struct anchors *anchors, int64_t mono_ns, int64_t unix_ns, const char *tool)
{
	anchors->mono_ns = mono_ns;
	anchors->unix_ns = unix_ns;
	for (anchors->tool = 0; anchors->tool < TOOL_COUNT; anchors->tool++)
		if (!strcmp(tool, frame_tool_names[anchors->tool]))
			return true;
	return false;
}

static bool take_seen(struct anchor_track *track, struct anchor anchor)
{
	const struct anchor *last = track->count ? &track->anchor[track->count - 1] : NULL;

	if (!anchor.lines || (last && (anchor.lines <= last->lines || anchor.mono_ns < last->mono_ns)))
		return false;
	*ARRAY_APPEND(track->anchor, track->count, track->capacity) = anchor;
	return true;
}

static bool take_record(struct anchors *anchors, char *line)
{
	const char *kind = strsep(&line, " ");
	bool start = !strcmp(kind, "start"), seen = !strcmp(kind, "seen");
	int64_t first, second;

	/* Ignore record types from newer versions. */
	if (!start && !seen && strcmp(kind, "began"))
		return true;
	if (!line || !take_number(&line, &first) || !take_number(&line, &second))
		return false;
	if (start)
		return take_start(anchors, first, second, line);

	struct anchor_track *track = track_for(anchors, line);

	if (!track)
		return false;
	if (seen)
		return take_seen(track, (struct anchor){ first, (size_t)second });
	track->began_earliest_ns = first;
	track->began_latest_ns = second;
	return first <= second;
}

int anchors_parse(const char *name, char *text, struct anchors *out, struct error *err)
{
	const char *magic = text_after(text_trim(strsep(&text, "\n")), MAGIC " ");
	uint64_t version;

	*out = (struct anchors){ .tool = TOOL_COUNT };
	if (!magic || !number_parse_unsigned(magic, &version))
		return error_set(err, -EBADMSG, "%s: not a file that `wavetop log --hud` wrote: record again", name);
	if (version != FORMAT_VERSION)
		return error_set(err, -ENOTSUP, "%s: format %s is not one that this wavetop knows: use a newer one",
				 name, magic);
	/* What follows the last newline is a torn line. */
	for (size_t number = 2; text && strchr(text, '\n'); number++)
		if (!take_record(out, text_trim(strsep(&text, "\n"))))
			return error_set(err, -EBADMSG, "%s:%zu: the line is damaged: delete it", name, number);
	if (out->tool == TOOL_COUNT)
		return error_set(err, -EBADMSG, "%s: the `start` line is missing: record again", name);
	return 0;
}

void anchors_clear(struct anchors *anchors)
{
	for (size_t i = 0; i < anchors->count; i++) {
		free(anchors->track[i].file);
		free(anchors->track[i].anchor);
	}
	free(anchors->track);
	*anchors = (struct anchors){ 0 };
}
