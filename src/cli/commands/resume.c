/* wavetop resume: lets halted waves run again, whoever halted them. */

#include "cli/machine.h"
#include "core/waves/halt.h"

static int resume_card(const struct gpu *gpu)
{
	struct wave_probe probe;
	struct error err;
	int ret = wave_probe_open(&probe, gpu, &err);

	if (ret == WAVES_ASLEEP) {
		message_say("%s", err.text);
		return EXIT_DONE;
	}
	if (ret)
		return cli_fail(&err);
	ret = wave_resume(&probe, &err);
	wave_probe_close(&probe);
	if (ret)
		return cli_fail(&err);
	message_say("%s: told all waves to resume", gpu->id);
	return EXIT_DONE;
}

static int run(struct invocation *call)
{
	struct machine_options options = { 0 };
	int status = options_parse(call, &options);
	struct machine machine;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	if (options.access == ACCESS_IOCTL || options.access == ACCESS_MMIO)
		return cli_usage_error(call, "waves are resumed only through debugfs: leave out --access");
	if (machine_open(&machine, call, &options, &err))
		return cli_fail(&err);
	status = EXIT_DONE;
	for (size_t i = 0; i < machine.gpus.count; i++)
		if (resume_card(&machine.gpus.gpu[i]) != EXIT_DONE)
			status = EXIT_FAILED;
	machine_close(&machine);
	return status;
}

const struct command resume_command = {
	.name = "resume",
	.rank = 81,
	.summary = "Let halted waves run again",
	.usage = "[-d GPU]\nwavetop resumes the waves that it halts. This is for when something else left them halted.",
	.groups = OPTION_GROUPS({ machine_option_table, 0 }),
	.run = run,
};
