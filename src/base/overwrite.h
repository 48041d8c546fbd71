/* What not even --force may overwrite: the command's own inputs, under any name, and a log that is being written.
 * base/file.h and the readers of logs call these, so a command only has to plan its outputs. Thread-safe. */
#pragma once
#include "base/error.h"

/* Notes that the file at `path`, if there is one, is going to be replaced. Call it before reading any input. */
void overwrite_plan(const char *path);
/* It has been replaced. `real_path` has no links. */
void overwrite_done(const char *real_path);

/* -EEXIST if the input ("-" is stdin) is a planned output, or a directory that holds one. */
int overwrite_check_input(const char *path, struct error *err);
/* -EEXIST if that check has failed for this file, and -EBUSY if a log is being written to it. */
int overwrite_check_output(const char *path, struct error *err);
