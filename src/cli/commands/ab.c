/* wavetop ab: runs two commands in turn, logs each run, and compares the two sides. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/compare/schedule.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "cli/comparing.h"
#include "cli/recording.h"
#include "record/child/subreaper.h"

#define DEFAULT_RUNS 8
#define ENOUGH_RUNS 5
#define RUNS_MAX 999
#define DEFAULT_INTERVAL_NS (100 * MILLISECOND)

enum { SIDES = 2 };

struct experiment {
	const struct invocation *call;
	struct recording_options recording;
	struct compare_options compare;
	int64_t runs;
	const char *dir;

	struct machine machine;
	char *command[SIDES][4];
	char **log[SIDES]; /* By run; that of the warm-up is first. */
};

#define FIELD(name) .offset = offsetof(struct experiment, name)
static const struct cli_option option_table[] = {
	{ "runs", 0, "N", option_count, FIELD(runs), "runs of each command, after one to warm up (8)" },
	{ "output", 'o', "DIR", option_text, FIELD(dir), "where the logs go (default: a new directory here)" },
	{ "metrics", 0, "GLOB,...", option_text, FIELD(recording.metrics), "read and compare only these" },
	{ "force", 0, NULL, option_flag, FIELD(compare.force), "replace existing logs and the HTML file" },
	{ 0 },
};

/* DIR/a-001.csv and so on. The warm-ups are named so that a glob for "a-" leaves them out. */
static int name_logs(struct experiment *experiment, const char *dir, struct error *err)
{
	int ret = 0;

	for (int side = 0; side < SIDES; side++) {
		char **log = experiment->log[side] = memory_new((size_t)experiment->runs + 1, sizeof(*log));

		for (int run = 0; run <= experiment->runs; run++) {
			log[run] = run ? memory_printf("%s/%c-%03d.csv", dir, 'a' + side, run)
				       : memory_printf("%s/warm-up-%c.csv", dir, 'a' + side);
			if (ret == 0 && !experiment->compare.force && access(log[run], F_OK) == 0)
				ret = error_set(err, -EEXIST,
						"%s: already exists: choose another directory, or add --force",
						log[run]);
		}
	}
	return ret ? ret : file_make_folder(dir, err);
}

static void free_logs(struct experiment *experiment)
{
	for (int side = 0; side < SIDES; side++) {
		for (int run = 0; run <= experiment->runs; run++)
			free(experiment->log[side][run]);
		free(experiment->log[side]);
	}
}

static int run_once(struct experiment *experiment, int side, int run)
{
	struct recording_request *request = &experiment->recording.request;
	const char *command = experiment->compare.request.label[side];
	struct recording_result result;

	if (run)
		message_say("%c, run %d of %" PRId64 ": %s", 'A' + side, run, experiment->runs, command);
	else
		message_say("%c, warming up: %s", 'A' + side, command);
	request->command = experiment->command[side];
	request->output.path = experiment->log[side][run];

	int status = cli_record(experiment->call, &experiment->machine, request, &result);

	if (result.signal) {
		message_say("stopped by a signal, so nothing is compared");
		return EXIT_SIGNAL_BASE + result.signal;
	}
	if (status == EXIT_DONE && result.command_status) {
		message_say("%s: failed with status %d, so nothing is compared: add `|| true` if that is expected",
			    command, result.command_status);
		return EXIT_FAILED;
	}
	return status;
}

static int run_pair(struct experiment *experiment, int first, int run)
{
	int status = run_once(experiment, first, run);

	return status ? status : run_once(experiment, !first, run);
}

static int run_all(struct experiment *experiment, uint64_t seed)
{
	size_t runs = (size_t)experiment->runs;
	bool *b_first = schedule_pairs(runs, seed);
	int status = run_pair(experiment, 0, 0);

	for (size_t pair = 0; status == EXIT_DONE && pair < runs; pair++)
		status = run_pair(experiment, b_first[pair], (int)pair + 1);
	free(b_first);
	return status;
}

static int run_and_compare(struct experiment *experiment)
{
	struct timebase *time = experiment->machine.host->time;
	int64_t now_ns = time->now(time, CLOCK_REALTIME);
	char *dir = experiment->dir ? memory_strdup(experiment->dir) : log_pick_name(NULL, "ab", now_ns, NULL);
	size_t runs = (size_t)experiment->runs;
	struct error err;

	for (size_t length = strlen(dir); length > 1 && dir[length - 1] == '/';)
		dir[--length] = '\0';

	int status = name_logs(experiment, dir, &err) < 0 ? cli_fail(&err) : run_all(experiment, (uint64_t)now_ns);

	if (status == EXIT_DONE) {
		message_say("the logs are in %s/", dir);
		status = compare_logs((const char *const *)experiment->log[0] + 1, runs,
				      (const char *const *)experiment->log[1] + 1, runs, &experiment->compare);
	}
	free_logs(experiment);
	free(dir);
	return status;
}

static int check_and_run(struct invocation *call, struct experiment *experiment)
{
	int status = compare_check_options(call, &experiment->compare);
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	if (experiment->runs > RUNS_MAX)
		return cli_usage_error(call, "--runs '%" PRId64 "': give at most %d", experiment->runs, RUNS_MAX);
	for (int side = 0; side < SIDES; side++) {
		char **words = experiment->command[side];

		if (!*call->operands[side])
			return cli_usage_error(call, "command %c is empty", 'A' + side);
		words[0] = "/bin/sh";
		words[1] = "-c";
		experiment->compare.request.label[side] = words[2] = call->operands[side];
	}
	experiment->recording.request.command = experiment->command[0];
	experiment->recording.request.output.replace = experiment->compare.force;
	if (recording_open_machine(&experiment->machine, call, &experiment->recording, &err) < 0)
		return cli_fail(&err);
	if (experiment->runs < ENOUGH_RUNS)
		message_say("fewer than %d runs of each can show only very large differences", ENOUGH_RUNS);
	status = run_and_compare(experiment);
	machine_close(&experiment->machine);
	return status;
}

static int run(struct invocation *call)
{
	struct experiment experiment = {
		.call = call,
		.recording = { .default_interval_ns = DEFAULT_INTERVAL_NS, .request.unattended = true },
		.compare.request.whole_runs = true,
		.runs = DEFAULT_RUNS,
	};
	int status = options_parse(call, &experiment);

	return status == OPTIONS_PARSED ? check_and_run(call, &experiment) : status;
}

const struct command ab_command = {
	.name = "ab",
	.rank = 60,
	.summary = "Run two commands in turn, and say how they differ",
	.usage = "[OPTION...] 'COMMAND A' 'COMMAND B'\n\n"
		 "Each is run by sh, with no input and with its output on stderr.",
	.groups = OPTION_GROUPS({ option_table, 0 }, { compare_option_table, offsetof(struct experiment, compare) },
				{ machine_option_table, offsetof(struct experiment, recording.machine) },
				{ sampling_option_table, offsetof(struct experiment, recording.sampling) },
				{ frame_option_table, offsetof(struct experiment, recording.request.addons) }),
	.operands = { .min = SIDES, .max = SIDES },
	.run = run,
};
