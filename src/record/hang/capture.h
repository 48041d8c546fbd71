/* One hang's evidence, and its directory. Saved files and their directory entries are synced before the call returns,
 * and are owned by the user who ran sudo. */
#pragma once
#include "core/hang/evidence.h"

/* A zeroed one is empty. */
struct hang_capture {
	struct evidence evidence;
	char *samples; /* As CSV; may be NULL. */
	char *path; /* NULL until the directory is made. */
	unsigned saved; /* A bit for each file that is written. */

	/* The copying of a devcoredump. */
	bool copying;
	int dump_from, dump_to;
	uint64_t dump_bytes;
};

/* Creates `parent`, and checks that a capture can be saved there. */
int capture_check_parent(const char *parent, struct error *err);

/* Writes the record, and any other part not yet written. Continues after a failure, and returns the first. If nothing
 * could be written, no directory is left. */
int capture_save(struct hang_capture *capture, const char *parent, const struct gpu *gpu, struct error *err);
/* Removes the directory, but no file that someone else has put there. */
int capture_remove(struct hang_capture *capture, struct error *err);
/* Leaves the directory as it is. */
void capture_clear(struct hang_capture *capture, const struct gpu *gpu);

/* The kernel regenerates the whole dump for each page that is read, so a large one can take minutes. */
int capture_begin_dump(struct hang_capture *capture, const struct gpu *gpu, const char *source, struct error *err);
/* Copies until the end, a failure or the deadline; only the last leaves `copying` set. */
int capture_copy_dump(struct hang_capture *capture, const struct gpu *gpu, int64_t deadline_ns, struct error *err);
