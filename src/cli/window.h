/* --from and --to, for the commands that read logs. */
#pragma once
#include "analysis/run.h"
#include "cli/options.h"

/* Returns OPTIONS_PARSED or the exit status. */
int check_window(const struct invocation *call, const struct run_options *options);

/* Both take a duration of either sign, or a time. The field is a struct run_options. */
option_parser option_from, option_to;
