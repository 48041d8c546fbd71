/* Fails the host's calls one by one under each command. docs/development.md says what must hold, and how to widen it.
 */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/json.h"
#include "cli/command.h"
#include "registry.h"
#include "support/trial.h"
#include "test.h"

#define FINDING_MAX 512
#define STORY_MAX 1024

static const struct scenario scenarios[] = {
	{ "navi31", "full", "info --json --rate 20", PRINTS_JSON },
	{ "hawaii-radeon", "full", "info --rate 20", AS_USER },
	{ "navi23", "idle", "info --json --rate 20", ASLEEP | PRINTS_JSON },
	{ "mi300x", "rocm", "info --json", PRINTS_JSON },
	{ "polaris10", "full", "info --check --rate 5", 0 },
	{ "renoir", "full", "info --bundle bundle --rate 20", 0 },
	{ "mi210", "rocm", "log --count 2 --rate 10 --format jsonl", PRINTS_JSON },
	{ "vega10", "full", "log --count 2 --rate 10 -o log.csv --prometheus log.prom --access debugfs", OLD_KERNEL },
	{ "navi23", "idle", "log --count 2 --rate 10", ASLEEP },
	{ "renoir", "hang", "log --count 3 --rate 5 --metrics gpu.* --on-hang hangs", 0 },
	{ "navi23", "idle", "log --count 1 --rate 5 --metrics gpu.* --on-hang hangs", ASLEEP },
	{ "renoir", "hang", "capture hangs", 0 },
	{ "navi23", "idle", "capture hangs", ASLEEP },
	{ "tahiti", "full", "log --count 1 -i 10ms --access mmio --metrics gpu.*", 0 },
	{ "navi31", "full", "get {{\"temp\":\"{temp.edge_c}\",\"gpu.busy_pct\":\"{gpu.busy_pct}\"}} --rate 20",
	  PRINTS_JSON },
	{ "navi23", "idle", "get {gpu.busy_pct},{power.gpu_w} --count 2 --rate 10", ASLEEP },
	{ "navi21", "full", "ab --runs 1 --rate 10 --metrics gpu.* : :", 0 },
	{ "navi48", "full", "top --rate 10", ON_TERMINAL | AS_USER },
	{ "renoir", "hang", "waves --json", PRINTS_JSON },
	{ "navi23", "hang", "waves --halt --regs general --save waves.json", WRITES_REGISTERS },
	{ "navi23", "idle", "waves", ASLEEP },
	{ "mi210", "rocm", "waves uq --json", PRINTS_JSON },
	{ "renoir", "full", "profile --duration 20ms", 0 },
	{ "navi23", "full", "profile --duration 20ms --halt --folded", WRITES_REGISTERS },
	{ "mi210", "hang", "resume", WRITES_REGISTERS },
	{ "navi21", "hang", "ring --json", PRINTS_JSON },
	{ "navi31", "hang", "mem walk 3@0x80010012c100 --json", PRINTS_JSON },
	{ "navi31", "hang", "mem packets 3@0x800100002100.80 --json", PRINTS_JSON },
	{ "vega10", "hang", "mem disasm 3@0x80010012c100", 0 },
	{ "navi31", "full", "reg read GRBM_STATUS TA_STATUS --json", PRINTS_JSON },
	{ "navi21", "full", "reg watch GRBM_STATUS --count 2", AS_USER },
	{ "navi21", "idle", "reg write --force GCVM_CONTEXT9_CNTL.PAGE_TABLE_DEPTH 1", WRITES_REGISTERS },
};

/* With fewer samples left, a bit that is not always set may never be met. */
static bool may_become_zero(const char *key, struct json_object *sound)
{
	return !strcmp(key, "samples") || (strchr(key, '.') && text_ends_with(key, "_pct") &&
					   !text_after(key, "driver.") && json_object_get_double(sound) < 100);
}

/* A number that a failure has turned into 0. Lists that changed their length no longer line up. */
static bool has_false_zero(struct json_object *sound, struct json_object *got, char where[FINDING_MAX])
{
	if (json_object_is_type(sound, json_type_object) && json_object_is_type(got, json_type_object)) {
		json_object_object_foreach(sound, key, value)
		{
			if (!may_become_zero(key, value) &&
			    has_false_zero(value, json_object_object_get(got, key), where))
				return text_append(where, FINDING_MAX, " in %s", key);
		}
	} else if (json_object_is_type(sound, json_type_array) && json_object_is_type(got, json_type_array)) {
		size_t length = json_object_array_length(sound);

		for (size_t i = 0; length == json_object_array_length(got) && i < length; i++)
			if (has_false_zero(json_object_array_get_idx(sound, i), json_object_array_get_idx(got, i),
					   where))
				return true;
	} else if (sound && got) {
		const char *text = json_object_get_string(got);
		char *end;

		return strtod(text, &end) == 0 && end > text && !*end &&
		       strtod(json_object_get_string(sound), NULL) != 0;
	}
	return false;
}

/* One document a line, as a list. NULL if a line is not JSON. */
static struct json_object *parse_lines(const char *text)
{
	struct json_object *list = json_object_new_array();

	for (; *text; text += strcspn(text, "\n"), text += *text != '\0') {
		if (!json_push(list, json_tokener_parse(text))) {
			json_object_put(list);
			return NULL;
		}
	}
	return list;
}

static const char *judge_json(const struct trial *sound, const struct trial *trial)
{
	static char finding[FINDING_MAX];

	if (!strcmp(sound->output, trial->output))
		return NULL;

	struct json_object *want = parse_lines(sound->output), *got = parse_lines(trial->output);
	bool zero = has_false_zero(want, got, text_copy(finding, sizeof(finding), "unknown is given as 0"));

	json_object_put(want);
	json_object_put(got);
	return !got ? "the output is not JSON" : zero ? finding : NULL;
}

static const char *judge_words(const struct trial *trial)
{
	static const char *const slips[] = { "(null)", ": Success", "Unknown error", "nan ", "nan,", "nan\n" };

	for (size_t i = 0; i < ARRAY_SIZE(slips); i++)
		if (strstr(trial->messages, slips[i]) || strstr(trial->output ?: "", slips[i]))
			return "it prints a value that was never set";
	if (strstr(trial->messages, "wavetop: \n") || strstr(trial->messages, ": : "))
		return "a message is empty";
	return NULL;
}

static const char *judge_harm(const struct scenario *scenario, const struct trial *trial, bool lasting)
{
	const struct sim_counts *counts = &trial->audit.counts;
	bool owned_up = lasting && trial->status == EXIT_FAILED && strstr(trial->messages, "wavetop resume");

	if (trial->open_on_host || trial->open_here)
		return "a descriptor is left open";
	if (counts->file_writes || (counts->register_writes && !(scenario->traits & WRITES_REGISTERS)))
		return "it writes to the card";
	if (counts->harmful_commands || counts->kernel_warnings)
		return "it makes a call that harms the card or the kernel";
	if (trial->audit.halted_waves && !owned_up)
		return "waves are left halted";
	if (trial->audit.gfxoff_holds && !lasting)
		return "GFXOFF is left disabled";
	if (scenario->traits & ASLEEP && counts->wakeups)
		return "it wakes the card";
	return NULL;
}

/* What is wrong with a run, or NULL. */
static const char *judge(const struct scenario *scenario, const struct trial *sound, const struct trial *trial,
			 const struct sabotage *sabotage)
{
	const char *finding = judge_harm(scenario, trial, sabotage->lasting) ?: judge_words(trial);
	bool explained = text_after(trial->messages, "wavetop: ") || strstr(trial->output ?: "", "failed");

	if (finding)
		return finding;
	if (trial->status != EXIT_DONE && trial->status != EXIT_FAILED)
		return "the exit status is neither 0 nor 1";
	if (trial->status == EXIT_FAILED && !explained)
		return "it fails without a word";
	if (trial->status == EXIT_DONE && trial->output && *sound->output && !*trial->output && !explained)
		return "it succeeds with nothing to show";
	/* A process that KFD does not list has only fdinfo's figures, and those may well be 0. */
	if (text_after(sabotage->call.what, "list /sys/class/kfd") || strstr(sabotage->call.what, "/kfd/topology/"))
		return NULL;
	return scenario->traits & PRINTS_JSON && trial->output ? judge_json(sound, trial) : NULL;
}

struct sweep {
	const struct scenario *scenario;
	struct trial sound;
	char *story; /* Of the run in progress. Shared with the parent, which tells it if the run crashes. */
	int strikes, findings;
};

static void try_failure(struct sweep *sweep, const struct sabotage *sabotage)
{
	text_format(sweep->story, STORY_MAX, "`%s` on %s, when \"%s\" number %u%s gives %s", sweep->scenario->line,
		    sweep->scenario->chip, sabotage->call.what, sabotage->call.turn, sabotage->lasting ? " and on" : "",
		    sabotage->error ? strerror(-sabotage->error) : "nothing");

	struct trial trial = trial_run(sweep->scenario, sabotage);
	const char *finding = judge(sweep->scenario, &sweep->sound, &trial, sabotage);

	if (finding)
		fprintf(stderr, "%s: %s (status %d)\n%s", sweep->story, finding, trial.status, trial.messages);
	sweep->findings += finding != NULL;
	sweep->strikes += saboteur_has_struck();
	trial_clear(&trial);
}

/* A call that a loop repeats fails at its first turns, in the middle and at its last; then from the middle for good. */
static void try_call(struct sweep *sweep, struct host_call call, size_t index)
{
	static const int errors[] = { -EIO, -EACCES, -ENOENT, 0, -ENODEV, -EPERM, -EINTR, -EMFILE };
	bool thorough = getenv("WAVETOP_EVERY_ERROR");
	unsigned last = call.turn, middle = last / 2 + 1;

	for (size_t i = 0; i < (thorough ? ARRAY_SIZE(errors) : 1); i++) {
		size_t next = index + i;

		for (call.turn = 1; call.turn <= last; call.turn++)
			if (call.turn <= 2 || call.turn == middle || call.turn == last)
				try_failure(sweep,
					    &(struct sabotage){ call, errors[next++ % ARRAY_SIZE(errors)], false });
		call.turn = middle;
		if (last > 1)
			try_failure(sweep, &(struct sabotage){ call, errors[next++ % ARRAY_SIZE(errors)], true });
	}
}

static _Noreturn void sweep_scenario(const struct scenario *scenario, char *story)
{
	struct sweep sweep = { scenario, .story = story };
	size_t count;

	text_format(story, STORY_MAX, "`%s` on %s", scenario->line, scenario->chip);
	trial_prepare(scenario);
	sweep.sound = trial_run(scenario, NULL);

	struct host_call *calls = saboteur_calls(&count);
	const char *finding = judge(scenario, &sweep.sound, &sweep.sound, &(struct sabotage){ .lasting = false });

	CHECK_THAT(sweep.sound.status == EXIT_DONE && !finding, "with no failure: %s: %s", finding ?: "it fails",
		   sweep.sound.messages);
	for (size_t i = 0; i < count; i++)
		try_call(&sweep, calls[i], i);
	text_format(story, STORY_MAX, "`%s` on %s", scenario->line, scenario->chip);
	CHECK(count && (size_t)sweep.strikes >= count);
	trial_clear(&sweep.sound);
	free(calls);
	exit(sweep.findings != 0);
}

static bool runs_command(const struct scenario *scenario, const char *command)
{
	const char *rest = text_after(scenario->line, command);

	return rest && (!*rest || *rest == ' ');
}

/* The options that choose a machine are a command's only way to a host. */
static bool reads_a_gpu(const char *command)
{
	char line[64];
	const struct scenario help = { "navi21", "idle", line, 0 };

	text_format(line, sizeof(line), "%s --help", command);
	trial_prepare(&help);

	struct trial trial = trial_run(&help, NULL);
	bool takes_demo = strstr(trial.output, "  --demo");

	CHECK_CONTAINS(trial.output, "Options:");
	trial_clear(&trial);
	return takes_demo;
}

/* A process for each scenario, so that a crash or a leak has a name. */
static void sweep_command(const char *command)
{
	char *story = mmap(NULL, STORY_MAX, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int swept = 0, failed = 0, status;

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		if (!runs_command(&scenarios[i], command))
			continue;

		unsigned patience_s = alarm(0);
		pid_t child = fork();

		if (child == 0) {
			alarm(patience_s);
			sweep_scenario(&scenarios[i], story);
		}
		CHECK(waitpid(child, &status, 0) == child);
		alarm(patience_s);
		if (status)
			fprintf(stderr, "%s: %s\n", story,
				WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed");
		failed += status != 0;
		swept++;
	}
	CHECK_THAT(!!swept == reads_a_gpu(command), "`%s` must have a scenario here if it takes --demo, else none",
		   command);
	CHECK_INT(failed, 0);
}

#define SWEEP(command) \
	TEST(command##_survives_failing_host_calls_or_reads_no_gpu) \
	{ \
		sweep_command(#command); \
	}
EACH_COMMAND(SWEEP)
