/* wavetop profile: where the waves spend their time. */
#include <errno.h>
#include <inttypes.h>

#include "base/signal_watch.h"
#include "cli/machine.h"
#include "cli/waves/code_objects.h"
#include "core/profile/profiler.h"

#define DEFAULT_DURATION_NS (5 * SECOND)
#define DEFAULT_TOP 20

struct profile_options {
	struct machine_options machine;
	struct code_object_options code_objects;
	struct profile_request request;
	int64_t top;
	bool json, folded;
};

static int parse_rate(const char *text, void *field, struct error *err)
{
	uint64_t rate;

	if (!number_parse_unsigned(text, &rate) || rate < PROFILE_RATE_MIN_HZ || rate > PROFILE_RATE_MAX_HZ)
		return error_set(err, -EINVAL, "give a whole number from %d to %d", PROFILE_RATE_MIN_HZ,
				 PROFILE_RATE_MAX_HZ);
	*(int *)field = (int)rate;
	return 0;
}

#define FIELD(name) .offset = offsetof(struct profile_options, name)

static const struct cli_option table[] = {
	{ "duration", 0, "T", option_duration, FIELD(request.duration_ns),
	  "how long to sample (default 5s); Ctrl-C ends it early" },
	{ "rate", 0, "HZ", parse_rate, FIELD(request.rate_hz),
	  "wave slots read a second, 100 to 200000 (default 10000)" },
	{ "halt", 0, NULL, option_flag, FIELD(request.halt),
	  "halt the waves for each burst of reads, for a tenth of the time at most" },
	{ "top", 0, "N", option_count, FIELD(top), "how many shaders and instructions the text shows (default 20)" },
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "folded", 0, NULL, option_flag, FIELD(folded), "print folded stacks, for a flame graph" },
	{ 0 },
};

static void print_rest(size_t count, size_t shown)
{
	if (count > shown)
		printf("%11s  and %zu more, which --top shows\n", "", count - shown);
}

static void print_shaders(const struct profile *profile, size_t top)
{
	char share[NUMBER_TEXT_MAX], text[SHADER_PHRASE_MAX];

	printf("\n%6s %4s  SHADER\n", "SHARE", "+/-");
	for (size_t i = 0; i < MIN(profile->shader_count, top); i++) {
		const struct profile_shader *row = &profile->shader[i];

		printf("%s  #%zu %s\n", profile_words_share(share, profile_share(profile, &row->count)), i + 1,
		       profile_words_shader(text, profile, row));
	}
	print_rest(profile->shader_count, top);
}

static void print_instructions(const struct profile *profile, size_t top)
{
	char share[NUMBER_TEXT_MAX], offset[NUMBER_TEXT_MAX], wait[SHADER_PHRASE_MAX], text[SHADER_PHRASE_MAX];

	printf("\n%6s %4s  %-14s  %-9s  %-20s  INSTRUCTION\n", "SHARE", "+/-", "PC", "SHADER", "WAITING FOR");
	for (size_t i = 0; i < MIN(profile->spot_count, top); i++) {
		const struct profile_spot *spot = &profile->spot[i];

		printf("%s  0x%-12" PRIx64 "  %-9s  %-20s  %s",
		       profile_words_share(share, profile_share(profile, &spot->count)), spot->pc,
		       profile_words_offset(offset, spot), profile_words_wait(wait, &spot->count),
		       profile_words_instruction(text, spot));
		if (spot->place.symbol)
			printf("  <%s>", shader_words_place(text, spot->place));
		putchar('\n');
	}
	print_rest(profile->spot_count, top);
}

static void print_text(const struct profile *profile, size_t top)
{
	const struct wave_capture *about = &profile->about;
	char share[NUMBER_TEXT_MAX], text[SHADER_PHRASE_MAX];
	unsigned waits[WAIT_SETS];

	puts(profile_words_headline(text, profile));
	printf("%s%s  %s  %s  %s\n", about->simulated ? "SIMULATED  " : "", about->gpu, about->name,
	       about->model.asic.chip->isa, about->time);
	puts(profile_words_effort(text, profile));
	if (!profile->spot_count)
		return;
	printf("\n%6s %4s  WAITING FOR\n", "SHARE", "+/-");
	for (size_t i = 0, count = profile_waits(profile, waits); i < count; i++)
		printf("%s  %s\n", profile_words_share(share, hits_share(&profile->wait[waits[i]], &profile->all)),
		       wave_wait_label(text, waits[i]));
	print_shaders(profile, top);
	print_instructions(profile, top);
	puts("\nShares are of all waves' time on the GPU; +/- is the sampling error at 95%.");
}

static bool signal_pending(const void *context)
{
	struct pollfd signals = { ((const struct signal_watch *)context)->fd, POLLIN, 0 };

	return poll(&signals, 1, 0) > 0;
}

static int take(const struct invocation *call, const struct profile_options *options, struct profile *profile,
		struct error *err)
{
	struct profile_request request = options->request;
	struct code_objects objects;
	struct signal_watch signals;
	struct machine machine;
	int ret = code_objects_load(call, &options->code_objects, &objects, err);

	if (!ret)
		ret = machine_open_one(&machine, call, &options->machine, err);
	if (!ret) {
		request.objects = &objects;
		request.cancelled = signal_pending;
		request.context = &signals;
		ret = signal_watch_open(&signals, (const int[]){ SIGINT, SIGTERM, SIGHUP, 0 }, err);
		if (!ret) {
			ret = profile_take(machine.gpus.gpu, &request, profile, err);
			signal_watch_close(&signals);
		}
		machine_close(&machine);
	}
	code_objects_clear(&objects);
	return ret;
}

static int run(struct invocation *call)
{
	struct profile_options options = { .request.duration_ns = DEFAULT_DURATION_NS, .top = DEFAULT_TOP };
	int status = options_parse(call, &options);
	struct profile profile;
	struct error err;

	if (status != OPTIONS_PARSED)
		return status;
	if (options.json && options.folded)
		return cli_usage_error(call, "--json and --folded are two ways to print the profile: choose one");
	if (options.machine.access == ACCESS_IOCTL || options.machine.access == ACCESS_MMIO)
		return cli_usage_error(call, "waves are read only through debugfs: leave out --access");
	if (take(call, &options, &profile, &err))
		return cli_fail(&err);
	notes_say(&profile.about.notes, "");
	if (options.folded && !profile.spot_count)
		message_say("%s: no waves were found, so there are no stacks", profile.about.gpu);
	if (options.json)
		json_print(stdout, profile_to_json(&profile));
	else if (options.folded)
		profile_print_folded(stdout, &profile);
	else
		print_text(&profile, (size_t)options.top);
	status = profile.about.left_halted ? EXIT_FAILED : EXIT_DONE;
	profile_clear(&profile);
	return status;
}

const struct command profile_command = {
	.name = "profile",
	.rank = 90,
	.summary = "Rank shaders and instructions by the time that waves spend there",
	.usage = "[OPTION...]\nReading a GPU's waves needs root. `wavetop profile --demo` needs no GPU.",
	.groups = OPTION_GROUPS({ table, 0 },
				{ code_object_option_table, offsetof(struct profile_options, code_objects) },
				{ machine_option_table, offsetof(struct profile_options, machine) }),
	.run = run,
};
