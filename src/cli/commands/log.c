/* wavetop log: rows to a file or a pipe, alone or around a command. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/recording.h"
#include "host/linux.h"
#include "log/companions.h"
#include "log/processes/process_log.h"
#include "log/read/reader.h"

#define ROTATE_BYTES_MAX 1e18
#define STEM_MAX 48

struct log_options {
	struct recording_options recording;
	const char *output, *cgroup;
	int64_t pid;
	int format; /* 0 if not given, else 1 + enum log_encoding. */
};

/* 10M is a size and 10m is minutes; the case of any other unit does not matter. */
static bool parse_size(const char *text, int64_t *bytes)
{
	static const char *const spellings[][3] = {
		{ "B", "B", "B" }, { "K", "KB", "KiB" }, { "M", "MB", "MiB" }, { "G", "GB", "GiB" }
	};
	const char *unit = text + strspn(text, "0123456789.");
	char digits[NUMBER_TEXT_MAX];
	double value;

	if (!strcmp(unit, "m") ||
	    !number_parse(text_format(digits, sizeof(digits), "%.*s", (int)(unit - text), text), &value))
		return false;
	for (size_t power = 0; power < ARRAY_SIZE(spellings); power++, value *= 1024) {
		for (size_t i = 0; i < ARRAY_SIZE(spellings[power]); i++) {
			if (!strcasecmp(unit, spellings[power][i]) && value >= 1 && value <= ROTATE_BYTES_MAX) {
				*bytes = (int64_t)value;
				return true;
			}
		}
	}
	return false;
}

static int option_rotate(const char *text, void *field, struct error *err)
{
	struct log_writer_config *output = field;

	output->rotate_bytes = output->rotate_ns = 0;
	if (parse_size(text, &output->rotate_bytes) || option_duration(text, &output->rotate_ns, NULL) == 0)
		return 0;
	return error_set(err, -EINVAL, "give a size such as 500K, 10M or 1G, or a duration such as 10m or 8h");
}

#define FIELD(name) .offset = offsetof(struct log_options, name)
static const struct cli_option option_table[] = {
	{ "output", 'o', "FILE", option_text, FIELD(output),
	  "where to write; FILE.gz compresses, DIR/ picks a name, - is stdout" },
	{ "duration", 0, "T", option_duration, FIELD(recording.request.duration_ns), "stop after this long" },
	{ "count", 0, "N", option_count, FIELD(recording.request.count), "stop after N rows of each card" },
	{ "pid", 0, "PID", option_count, FIELD(pid), "follow a running process and its children, and end with it" },
	{ "cgroup", 0, "DIR", option_text, FIELD(cgroup), "follow a cgroup, such as a container's, until it is empty" },
	{ "metrics", 0, "GLOB,...", option_text, FIELD(recording.metrics),
	  "read and write only these, such as 'clock.*'" },
	{ "format", 0, "FORMAT", NULL, FIELD(format), "csv, or jsonl, which has the processes too",
	  CHOICES(log_encoding_names, .first = 1) },
	{ "force", 0, NULL, option_flag, FIELD(recording.request.output.replace), "replace an existing log" },
	{ "append", 0, NULL, option_flag, FIELD(recording.request.output.append), "add to an existing log" },
	{ "rotate", 0, "SIZE|T", option_rotate, FIELD(recording.request.output),
	  "begin a new part after 10M of rows, say, or 1h" },
	{ "keep", 0, "N", option_count, FIELD(recording.request.output.keep),
	  "remove all but the last N finished parts" },
	{ "daemon", 0, NULL, option_flag, FIELD(recording.request.daemon),
	  "on SIGHUP, reopen the file instead of stopping" },
	{ 0 },
};

static const struct cli_option addon_option_table[] = {
	{ "on-hang", 0, "DIR", option_text, .offset = offsetof(struct addon_settings, hang_dir),
	  "save the evidence of each GPU hang in a new directory in DIR" },
	{ "prometheus", 0, "FILE", option_text, .offset = offsetof(struct addon_settings, prometheus_path),
	  "keep FILE current for node_exporter's textfile collector" },
	{ "export-processes", 0, NULL, option_flag, .offset = offsetof(struct addon_settings, prometheus_processes),
	  "with --prometheus, also the 32 busiest processes of each card" },
	{ 0 },
};

static bool is_dir(const char *path)
{
	return text_ends_with(path, "/") || path_is_dir(path);
}

static bool to_stdout(const struct log_options *options)
{
	return options->output ? !strcmp(options->output, "-") : !options->recording.request.command;
}

static bool picks_name(const struct log_options *options)
{
	return !to_stdout(options) && (!options->output || is_dir(options->output));
}

/* NULL if the options make sense together. */
static const char *option_conflict(const struct log_options *options)
{
	const struct recording_request *request = &options->recording.request;
	bool rotates = request->output.rotate_bytes || request->output.rotate_ns;

	if (request->command && !*request->command)
		return "a command must follow --";
	if (!!request->command + !!options->pid + !!options->cgroup > 1)
		return "choose one of --pid, --cgroup and a command";
	if (options->pid > INT_MAX)
		return "--pid: no process has so high a number";
	if (options->cgroup && !*options->cgroup)
		return "--cgroup: the path is empty";
	if (request->addons.prometheus_processes && !request->addons.prometheus_path)
		return "--export-processes needs --prometheus FILE";
	if (request->output.append && (to_stdout(options) || picks_name(options)))
		return "--append needs -o FILE";
	if (rotates && to_stdout(options))
		return "--rotate needs -o FILE";
	if (request->output.keep && !rotates)
		return "--keep needs --rotate";
	if (request->daemon && request->command)
		return "--daemon cannot be used with a command";
	return NULL;
}

/* Under Steam the command is only a launcher, so the game's number says more. */
static char *name_stem(char stem[STEM_MAX], char *const *command)
{
	const char *game = getenv("SteamAppId");

	if (command && game && *game)
		text_format(stem, STEM_MAX, "steam-%s", game);
	else
		text_copy(stem, STEM_MAX, command ? basename(command[0]) : "wavetop");
	for (char *at = stem; *at; at++)
		if (!strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789", *at))
			*at = at > stem && *at == '-' ? '-' : '_';
	return stem;
}

static void warn_of_other_compression(const struct log_writer_config *output)
{
	static const char *const suffixes[] = { OTHER_COMPRESSION_SUFFIXES };

	for (size_t i = 0; output->path && i < ARRAY_SIZE(suffixes); i++)
		if (text_ends_with(output->path, suffixes[i]))
			message_say(
				"warning: %s will be plain %s, in spite of its name: only a name that ends in .gz compresses",
				output->path, output->encoding == LOG_JSONL ? "JSON Lines" : "CSV");
}

static int record_on(const struct invocation *call, const struct machine *machine, struct log_options *options)
{
	struct recording_request *request = &options->recording.request;
	struct timebase *time = machine->host->time;
	struct recording_result result;
	char stem[STEM_MAX], *picked = NULL;
	struct error err;

	if (options->format)
		request->output.encoding = (enum log_encoding)(options->format - 1);
	else if (options->output &&
		 (text_ends_with(options->output, ".jsonl") || text_ends_with(options->output, ".jsonl.gz")))
		request->output.encoding = LOG_JSONL;
	if (picks_name(options)) {
		if (options->output && file_make_folder(options->output, &err) < 0)
			return cli_fail(&err);
		picked = log_pick_name(options->output, name_stem(stem, request->command),
				       time->now(time, CLOCK_REALTIME), log_encoding_names[request->output.encoding]);
	}
	if (machine->chosen_among)
		message_say(
			"logging %sGPU %d (%s, %s), one of %zu: choose with -d INDEX,... or -d all; `wavetop info` lists them",
			request->addons.prometheus_path ? "and exporting only " : "", machine->gpus.gpu[0].index,
			machine->gpus.gpu[0].id, machine->gpus.gpu[0].name, machine->chosen_among);
	request->output.path = to_stdout(options) ? NULL : picked ?: options->output;
	request->output.tells_growth = true;
	warn_of_other_compression(&request->output);

	int status = cli_record(call, machine, request, &result);

	free(picked);
	return result.command_status ?: status;
}

static int open_job(struct job *job, struct host *host, const struct log_options *options, struct error *err)
{
	return options->pid ? job_open_pid(job, host, (int)options->pid, err)
			    : job_open_cgroup(job, host, options->cgroup, err);
}

static int record_job(const struct invocation *call, const struct machine *machine, struct log_options *options)
{
	struct host *real = NULL;
	struct error err;
	struct job job;
	int ret = open_job(&job, machine->host, options, &err);

	if (ret < 0 && options->recording.machine.demo) {
		real = host_linux_new();
		ret = open_job(&job, real, options, &err);
	}
	options->recording.request.job = &job;

	int status = ret < 0 ? cli_fail(&err) : record_on(call, machine, options);

	options->recording.request.job = NULL;
	if (ret == 0)
		job_close(&job);
	if (real)
		HOST_CALL(real, free);
	return status;
}

static int check_files_differ(const struct invocation *call, const struct log_options *options)
{
	const char *exported = options->recording.request.addons.prometheus_path, *log = options->output;
	char meta[PATH_MAX], processes[PATH_MAX];

	if (!exported || !log)
		return OPTIONS_PARSED;
	text_format(meta, sizeof(meta), "%s" LOG_META_SUFFIX, log);
	text_format(processes, sizeof(processes), "%s" PROCESS_LOG_SUFFIX, log);
	return check_outputs_differ(call, (const char *[]){ log, meta, processes, exported }, 4);
}

static int check_and_record(struct invocation *call, struct log_options *options)
{
	struct machine machine;
	struct error err;

	options->recording.request.command = call->after_dashes;
	options->recording.follows_job = options->pid || options->cgroup;
	if (call->operand_count && call->operands != call->after_dashes)
		return options_refuse_operand(call, call->operands[0], "put -o before a file, or -- before a command");
	if (option_conflict(options))
		return cli_usage_error(call, "%s", option_conflict(options));

	int status = check_files_differ(call, options);

	if (status != OPTIONS_PARSED)
		return status;
	if (recording_open_machine(&machine, call, &options->recording, &err) < 0)
		return cli_fail(&err);
	status = (options->recording.follows_job ? record_job : record_on)(call, &machine, options);
	machine_close(&machine);
	return status;
}

static int run(struct invocation *call)
{
	struct log_options options = { 0 };
	int status = options_parse(call, &options);

	return status == OPTIONS_PARSED ? check_and_record(call, &options) : status;
}

const struct command log_command = {
	.name = "log",
	.rank = 20,
	.summary = "Record to CSV or JSON Lines, alone or around a command",
	.usage = "[OPTION...] [-- COMMAND [ARG...]]\n\n"
		 "With a command, it records until the command's last descendant ends, and exits with its status.\n"
		 "SIGUSR1 sets a marker.",
	.groups = OPTION_GROUPS({ machine_option_table, offsetof(struct log_options, recording.machine) },
				{ sampling_option_table, offsetof(struct log_options, recording.sampling) },
				{ option_table, 0 },
				{ frame_option_table, offsetof(struct log_options, recording.request.addons) },
				{ addon_option_table, offsetof(struct log_options, recording.request.addons) }),
	.operands = { .max = ANY_OPERANDS, .are_command = true },
	.run = run,
};
