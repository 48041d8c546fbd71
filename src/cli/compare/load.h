/* From the paths on a command line to runs. */
#pragma once
#include "cli/compare/result.h"

/* Each file is a run, but rotated parts go together; a folder stands for its logs. */
int load_sides(struct result *result, const char *const *paths[2], const size_t counts[2],
	       const struct compare_options *options, struct error *err);
/* Pairs the folders' logs by name. */
int load_folders(struct result *result, const char *const folders[2], const struct compare_options *options,
		 struct error *err);
void result_clear(struct result *result);
