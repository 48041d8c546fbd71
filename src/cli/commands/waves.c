/* wavetop waves: what every wave is doing. All is captured before anything is printed, so that a blocked pipe holds
 * nothing. */
#include <signal.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/waves/browse.h"
#include "cli/waves/files.h"
#include "cli/waves/options.h"
#include "core/waves/inspect.h"

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };

static bool signal_waits(const void *held)
{
	sigset_t pending;

	sigpending(&pending);
	sigandset(&pending, &pending, held);
	return !sigisemptyset(&pending);
}

/* The guardian would resume the waves just after these signals ended the process. Holding them until the halt is over
 * means that the waves already run when whoever sent one sees the end. */
static int inspect(const struct gpu *gpu, const struct waves_options *options, struct wave_capture *capture,
		   struct error *err)
{
	sigset_t held, before;
	struct wave_request request = { .halt = options->halt,
					.regs = options->format.regs,
					.whole_shaders = options->format.whole_shaders,
					.cancelled = signal_waits,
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

	int ret = wave_inspect(gpu, &request, capture, err);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return ret;
}

static int check_ring(const struct gpu *gpu, const char *ring, struct error *err)
{
	char folder[HOST_PATH_MAX], file[HOST_PATH_MAX];
	int ret = driver_find_debugfs(gpu, folder, err);

	if (ret || (!strchr(ring, '/') &&
		    host_exists(gpu->host, folder, text_format(file, sizeof(file), "amdgpu_ring_%s", ring))))
		return ret;
	if (!strcmp(ring, "gfx") && host_exists(gpu->host, folder, "amdgpu_ring_gfx_0.0.0"))
		return 0;
	return error_set(err, -ENOENT, "%s: there is no ring %s: `wavetop ring` lists them; for a file, use --from",
			 gpu->id, ring);
}

static int capture_live(const struct invocation *call, const struct waves_options *options,
			struct wave_capture *capture, struct error *err)
{
	struct machine machine;
	int ret = machine_open_one(&machine, call, &options->machine, err);

	if (ret)
		return ret;
	if (options->target)
		ret = check_ring(machine.gpus.gpu, options->target, err);
	ret = ret ?: inspect(machine.gpus.gpu, options, capture, err);
	machine_close(&machine);
	return ret;
}

static int show(const struct waves_options *options, struct wave_capture *capture)
{
	struct error err;
	bool saved = options->save && !waves_save(options->save, options->force, capture, &err);
	int status = EXIT_DONE;

	if (options->tui) {
		status = waves_browse(capture, &options->format, options->from ?: capture->gpu);
	} else if (!saved || options->json) {
		waves_show(capture, &options->format, options->json);
	} else {
		waves_say_notes(capture);
		if (strcmp(options->save, "-"))
			waves_print_summary(stdout, capture);
	}
	if (options->save && !saved)
		return cli_fail(&err);
	if (saved && strcmp(options->save, "-"))
		cli_say("saved in %s: `wavetop waves --from` opens it", options->save);
	return capture->left_halted ? EXIT_FAILED : status;
}

static int run(struct invocation *call)
{
	struct waves_options options;
	struct wave_capture capture;
	struct error err;
	int status = waves_parse_options(call, &options);

	if (status != OPTIONS_PARSED)
		return status;
	if (options.save && waves_check_save(options.save, options.force, &err))
		return cli_fail(&err);
	if (options.from ? waves_load(options.from, options.chip, &capture, &err)
			 : capture_live(call, &options, &capture, &err))
		return cli_fail(&err);
	status = show(&options, &capture);
	wave_capture_clear(&capture);
	return status;
}

const struct command waves_command = {
	.name = "waves",
	.rank = 80,
	.summary = "Show where every wave stands, and what it waits for",
	.usage =
		"[RING|none] [OPTION...]\nReading a GPU's waves needs root. `wavetop waves --demo=hang --halt` needs no GPU.",
	.umr_flag = "--waves",
	.run = run,
};
