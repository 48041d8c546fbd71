/* The file that a log goes to, with its companions: created, continued, rotated, and begun again if someone deletes or
 * changes it. Only log/write/writer.c uses it, which encodes the rows. */
#pragma once
#include "log/processes/process_log.h"
#include "log/write/sink.h"
#include "log/write/writer.h"

struct log_file {
	struct log_writer_config config;
	char *path; /* NULL for standard output. */
	bool is_named_file; /* Else a stream or standard output, which has no companions and is never opened again. */
	const struct columns *columns; /* The file's. */
	struct columns *kept_columns; /* Set if those are an earlier release's, and not the rows'. */
	struct log_meta *meta;
	struct process_log *processes;
	struct sink sink;

	bool needs_header, has_rows;
	int64_t start_ns; /* Where its first row of this run begins; 0 before that. */
	off_t found_bytes; /* What it held when it was opened; -1 if it cannot be cut back to that. */
	int64_t checked_ns;
	bool was_elsewhere; /* At that check. */
	bool is_unwritable; /* It was deleted or changed, and no other could be opened. */

	const char *gap; /* Why rows may be missing before the next one, for the writer to take; else NULL. */
	struct error notice;
};

/* Set `config`, `columns` and `meta` first. Call log_file_clear() whether it fails or not. */
int log_file_open(struct log_file *file, struct timebase *time, struct error *err);
/* Returns 0 or a negative errno. */
int log_file_close(struct log_file *file);
void log_file_clear(struct log_file *file);

void log_file_write_meta(struct log_file *file);
/* Call it before each write. It goes on in a new file if need be, and returns a negative errno if there is none to
 * write to. `now_ns` is on any monotonic clock. */
int log_file_check(struct log_file *file, int64_t now_ns);
void log_file_reopen(struct log_file *file);
/* If these fail, rows keep going to the same file. */
bool log_file_rotate(struct log_file *file);
bool log_file_take_back(struct log_file *file);
