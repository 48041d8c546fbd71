/* The files beside a log that belong to it: LOG.meta.json, LOG.processes, and the directory LOG.frames. The user may
 * have compressed the first two, or have compressed or unpacked the log without them. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

#define GZIP_SUFFIX ".gz"
/* wavetop neither writes nor reads these. */
#define OTHER_COMPRESSION_SUFFIXES ".zst", ".xz", ".bz2"

/* These two go by the name. */
bool log_is_compressed(const char *log_path);
bool log_is_companion(const char *path);
bool log_has_metadata(const char *log_path);
/* The name that gzip or gunzip gives the log. Free it. */
char *log_twin_path(const char *log_path);
/* The log's file with this suffix, or its twin's if the log has no metadata. Free it; NULL if there is none. */
char *log_find_companion(const char *log_path, const char *suffix);
/* Fails if an output of this command would replace the log or a companion: see base/overwrite.h. */
int log_check_not_overwritten(const char *log_path, struct error *err);

/* These act as the user behind sudo. Frames stay under the log's name, since they belong to all of its parts. */
void log_move_companions(const char *log_path, const char *part_path);
/* If gzip or gunzip has renamed a log to or from this name, renames its companions too. */
void log_reunite_companions(const char *log_path);
void log_remove_companions(const char *log_path);
/* The log too, if it exists. -EBUSY if it is being written. */
int log_remove(const char *log_path, struct error *err);
