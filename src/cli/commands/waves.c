/* wavetop waves: what each wave is doing. Captures before printing, so a blocked pipe cannot keep waves halted. */
#include <signal.h>

#include "base/memory.h"
#include "cli/output.h"
#include "cli/waves/options.h"
#include "decode/waves/files.h"
#include "ui/screens/waves.h"
#include "ui/terminal.h"

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

static bool signal_pending(const void *held)
{
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, held);
	return !sigisemptyset(&pending);
}

/* The guardian would resume the waves only just after these signals killed the process. Blocking them during the halt
 * means that the waves are running by the time the process exits. */
static int inspect(const struct gpu *gpu, const struct waves_options *options, struct wave_capture *capture,
		   struct error *err)
{
	sigset_t held, before;
	struct wave_request request = { .halt = options->halt,
					.regs = options->format.regs,
					.whole_shaders = options->format.whole_shaders,
					.cancelled = signal_pending,
					.context = &held };

	sigemptyset(&held);
	pthread_sigmask(SIG_BLOCK, NULL, &before);
	for (size_t i = 0; options->halt && i < ARRAY_SIZE(ending_signals); i++) {
		struct sigaction action;

		if (!sigaction(ending_signals[i], NULL, &action) && action.sa_handler != SIG_IGN &&
		    !sigismember(&before, ending_signals[i]))
			sigaddset(&held, ending_signals[i]);
	}
	pthread_sigmask(SIG_BLOCK, &held, NULL);

	int ret = shader_inspect(gpu, &request, &options->search, capture, err);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

static int capture_live(const struct invocation *call, const struct waves_options *options,
			struct wave_capture *capture, struct error *err)
{
	struct machine machine;
	int ret = machine_open_one(&machine, call, &options->machine, err);

	if (ret)
		return ret;
	ret = inspect(machine.gpus.gpu, options, capture, err);
	machine_close(&machine);
	return ret;
}

static int show(const struct waves_options *options, struct wave_capture *capture)
{
	struct error err;
	bool saved = options->save && !waves_save(options->save, options->force, capture, &err);
	int status = EXIT_DONE;

	if (options->tui) {
		struct error why;

		if (waves_browse(capture, &options->format, options->from ?: capture->gpu, &why) < 0)
			status = cli_fail(&why);
	} else if (!saved || options->json) {
		waves_show(stdout, capture, &options->format, options->json);
	} else {
		notes_say(&capture->notes, "");
		if (!is_standard_output(options->save)) {
			waves_print_summary(stdout, capture);
			waves_print_shaders(stdout, capture, options->format.bits);
			waves_print_queues(stdout, &capture->queues);
		}
	}
	if (options->save && !saved)
		return cli_fail(&err);
	if (saved && !is_standard_output(options->save))
		message_say("saved in %s: `wavetop waves --from` opens it", options->save);
	return capture->left_halted ? EXIT_FAILED : status;
}

static int take(const struct invocation *call, struct waves_options *options, struct wave_capture *capture,
		struct error *err)
{
	struct code_objects objects;
	int ret = code_objects_load(call, &options->code_objects, &objects, err);

	options->search.objects = &objects;
	if (!ret)
		ret = options->from ? waves_load(options->from, options->chip, capture, err)
				    : capture_live(call, options, capture, err);
	if (!ret && options->from)
		shader_name_saved(capture, &objects);
	options->search.objects = NULL;
	code_objects_clear(&objects);
	return ret;
}

static int run(struct invocation *call)
{
	struct waves_options options = { 0 };
	struct wave_capture capture;
	struct error err;
	int status = waves_parse_options(call, &options);

	/* Check first what would fail later, so that the GPU is not halted for nothing. */
	if (status != OPTIONS_PARSED ||
	    (status = check_outputs(call, &options.save, 1, options.force)) != OPTIONS_PARSED)
		return status;
	if (options.tui && terminal_check(&err))
		return cli_fail(&err);
	if (take(call, &options, &capture, &err))
		return cli_fail(&err);
	status = show(&options, &capture);
	wave_capture_clear(&capture);
	return status;
}

const struct command waves_command = {
	.name = "waves",
	.rank = 80,
	.summary = "Show where every wave is, and what it waits for",
	.usage = "[RING|uq|VMID@ADDR.SIZE|none] [OPTION...]\n"
		 "The operand says where to look for each wave's shader: in a ring, the user\n"
		 "queues, a buffer (hexadecimal; SIZE in bytes) or nowhere. Without it, in all\n"
		 "rings and queues.\n"
		 "Reading a GPU's waves needs root. `wavetop waves --demo=hang --halt` needs no GPU.",
	.umr_flag = "--waves",
	.groups = OPTION_GROUPS({ waves_option_table, 0 },
				{ code_object_option_table, offsetof(struct waves_options, code_objects) },
				{ machine_option_table, offsetof(struct waves_options, machine) }),
	.operands = { .max = 1, .form = "RING|uq|none" },
	.run = run,
};
