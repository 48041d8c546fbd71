/* wavetop info: one reading of every card, a self-test, or a bundle for a bug report. */
#include "base/number.h"
#include "cli/info/bundle.h"
#include "cli/info/check.h"
#include "cli/info/describe.h"
#include "cli/machine.h"

/* Long enough for a process's share to span many frames. */
#define READING_NS (500 * MILLISECOND)
#define SAVED_READING_NS (10 * MILLISECOND)

struct info_options {
	struct machine_options machine;
	struct sampling_options sampling;
	bool json, check;
	const char *bundle;
};

#define FIELD(name) .offset = offsetof(struct info_options, name)
static const struct cli_option option_table[] = {
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "check", 0, NULL, option_flag, FIELD(check), "test this machine, and say what to fix" },
	{ "bundle", 0, "DIR", option_text, FIELD(bundle), "save what a bug report needs, with no personal data" },
	{ "sysroot", 0, "DIR", option_text, FIELD(machine.sysroot), "read a bundle or a saved sysfs tree" },
	{ 0 },
};

static int print_reading(const struct gpu_list *gpus, const struct monitor_config *config, bool json)
{
	struct snapshot snapshot;
	struct error err;

	if (snapshot_take(&snapshot, gpus, config, &err) < 0)
		return cli_fail(&err);
	for (size_t i = 0; i < gpus->count; i++)
		if (monitor_warning(snapshot.monitor, i))
			message_say("%s", monitor_warning(snapshot.monitor, i));
	if (json)
		describe_as_json(stdout, &snapshot, gpus, true);
	else
		describe_as_text(stdout, &snapshot, gpus);
	snapshot_clear(&snapshot);
	return EXIT_DONE;
}

static int inform(const struct machine *machine, const struct info_options *options)
{
	struct monitor_config config = machine_monitor_config(&options->machine, &options->sampling);
	int status = EXIT_DONE;
	struct error err;

	config.interval_ns = machine->host->saved ? SAVED_READING_NS : options->sampling.interval_ns ?: READING_NS;
	config.details = config.sensors_suffice = true;
	config.processes = !machine->host->saved;
	if (options->check)
		status = check_machine(&machine->gpus, &config, options->json);
	if (!options->bundle)
		return options->check ? status : print_reading(&machine->gpus, &config, options->json);
	config.processes = false;
	if (bundle_save(options->bundle, &machine->gpus, &config, &err) < 0)
		return cli_fail(&err);
	message_say("%s: saved; `wavetop info --sysroot %s` reads it", options->bundle, options->bundle);
	return status;
}

static int run(struct invocation *call)
{
	struct info_options options = { 0 };
	int status = options_parse(call, &options);
	struct machine machine;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	if (options.machine.sysroot && (options.check || options.machine.demo))
		return cli_usage_error(call, "--sysroot cannot be used with --%s", options.check ? "check" : "demo");
	machine_default_to_all(&options.machine);
	if (machine_open(&machine, call, &options.machine, &err) < 0)
		return cli_fail(&err);
	status = inform(&machine, &options);
	machine_close(&machine);
	return status;
}

const struct command info_command = {
	.name = "info",
	.rank = 130,
	.summary = "Print one reading of every card, or test the machine",
	.usage = "[OPTION...]",
	.groups = OPTION_GROUPS({ option_table, 0 }, { machine_option_table, offsetof(struct info_options, machine) },
				{ sampling_option_table, offsetof(struct info_options, sampling) }),
	.run = run,
};
