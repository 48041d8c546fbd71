/* wavetop capture: saves now what the hang recorder would. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/machine.h"
#include "record/hang/recorder.h"
#include "record/hang/snapshot.h"

/* Enough for a few rows of load and sensors, and for each process's share. */
#define SAMPLING_NS (600 * MILLISECOND)
#define ROW_NS (200 * MILLISECOND)

struct capture_options {
	struct machine_options machine;
	bool halt;
};

static const struct cli_option capture_option_table[] = {
	{ "halt", 0, NULL, option_flag, .offset = offsetof(struct capture_options, halt),
	  "halt the waves for a moment, to save their GPRs too" },
	{ 0 },
};

static int sample(const struct machine *machine, const struct machine_options *options, struct hang_recorder *recorder,
		  struct monitor **out, struct error *err)
{
	struct monitor_config config =
		machine_monitor_config(options, &(struct sampling_options){ .interval_ns = ROW_NS });

	config.processes = config.sensors_suffice = true;

	int ret = monitor_new(&machine->gpus, &config, out, err);

	if (ret < 0)
		return ret;

	struct monitor *monitor = *out;

	ret = monitor_start(monitor, err);
	if (ret == 0)
		timebase_sleep_until(machine->host->time, host_now(machine->host) + SAMPLING_NS);
	monitor_stop(monitor, true);
	for (struct row *row; (row = monitor_take(monitor)); row_free(row))
		hang_recorder_see_row(recorder, row);
	return ret;
}

static int finish(struct hang_capture *capture, const struct hang_setup *setup)
{
	struct error err;
	int status = snapshot_save(capture, setup, NULL, &err) < 0 ? cli_fail(&err) : EXIT_DONE;
	char card[GPU_ID_MAX + 2];

	text_format(card, sizeof(card), "%s: ", setup->gpu->id);
	notes_say(&capture->evidence.record.notes, card);
	notes_say(&capture->evidence.waves.notes, card);
	if (capture->path) {
		text_print(stdout, capture->path);
		putchar('\n');
		message_say("%s: saved; `wavetop decode` on that directory explains it", setup->gpu->id);
	}
	return capture->evidence.waves.left_halted ? EXIT_FAILED : status;
}

/* Every card is read before any is saved, and saved before the slower sampling, in case the machine dies. */
static int capture_all(const struct machine *machine, const struct capture_options *options, const char *parent)
{
	const struct gpu_list *gpus = &machine->gpus;
	struct hang_capture *capture = memory_new(gpus->count, sizeof(*capture));
	struct hang_recorder *recorder = hang_recorder_new_idle(parent, gpus);
	struct monitor *monitor = NULL;
	int status = EXIT_DONE;
	struct error err;

	for (size_t i = 0; i < gpus->count; i++)
		snapshot_read(&capture[i], &gpus->gpu[i], options->halt);
	for (size_t i = 0; i < gpus->count; i++)
		capture_save(&capture[i], parent, &gpus->gpu[i], NULL); /* The next attempt reports a failure. */

	bool sampled = sample(machine, &options->machine, recorder, &monitor, &err) == 0;

	for (size_t i = 0; i < gpus->count; i++) {
		if (!sampled)
			hang_record_note(&capture[i].evidence.record, "no samples: %s", err.text);
		if (finish(&capture[i], hang_recorder_card(recorder, i)) != EXIT_DONE)
			status = EXIT_FAILED;
		capture_clear(&capture[i]);
	}
	json_object_put(hang_recorder_finish(recorder));
	monitor_free(monitor);
	free(capture);
	return status;
}

static int run(struct invocation *call)
{
	struct capture_options options = { 0 };
	int status = options_parse(call, &options);
	struct machine machine;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;

	const char *parent = call->operands[0];

	if (!*parent || !strcmp(parent, "-"))
		return cli_usage_error(call, "'%s': give a directory, such as hangs", parent);
	machine_default_to_all(&options.machine);
	if (machine_open(&machine, call, &options.machine, &err))
		return cli_fail(&err);
	status = capture_check_parent(parent, &err) < 0 ? cli_fail(&err) : capture_all(&machine, &options, parent);
	machine_close(&machine);
	return status;
}

const struct command capture_command = {
	.name = "capture",
	.rank = 115,
	.summary = "Save the waves, rings and registers now, as after a hang",
	.usage = "DIR [--halt] [-d GPU]\n"
		 "Makes a new directory in DIR for each card, and prints its name. Without root it\n"
		 "holds only the status registers and the sensors.",
	.groups = OPTION_GROUPS({ capture_option_table, 0 },
				{ machine_option_table, offsetof(struct capture_options, machine) }),
	.operands = { .min = 1, .max = 1, .form = "DIR" },
	.run = run,
};
