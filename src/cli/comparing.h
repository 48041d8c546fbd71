/* Comparing logs and printing the result, for `compare` and `ab`. */
#pragma once
#include "analysis/compare/result.h"
#include "cli/options.h"

struct compare_options {
	struct compare_request request;
	bool json, markdown, all, strict;
	bool force; /* The command's own --force: the HTML file may be replaced. */
};

/* --from, --to, --fail-if, --strict, --all, --json, --markdown and --html, into a zeroed struct compare_options. */
extern const struct cli_option compare_option_table[];

/* Refuses options that contradict each other, and an HTML file that is in the way, so that a command can fail before
 * it does long work. Returns OPTIONS_PARSED or the exit status. */
int compare_check_options(const struct invocation *call, const struct compare_options *options);

/* Each log is a run. Prints the comparison, and any warnings and errors, and returns the exit status. */
int compare_logs(const char *const *a, size_t a_count, const char *const *b, size_t b_count,
		 const struct compare_options *options);
/* The same for two directories, whose logs are compared in pairs of the same name. */
int compare_dirs(const char *a, const char *b, const struct compare_options *options);
/* The same for a suite of at least one workload, with one overall verdict. */
int compare_workloads(const struct workload *workloads, size_t count, const struct compare_options *options);
