/* Two commands, run in turn and logged: once, or on each of a list of traces. */
#pragma once
#include "record/ab/traces.h"
#include "record/recording.h"

enum { EXPERIMENT_SIDES = 2 };

/* The runs on one trace. */
struct trial {
	const struct trace_file *trace; /* NULL without traces. */
	char *dir;
	char **log[EXPERIMENT_SIDES]; /* By run; that of the warm-up is first. */
	size_t pairs_done; /* With the warm-up. */
	bool failed; /* A command failed in the last pair. */
};

struct experiment {
	const struct machine *machine;
	struct recording_request request; /* For each run, but for its command and its path. */
	const char *command[EXPERIMENT_SIDES]; /* For sh, as are those that prepare. */
	const char *prepare[EXPERIMENT_SIDES], *name[EXPERIMENT_SIDES]; /* Each may be NULL. */
	struct trace_list traces;
	size_t runs;
	const char *dir;

	/* The outcome. */
	struct trial *trial;
	size_t trial_count;
	int signal; /* That stopped it, or 0. */
};

/* A command that fails ends its own trial, and is no error. Follow it with experiment_clear() in any case. */
int experiment_run(struct experiment *experiment, uint64_t seed, struct error *err);
void experiment_clear(struct experiment *experiment);
/* Whether the log of a run could have this file name. */
bool experiment_names_log(const char *name);
