/* One recording, from the first row to the closed log: what `log` does once, and `ab` for each run. */
#pragma once
#include "core/jobs/job.h"
#include "log/write/writer.h"
#include "record/addons.h"

struct recording_request {
	struct monitor_config config; /* The recording sets what concerns processes. */
	bool interval_given;
	bool find_card; /* The machine has all cards, and the log is to have those that the command uses. */
	struct log_writer_config output;
	int64_t duration_ns, count; /* 0 for no limit. */
	bool daemon;
	char **command; /* NULL if there is none. */
	const char *command_as_typed, *trace; /* For the metadata, if `command` is a shell that runs them. Or NULL. */
	int64_t time_limit_ns; /* After which the command and its descendants are ended; 0 for none. */
	struct job *job; /* Followed in place of a command; NULL if there is none. */
	bool unattended; /* No summary or warnings; the command reads /dev/null, and its output goes to stderr. */
	struct addon_settings addons;
};

struct recording_result {
	int command_status; /* As a shell would give it; 0 without a command. */
	bool timed_out;
	int signal; /* The last that asked wavetop to stop, or 0. */
};

/* `result` is set on failure too. */
int recording_run(const struct machine *machine, const struct recording_request *request,
		  struct recording_result *result, struct error *err);
