/* The files that a command is asked to write. */
#pragma once
#include <stdbool.h>

#include "cli/command.h"

/* Whether an output's path, which may be NULL, is "-". */
bool is_standard_output(const char *path);
/* Fails early if `path` (may be NULL) exists or cannot be created. Returns OPTIONS_PARSED or the exit status.
 * Call it before reading anything: from then on, an input that is this same file is refused. */
int check_output(const struct invocation *call, const char *path, bool force);
