/* The files that a command is asked to write. */
#pragma once
#include <stdbool.h>

/* Whether an output's path, which may be NULL, is "-". */
bool is_standard_output(const char *path);
/* Refuses a file that is in the way or cannot be made, before any long work, and leaves none. `path` may be NULL.
 * Returns OPTIONS_PARSED or the exit status. */
int check_output(const char *path, bool force);
