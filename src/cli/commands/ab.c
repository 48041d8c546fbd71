/* wavetop ab: runs two commands in turn, logs each run, and compares the two sides. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/ending.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/comparing.h"
#include "cli/output.h"
#include "cli/recording.h"
#include "record/ab/experiment.h"

#define DEFAULT_RUNS 8
#define ENOUGH_RUNS 5
#define RUNS_MAX 999
#define DEFAULT_INTERVAL_NS (100 * MILLISECOND)
#define NAME_SIZE 128

struct side_names {
	char name[EXPERIMENT_SIDES][NAME_SIZE];
};

struct ab_options {
	struct recording_options recording;
	struct compare_options compare;
	int64_t runs;
	const char *dir, *list, *prepare[EXPERIMENT_SIDES];
	struct side_names names;
};

static int option_prepare(const char *text, void *field, struct error *err)
{
	const char **prepare = field;

	if (prepare[1])
		return error_set(err, -EINVAL, "give it once for both sides, or once for A and once for B");
	prepare[prepare[0] != NULL] = text;
	return 0;
}

static int option_names(const char *text, void *field, struct error *err)
{
	char(*name)[NAME_SIZE] = ((struct side_names *)field)->name;

	memset(field, 0, sizeof(struct side_names));
	for (int side = 0; text && side < EXPERIMENT_SIDES; side++)
		text_clean(name[side], NAME_SIZE, text_next_item(name[side], NAME_SIZE, &text));
	if (text || !*name[0] || !*name[1] || !strcmp(name[0], name[1]))
		return error_set(err, -EINVAL, "give two different names, such as stock,undervolt");
	return 0;
}

#define FIELD(name) .offset = offsetof(struct ab_options, name)
static const struct cli_option option_table[] = {
	{ "runs", 0, "N", option_count, FIELD(runs), "runs of each command, after one to warm up (8)" },
	{ "names", 0, "A,B", option_names, FIELD(names), "what to call the sides (default: their commands)" },
	{ "prepare", 0, "COMMAND", option_prepare, FIELD(prepare),
	  "run this, unlogged, before each run; twice: one for each side" },
	{ "time-limit", 0, "T", option_duration, FIELD(recording.request.time_limit_ns),
	  "end each run after T, with all that it started" },
	{ "list", 0, "FILE", option_text, FIELD(list), "take traces from FILE, a path a line" },
	{ "output", 'o', "DIR", option_text, FIELD(dir), "where the logs go (default: a new directory here)" },
	{ "metrics", 0, "GLOB,...", option_text, FIELD(recording.metrics), "read and compare only these" },
	{ "force", 0, NULL, option_flag, FIELD(compare.force), "remove earlier runs in DIR; replace the HTML file" },
	{ 0 },
};

/* A trace that failed while warming up has only those runs to show. */
static struct workload workload_of(const struct trial *trial)
{
	size_t first = trial->pairs_done > 1, count = trial->pairs_done - first;

	return (struct workload){
		.name = trial->trace ? trial->trace->name : NULL,
		.paths = { (const char *const *)trial->log[0] + first, (const char *const *)trial->log[1] + first },
		.count = { count, count },
	};
}

static int compare_trials(const struct experiment *experiment, const struct compare_options *options)
{
	struct workload *all = memory_new(experiment->trial_count, sizeof(*all));
	bool failed = false;
	int status = EXIT_DONE;

	for (size_t i = 0; i < experiment->trial_count; i++) {
		all[i] = workload_of(&experiment->trial[i]);
		failed |= experiment->trial[i].failed;
	}
	message_say("the logs are in %s/", experiment->dir);
	if (experiment->traces.count)
		status = compare_workloads(all, experiment->trial_count, options);
	else if (!failed)
		status = compare_logs(all->paths[0], all->count[0], all->paths[1], all->count[1], options);
	free(all);
	if (failed && options->strict)
		return EXIT_RULE_MET;
	return status == EXIT_DONE && failed ? EXIT_FAILED : status;
}

static int run_and_compare(const struct invocation *call, const struct ab_options *options,
			   struct experiment *experiment)
{
	struct timebase *time = experiment->machine->host->time;
	int64_t now_ns = time->now(time, CLOCK_REALTIME);
	char *dir = options->dir ? memory_strdup(options->dir) : log_pick_name(NULL, "ab", now_ns, NULL);
	struct error err = { 0 };
	int status;

	for (size_t length = strlen(dir); length > 1 && dir[length - 1] == '/';)
		dir[--length] = '\0';
	experiment->dir = dir;
	if (options->runs < ENOUGH_RUNS)
		message_say("fewer than %d runs of each can show only very large differences", ENOUGH_RUNS);

	int ret = experiment_run(experiment, (uint64_t)now_ns, &err);

	if (experiment->signal) {
		message_say("stopped by a signal, so nothing is compared");
		status = EXIT_SIGNAL_BASE + experiment->signal;
	} else if (ret < 0) {
		status = err.usage ? cli_usage_error(call, "%s", err.text) : cli_fail(&err);
	} else {
		status = compare_trials(experiment, &options->compare);
	}
	free(dir);
	return status;
}

static int check_files_differ(const struct invocation *call, const struct ab_options *options)
{
	const char *html = options->compare.request.html, *log = NULL;
	char path[PATH_MAX];

	if (html && options->dir && experiment_names_log(basename(html)))
		log = text_format(path, sizeof(path), "%s/%s", options->dir, basename(html));
	return check_outputs_differ(call, (const char *[]){ options->dir, log, html }, 3);
}

static int check_options(const struct invocation *call, const struct ab_options *options)
{
	bool has_traces = options->list || call->operand_count > EXPERIMENT_SIDES;

	if (options->runs > RUNS_MAX)
		return cli_usage_error(call, "--runs '%" PRId64 "': give at most %d", options->runs, RUNS_MAX);
	if (options->dir && !*options->dir)
		return cli_usage_error(call, "-o: the name is empty");
	for (int side = 0; side < EXPERIMENT_SIDES; side++) {
		const char *prepare = options->prepare[side] ?: options->prepare[0] ?: "";

		if (!*call->operands[side])
			return cli_usage_error(call, "command %c is empty", 'A' + side);
		if (has_traces && !strstr(call->operands[side], TRACE_MARK) && !strstr(prepare, TRACE_MARK))
			return cli_usage_error(call,
					       "command %c has no " TRACE_MARK " to stand for a trace: add it, or "
					       "put each of the two commands in quotes",
					       'A' + side);
	}

	int status = check_files_differ(call, options);

	return status == OPTIONS_PARSED ? compare_check_options(call, &options->compare) : status;
}

static int describe_experiment(const struct invocation *call, struct ab_options *options, struct experiment *experiment,
			       struct error *err)
{
	int ret = options->list ? trace_list_add_listed(&experiment->traces, options->list, err) : 0;

	for (int i = EXPERIMENT_SIDES; ret == 0 && i < call->operand_count; i++)
		ret = trace_list_add(&experiment->traces, call->operands[i], err);
	for (int side = 0; side < EXPERIMENT_SIDES; side++) {
		experiment->command[side] = call->operands[side];
		experiment->prepare[side] = options->prepare[side] ?: options->prepare[0];
		experiment->name[side] = *options->names.name[side] ? options->names.name[side] : NULL;
		options->compare.request.label[side] = experiment->name[side] ?: experiment->command[side];
	}
	experiment->runs = (size_t)options->runs;
	options->recording.request.command = call->operands; /* Each run has its own. */
	options->recording.request.output.replace = options->compare.force;
	return ret;
}

static int run(struct invocation *call)
{
	struct ab_options options = {
		.recording = { .default_interval_ns = DEFAULT_INTERVAL_NS, .request.unattended = true },
		.compare.request.whole_runs = true,
		.runs = DEFAULT_RUNS,
	};
	int status = options_parse(call, &options);

	if (status != OPTIONS_PARSED || (status = check_options(call, &options)) != OPTIONS_PARSED)
		return status;

	struct machine machine;
	struct experiment experiment = { .machine = &machine };
	struct error err;

	if (describe_experiment(call, &options, &experiment, &err) < 0 ||
	    recording_open_machine(&machine, call, &options.recording, &err) < 0) {
		status = cli_fail(&err);
	} else {
		experiment.request = options.recording.request;
		status = run_and_compare(call, &options, &experiment);
		machine_close(&machine);
	}
	experiment_clear(&experiment);
	return status;
}

const struct command ab_command = {
	.name = "ab",
	.rank = 60,
	.summary = "Run two commands in turn, and say how they differ",
	.usage = "[OPTION...] 'COMMAND A' 'COMMAND B' [TRACE|DIR...]\n\n"
		 "Each is run by sh, with no input and with its output on stderr.\n"
		 "With traces, both run on each one, whose path takes the place of " TRACE_MARK ".",
	.groups = OPTION_GROUPS({ option_table, 0 }, { compare_option_table, offsetof(struct ab_options, compare) },
				{ machine_option_table, offsetof(struct ab_options, recording.machine) },
				{ sampling_option_table, offsetof(struct ab_options, recording.sampling) },
				{ frame_option_table, offsetof(struct ab_options, recording.request.addons) }),
	.operands = { .min = EXPERIMENT_SIDES, .max = ANY_OPERANDS, .form = "FILE" },
	.run = run,
};
