/* wavetop replay: the monitor's screens over a log. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/compare/result.h"
#include "base/text.h"
#include "cli/machine.h"
#include "ui/app/replay/player.h"
#include "ui/terminal.h"

extern const struct screen compare_screen;

struct replay_options {
	struct run_options run;
	const char *other;
};

#define FIELD(name) .offset = offsetof(struct replay_options, name)
static const struct cli_option replay_option_table[] = {
	{ "device", 'd', "GPU", option_cards, FIELD(run.reader.gpu),
	  "only these cards of the log: an index, a PCI slot or a list" },
	{ "vs", 0, "LOG", option_text, FIELD(other), "open on the comparison of the log (A) with this one (B)" },
	{ 0 },
};

struct logs {
	const char *const *path;
	size_t count;
};

static int refuse_pipes(const struct logs *logs, struct error *err)
{
	struct stat status;

	for (size_t i = 0; i < logs->count; i++)
		if (!strcmp(logs->path[i], "-") ||
		    (stat(logs->path[i], &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)))
			return error_set(err, -ESPIPE, "%s: replay needs a seekable file: save the log to a file first",
					 logs->path[i]);
	return 0;
}

static int compare_two(struct tui *tui, const struct logs sides[2], const struct run_options *options,
		       struct error *err)
{
	const char *const *paths[2] = { sides[SIDE_A].path, sides[SIDE_B].path };
	struct result result = { 0 };
	int ret = load_sides(&result, paths, (const size_t[]){ sides[SIDE_A].count, sides[SIDE_B].count },
			     &(struct compare_request){ .run = *options }, err);

	if (ret == 0) {
		for (int side = SIDE_A; side <= SIDE_B; side++)
			text_clean(tui->log_names[side], sizeof(tui->log_names[side]), result.label[side]);
		tui->two_logs = result.comparison[0];
		tui->simulated = tui->two_logs->simulated;
		result.comparison[0] = NULL;
	}
	result_clear(&result);
	return ret;
}

static int open_player(struct tui *tui, const struct logs *logs, const struct replay_options *options,
		       struct player **player, struct error *err)
{
	struct run_options with_processes = options->run;
	struct row_source *playing = NULL, *scanning = NULL;
	int ret = refuse_pipes(logs, err);

	with_processes.reader.processes = true;
	if (ret == 0)
		ret = run_open(logs->path, logs->count, &with_processes, &playing, err);
	if (ret == 0)
		ret = terminal_check(err);
	if (ret == 0 && options->other)
		ret = compare_two(tui, (const struct logs[]){ *logs, { &options->other, 1 } }, &options->run, err);
	if (ret == 0)
		ret = run_open(logs->path, logs->count, &options->run, &scanning, err);
	if (ret == 0)
		*player = player_new(tui, playing, scanning);
	else
		source_free(playing);
	return ret;
}

static int run(struct invocation *call)
{
	struct replay_options options = { 0 };
	int status = options_parse(call, &options);

	if (status != OPTIONS_PARSED)
		return status;

	const struct logs logs = { (const char *const *)call->operands, (size_t)call->operand_count };
	struct player *player = NULL;
	struct error err;
	struct tui tui;

	tui_init(&tui, timebase_real());

	int ret = open_player(&tui, &logs, &options, &player, &err);

	if (ret == 0) {
		tui_add_screens(&tui, options.other ? &compare_screen : NULL);
		ret = tui_run(&tui, &err);
	}
	tui_clear(&tui);
	if (tui.two_logs)
		comparison_free(tui.two_logs);
	int closed = player ? player_close(player, ret < 0 ? NULL : &err) : 0;

	return ret < 0 || closed < 0 ? cli_fail(&err) : EXIT_DONE;
}

const struct command replay_command = {
	.name = "replay",
	.rank = 30,
	.summary = "Play a log back on the monitor's screens",
	.usage =
		"LOG... [OPTION...]\n\nSeveral files, or a directory, are the parts of one run. On the screen, ? is help and q quits.",
	.groups = OPTION_GROUPS({ replay_option_table, 0 }),
	.operands = { .min = 1, .max = ANY_OPERANDS, .form = "LOG" },
	.run = run,
};
