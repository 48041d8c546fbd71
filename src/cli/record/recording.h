/* One recording, from the first row to the closed log: what `log` does once, and `ab` for each run. */
#pragma once
#include "cli/record/addons.h"
#include "log/write/writer.h"

struct recording_request {
	const struct invocation *call;
	struct machine_options machine;
	struct sampling_options sampling;
	const char *metrics;
	struct log_writer_config output;
	int64_t default_interval_ns; /* 0 for the usual one. */
	int64_t duration_ns, count; /* 0 for no limit. */
	bool daemon;
	char **command; /* NULL if there is none. */
	bool unattended; /* No summary or warnings; the command reads /dev/null, and its output goes to stderr. */
	struct addons *addons;
};

struct recording_result {
	int command_status; /* As a shell would give it; 0 without a command. */
	int signal; /* The last that asked wavetop to stop, or 0. */
};

/* Around a command and without -d, this opens all cards, so that the command's can be found. */
int recording_open_machine(struct machine *machine, const struct recording_request *request, struct error *err);

/* Prints any errors, and returns an exit status that leaves the command's aside. */
int recording_run(const struct machine *machine, const struct recording_request *request,
		  struct recording_result *result);
