/* The `anchors` file of the directory that `log --hud` fills beside a log: when the HUD's lines were seen to arrive.
 * docs/frames.md has the format. It is only ever appended to, so a killed wavetop leaves a usable one. */
#pragma once
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

#define COLLECTION_SUFFIX ".frames"
#define ANCHORS_NAME "anchors"
/* The name under which wavetop asks Mesa for frame times, so that a ceiling in the user's own pane cannot clip them. */
#define HUD_PRIVATE_NAME "wavetop_frametime"

enum frame_tool { TOOL_GALLIUM_HUD, TOOL_MANGOHUD, TOOL_COUNT };
extern const char *const frame_tool_names[TOOL_COUNT];

/* By this time the file had this many lines. */
struct anchor {
	int64_t mono_ns;
	size_t lines;
};

struct anchor_track {
	char *file; /* Within the directory: "1/fps". */
	struct anchor *anchor; /* Both fields rise. */
	size_t count, capacity;
	int64_t began_earliest_ns, began_latest_ns; /* When MangoHud's `elapsed` was 0; both 0 if unknown. */
};

struct anchors {
	enum frame_tool tool;
	int64_t mono_ns, unix_ns; /* One instant at the start, on both clocks. */
	struct anchor_track *track;
	size_t count, capacity;
};

void anchors_write_start(FILE *stream, enum frame_tool tool, int64_t mono_ns, int64_t unix_ns);
void anchors_write_seen(FILE *stream, const char *file, struct anchor anchor);
void anchors_write_began(FILE *stream, const char *file, int64_t earliest_ns, int64_t latest_ns);

/* Cuts `text` up. `name` is for messages. Clear `out` whether it fails or not. */
int anchors_parse(const char *name, char *text, struct anchors *out, struct error *err);
/* NULL if the file has no anchors. */
const struct anchor_track *anchors_find(const struct anchors *anchors, const char *file);
void anchors_clear(struct anchors *anchors);
