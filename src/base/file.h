/* The user's own files: logs, captures, reports. The machine's files are read through base/host.h. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "base/error.h"

/* Reads a whole file or pipe, unpacks gzip, and adds a NUL. Free *data. -EFBIG past `limit` bytes. */
int file_read(const char *path, size_t limit, char **data, size_t *size, struct error *err);
/* The same, through charset_text(). */
int file_read_text(const char *path, size_t limit, char **text, size_t *length, struct error *err);

/* Like `mkdir -p`, as the user who ran sudo. */
int file_make_folder(const char *path, struct error *err);
/* Removes a file if it can, as that user. */
void file_remove(const char *path);
/* A power cut loses a new file unless its entry is synced too. These sync a directory, or the parent of `path`. */
void file_sync_folder(const char *path);
void file_sync_name(const char *path);

/* A file that appears whole or not at all. Write to `stream`; "-" is standard output. */
struct new_file {
	FILE *stream;
	char *path, *temporary;
	bool replace;
};

/* Fails with -EEXIST, naming --force, if the file is there and `replace` is false. Acts as the user behind sudo. */
int file_create(struct new_file *file, const char *path, bool replace, struct error *err);
/* One of these two must follow a file_create() that succeeded. */
int file_commit(struct new_file *file, struct error *err);
void file_discard(struct new_file *file);
