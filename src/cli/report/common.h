/* What the commands that read logs share. */
#pragma once
#include "analysis/run.h"
#include "cli/options.h"

struct json_object;

void say_warnings(const struct notes *warnings);
struct json_object *json_new_notes(const struct notes *notes);

/* Returns OPTIONS_PARSED or the exit status. */
int check_window(const struct invocation *call, const struct run_options *options);

/* For --to: int64_t nanoseconds, of either sign but not 0. */
option_parser option_end;
