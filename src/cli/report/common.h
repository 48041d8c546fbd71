/* What the commands that read logs share. */
#pragma once
#include "analysis/run.h"
#include "cli/options.h"

struct json_object;

void say_warnings(const struct notes *warnings);
struct json_object *json_new_notes(const struct notes *notes);

/* These return OPTIONS_PARSED or the exit status. */
int check_window(const struct invocation *call, const struct run_options *options);
/* Refuses a file that is in the way or cannot be made, before any long work. `path` may be NULL. */
int check_output(const char *path, bool force);

/* Whether an output's path, which may be NULL, is "-". */
bool is_standard_output(const char *path);

/* For --to: int64_t nanoseconds, of either sign but not 0. */
option_parser option_end;
