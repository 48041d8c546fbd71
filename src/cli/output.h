/* The files that a command is asked to write. */
#pragma once
#include <stdbool.h>

#include "cli/command.h"

/* Whether an output's path, which may be NULL, is "-". */
bool is_standard_output(const char *path);
/* These return OPTIONS_PARSED or the exit status, and skip paths that are NULL. */

/* Fails if two of the paths are one file, whether or not it exists yet. */
int check_outputs_differ(const struct invocation *call, const char *const *paths, size_t count);
/* The same, and fails early if one exists or cannot be created. Call it before reading anything: from then on, an input
 * that is one of these files is refused. */
int check_outputs(const struct invocation *call, const char *const *paths, size_t count, bool force);
