/* wavetop top: the full-screen monitor. */
#include "cli/machine.h"
#include "ui/app/live/live.h"
#include "ui/terminal.h"

extern const struct screen gpus_screen;

struct top_options {
	struct machine_options machine;
	struct sampling_options sampling;
	const char *hang_dir;
	bool or_demo, top;
};

#define FIELD(name) .offset = offsetof(struct top_options, name)
static const struct cli_option top_option_table[] = {
	{ "on-hang", 0, "DIR", option_text, FIELD(hang_dir),
	  "save the evidence of each GPU hang in a new directory in DIR" },
	{ "or-demo", 0, NULL, option_flag, FIELD(or_demo), "if there is no AMD GPU, say so and open the demo" },
	{ "top", 0, NULL, option_flag, FIELD(top), "as in umr: the same as `wavetop top`" },
	{ 0 },
};

static int run_monitor(struct machine *machine, const struct top_options *top, bool chosen, bool fell_back)
{
	const struct monitor_config config = machine_monitor_config(&top->machine, &top->sampling);
	struct tui tui;
	struct live *live;
	struct error err;

	tui_init(&tui, machine->host->time);

	int ret = live_open(&tui, machine, &config, chosen, top->hang_dir, &live, &err);

	if (ret == 0) {
		tui_add_screens(&tui, machine->gpus.count > 1 ? &gpus_screen : NULL);
		if (fell_back)
			tui_say(&tui, "This machine has no AMD GPU to watch, so this is the demo: a simulated one.");
		ret = tui_run(&tui, &err);
	}
	tui_clear(&tui);

	bool complete = live_close(live);

	return ret < 0 ? cli_fail(&err) : complete ? EXIT_DONE : EXIT_FAILED;
}

static int run(struct invocation *call)
{
	struct top_options top = { 0 };
	int status = options_parse(call, &top);

	if (status != OPTIONS_PARSED)
		return status;

	bool chosen = !machine_default_to_all(&top.machine);
	struct machine machine;
	struct error err;
	int ret = machine_open(&machine, call, &top.machine, &err);
	bool fell_back = ret < 0 && top.or_demo && !chosen && !top.machine.demo;

	if (fell_back) {
		message_say("%s", err.text);
		message_say("opening the demo, a simulated GPU");
		top.machine.demo = "";
		ret = machine_open(&machine, call, &top.machine, &err);
	}
	if (ret < 0)
		return cli_fail(&err);
	status = terminal_check(&err) < 0 ? cli_fail(&err) : run_monitor(&machine, &top, chosen, fell_back);
	machine_close(&machine);
	return status;
}

const struct command top_command = {
	.name = "top",
	.rank = 10,
	.summary = "Watch the GPU on a full screen",
	.usage = "[OPTION...]\n\nOn the screen, ? is help and q quits.",
	.umr_flag = "--top",
	.groups = OPTION_GROUPS({ machine_option_table, offsetof(struct top_options, machine) },
				{ sampling_option_table, offsetof(struct top_options, sampling) },
				{ top_option_table, 0 }),
	.run = run,
};
