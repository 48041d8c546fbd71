#include "record/ab/experiment.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "analysis/compare/schedule.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/companions.h"
#include "record/child/child.h"

/* DIR/a-001.csv and so on. The warm-ups are named so that a glob for "a-" leaves them out. */
static char *log_path(const char *dir, int side, size_t run)
{
	return run ? memory_printf("%s/%c-%03zu.csv", dir, 'a' + side, run)
		   : memory_printf("%s/warm-up-%c.csv", dir, 'a' + side);
}

bool experiment_names_log(const char *name)
{
	return !fnmatch("@([ab]-[0-9][0-9][0-9]|warm-up-[ab]).csv?(.gz)", name, FNM_EXTMATCH);
}

static int is_log_of_a_run(const struct dirent *entry)
{
	return experiment_names_log(entry->d_name);
}

/* Of any number: a longer experiment's last runs would pass for runs of this one. */
static int clear_earlier_runs(const char *dir, bool may_remove, struct error *err)
{
	struct dirent **entries = NULL;
	int count = scandir(dir, &entries, is_log_of_a_run, alphasort), ret = 0;

	for (int i = 0; i < count; i++) {
		char *path = memory_printf("%s/%s", dir, entries[i]->d_name);

		if (ret == 0 && may_remove)
			ret = log_remove(path, err);
		else if (ret == 0)
			ret = error_set(err, -EEXIST, "%s: already exists: choose another directory, or add --force",
					path);
		free(path);
		free(entries[i]);
	}
	free(entries);
	return ret;
}

static int plan_trials(struct experiment *experiment, struct error *err)
{
	int ret = 0;

	experiment->trial_count = MAX(experiment->traces.count, 1);
	experiment->trial = memory_new(experiment->trial_count, sizeof(*experiment->trial));
	for (size_t i = 0; ret == 0 && i < experiment->trial_count; i++) {
		struct trial *trial = &experiment->trial[i];

		trial->trace = experiment->traces.count ? &experiment->traces.trace[i] : NULL;
		trial->dir = trial->trace ? memory_printf("%s/%s.runs", experiment->dir, trial->trace->name)
					  : memory_strdup(experiment->dir);
		ret = clear_earlier_runs(trial->dir, experiment->request.output.replace, err);
	}
	return ret;
}

/* The words of a command for sh. Free words[2]. */
struct shell_command {
	char *words[6];
};

static struct shell_command shell_command(const char *command, const struct trace_file *trace)
{
	if (!trace)
		return (struct shell_command){ { "/bin/sh", "-c", memory_strdup(command) } };
	return (struct shell_command){ { "/bin/sh", "-c", trace_command(command), "sh", trace->path } };
}

static int prepare_run(struct experiment *experiment, const struct trial *trial, int side, struct error *err)
{
	if (!experiment->prepare[side])
		return 0;

	struct shell_command command = shell_command(experiment->prepare[side], trial->trace);
	int status = child_run(command.words, &experiment->signal, err);

	free(command.words[2]);
	if (status <= 0 || experiment->signal)
		return MIN(status, 0);
	return error_set(
		err, -ECANCELED,
		"--prepare '%s': failed with status %d, so nothing is compared: add `|| true` if that is expected",
		experiment->prepare[side], status);
}

static void announce(const struct experiment *experiment, const struct trial *trial, int side, size_t run)
{
	char letter[] = { (char)('A' + side), '\0' }, trace[256] = "", which[64] = "warming up";

	if (trial->trace)
		text_format(trace, sizeof(trace), "%s (%td of %zu), ", trial->trace->name,
			    trial - experiment->trial + 1, experiment->trial_count);
	if (run)
		text_format(which, sizeof(which), "run %zu of %zu", run, experiment->runs);
	message_say("%s%s, %s: %s", trace, experiment->name[side] ?: letter, which, experiment->command[side]);
}

static int run_once(struct experiment *experiment, struct trial *trial, int side, size_t run, struct error *err)
{
	announce(experiment, trial, side, run);

	int ret = prepare_run(experiment, trial, side, err);

	if (ret || experiment->signal)
		return ret;

	struct shell_command command = shell_command(experiment->command[side], trial->trace);
	struct recording_request request = experiment->request;
	struct recording_result result;

	request.command = command.words;
	request.command_as_typed = experiment->command[side];
	request.trace = trial->trace ? trial->trace->path : NULL;
	request.output.path = trial->log[side][run] = log_path(trial->dir, side, run);
	ret = recording_run(experiment->machine, &request, &result, err);
	free(command.words[2]);
	experiment->signal = result.signal;
	if (ret || result.signal || result.timed_out || !result.command_status)
		return ret;
	trial->failed = true;
	message_say("%s: failed with status %d, so %s: add `|| true` if that is expected", experiment->command[side],
		    result.command_status, trial->trace ? "this trace gets no more runs" : "nothing is compared");
	return 0;
}

/* In a suite the other side runs after a failure too, so that the verdict can name the side that failed. */
static int run_pair(struct experiment *experiment, struct trial *trial, int first, struct error *err)
{
	int ret = run_once(experiment, trial, first, trial->pairs_done, err);

	if (ret || experiment->signal || (trial->failed && !trial->trace))
		return ret;
	return run_once(experiment, trial, !first, trial->pairs_done++, err);
}

static int run_trial(struct experiment *experiment, struct trial *trial, uint64_t seed, struct error *err)
{
	bool *b_first = schedule_pairs(experiment->runs, seed);
	int ret = file_make_folder(trial->dir, err);

	for (int side = 0; side < EXPERIMENT_SIDES; side++)
		trial->log[side] = memory_new(experiment->runs + 1, sizeof(*trial->log[side]));
	while (ret == 0 && !experiment->signal && !trial->failed && trial->pairs_done <= experiment->runs)
		ret = run_pair(experiment, trial, trial->pairs_done && b_first[trial->pairs_done - 1], err);
	free(b_first);
	return ret;
}

int experiment_run(struct experiment *experiment, uint64_t seed, struct error *err)
{
	int ret = plan_trials(experiment, err);

	for (size_t i = 0; ret == 0 && !experiment->signal && i < experiment->trial_count; i++)
		ret = run_trial(experiment, &experiment->trial[i], seed + i, err);
	return ret;
}

void experiment_clear(struct experiment *experiment)
{
	for (size_t i = 0; i < experiment->trial_count; i++) {
		struct trial *trial = &experiment->trial[i];

		for (int side = 0; side < EXPERIMENT_SIDES; side++) {
			for (size_t run = 0; trial->log[side] && run <= experiment->runs; run++)
				free(trial->log[side][run]);
			free(trial->log[side]);
		}
		free(trial->dir);
	}
	free(experiment->trial);
	trace_list_clear(&experiment->traces);
}
