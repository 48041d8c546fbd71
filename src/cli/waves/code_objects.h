/* --code-object, for `waves` and `profile`. */
#pragma once
#include "cli/options.h"
#include "decode/shaders/code_object.h"

#define CODE_OBJECT_OPTIONS_MAX 256

struct code_object_options {
	const char *uri[CODE_OBJECT_OPTIONS_MAX];
	size_t count;
};

/* Into a zeroed struct code_object_options. */
extern const struct cli_option code_object_option_table[];

/* Warns on stderr of objects that are damaged but usable. Clear `objects` afterwards, also on failure. */
int code_objects_load(const struct invocation *call, const struct code_object_options *options,
		      struct code_objects *objects, struct error *err);
