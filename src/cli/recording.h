/* What `log` and `ab` share: the options of a recording, and its exit status. */
#pragma once
#include "cli/machine.h"
#include "record/recording.h"

struct recording_options {
	struct machine_options machine;
	struct sampling_options sampling;
	const char *metrics;
	int64_t default_interval_ns; /* 0 for the default. */
	bool follows_job; /* request.job will be set once the machine is open. */
	struct recording_request request;
};

/* --hud and --mangohud, into a struct addon_settings. */
extern const struct cli_option frame_option_table[];

/* Completes the request. With a command or a job and no -d, it opens all cards, to detect those that it uses. */
int recording_open_machine(struct machine *machine, const struct invocation *call, struct recording_options *options,
			   struct error *err);
/* Prints any error, and returns wavetop's own exit status, not the recorded command's. */
int cli_record(const struct invocation *call, const struct machine *machine, const struct recording_request *request,
	       struct recording_result *result);
