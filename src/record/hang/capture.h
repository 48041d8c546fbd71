/* One hang's evidence, and its directory. Saved files and their directory entries are synced before the call returns,
 * and are owned by the user who ran sudo. */
#pragma once
#include "core/hang/evidence.h"
#include "record/hang/setup.h"

/* A zeroed one is empty. */
struct hang_capture {
	struct evidence evidence;
	char *samples, *messages; /* CSV, and the kernel's log; each may be NULL. */
	char *path; /* NULL until the directory is made. */
	unsigned saved; /* A bit for each file that is up to date. */
};

/* Creates `parent`, and checks that a capture can be saved there. */
int capture_check_parent(const char *parent, struct error *err);
/* Sets `err` for a write that failed with the errno `cause`. */
int capture_cannot_write(const char *path, int cause, struct error *err);

/* Takes ownership of `evidence`, in place of any earlier. */
void capture_set_evidence(struct hang_capture *capture, struct evidence *evidence);
/* Takes ownership of `messages`, which may be NULL. Returns whether they differ from those it had. */
bool capture_set_messages(struct hang_capture *capture, char *messages);
/* Takes the latest rows. */
void capture_set_samples(struct hang_capture *capture, struct recent_rows *rows);
/* Unless the process is known from a better source, takes the one that has used the job's engine most. */
void capture_guess_process(struct hang_capture *capture, const struct hang_setup *setup, int64_t since_ns);

/* Writes the record, and any other part not yet written. Continues after a failure, and returns the first. If nothing
 * could be written, no directory is left. */
int capture_save(struct hang_capture *capture, const char *parent, const struct gpu *gpu, struct error *err);
/* Removes the directory, but no file that someone else has put there. */
int capture_remove(struct hang_capture *capture, struct error *err);
/* Leaves the directory as it is. */
void capture_clear(struct hang_capture *capture);
