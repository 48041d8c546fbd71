/* Something that `log` and `ab` do besides writing rows is addons/NAME.c, which defines `const struct addon
 * NAME_addon`. Its state is `state_size` zeroed bytes, which are also the target of its options. Any function may be
 * NULL. */
#pragma once
#include "base/dict.h"
#include "cli/machine.h"

struct json_object;

/* What a recording is about to do. */
struct recording_plan {
	const struct machine *machine;
	const char *log_path; /* NULL for standard output. */
	bool replace; /* --force */
	bool interval_given;
	struct monitor_config *config; /* An add-on may ask for more, or for shorter rows. */
	char **command; /* NULL if there is none. An add-on may point this at a longer list of its own. */
	struct dict *environment; /* Variables to set for the command. */
};

struct addon {
	const struct cli_option *options;
	size_t state_size;
	bool in_ab; /* Whether `ab` offers it too; there, prepare() to finish() come once a run. */
	/* If this is false after the options are read, nothing more is called. */
	bool (*wanted)(const void *state);
	/* Before the monitor is made. -EINVAL is bad usage. If it succeeds, finish() follows whatever else fails. */
	int (*prepare)(void *state, struct recording_plan *plan, struct error *err);
	/* When the monitor runs, before the command starts. */
	int (*start)(void *state, struct monitor *monitor, struct error *err);
	/* Before the row is written, so it may add an event. It must not block. */
	void (*see_row)(void *state, struct row *row);
	/* After the last row. `meta` is the log's metadata, to add to; NULL if the recording never began. */
	void (*finish)(void *state, struct json_object *meta);
};
