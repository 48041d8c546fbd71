#include "cli/waves/options.h"

#include <string.h>

static const char *const regs_names[] = { "general", "scalar", "vector", "system", "all" };
static const unsigned regs_groups[] = { REGS_SCALAR | REGS_VECTOR, REGS_SCALAR, REGS_VECTOR, REGS_SYSTEM, REGS_ALL };
static const char *const umr_names[] = { "bits", "halt_waves", "full_shader" };

static int parse_user_queue(const char *text, void *field, struct error *err)
{
	struct waves_options *options = field;

	options->user_queue = true;
	return queue_choice_parse(text, &options->search.queues, err);
}

static int parse_target(const char *text, struct shader_search *search, struct error *err)
{
	search->scope = !strcmp(text, "none") ? SCOPE_NONE
			: !strcmp(text, "uq") ? SCOPE_QUEUES
			: strchr(text, '@')   ? SCOPE_BUFFER
					      : SCOPE_RING;
	search->ring = search->scope == SCOPE_RING ? text : NULL;
	return search->scope == SCOPE_BUFFER ? vm_span_parse_words(text, true, &search->buffer, err) : 0;
}

#define FIELD(name) .offset = offsetof(struct waves_options, name)

const struct cli_option waves_option_table[] = {
	{ "summary", 0, NULL, option_flag, FIELD(format.summary),
	  "show only the groups, their shaders and the largest group's code" },
	{ "halt", 0, NULL, option_flag, FIELD(halt), "halt the waves, for at most 500 ms, to read their GPRs" },
	{ "bits", 0, NULL, option_flag, FIELD(format.bits), "show the fields of each register" },
	{ "full-shader", 0, NULL, option_flag, FIELD(format.whole_shaders),
	  "show whole programs, not only the lines around a PC" },
	{ "regs", 0, "GROUPS", NULL, FIELD(regs_chosen), "only these of general, scalar, vector and system",
	  CHOICES(regs_names, .is_list = true) },
	{ "user-queue", 0, "QUEUE", parse_user_queue, .offset = 0,
	  "for uq: such as kfd,comm=NAME,queue=N or kgd,client=ID" },
	{ "save", 0, "FILE", option_text, FIELD(save), "write a capture, and print only the summary" },
	{ "force", 0, NULL, option_flag, FIELD(force), "let --save replace a file" },
	{ "from", 0, "FILE", option_text, FIELD(from), "read a capture or umr's text, not a GPU" },
	{ "gfx", 0, "CHIP", option_chip, FIELD(chip), "the chip that umr's text came from, such as gfx1030" },
	{ "json", 0, NULL, option_flag, FIELD(json), "print JSON" },
	{ "tui", 0, NULL, option_flag, FIELD(tui), "browse the waves on a full screen" },
	{ "waves", 0, NULL, option_flag, FIELD(umr_flag), "umr's name for this command" },
	{ "option", 'O', "LIST", NULL, FIELD(umr_chosen), "umr's bits, halt_waves and full_shader",
	  CHOICES(umr_names, .is_list = true) },
	{ 0 },
};

static const char *option_conflict(const struct waves_options *options)
{
	const struct machine_options *machine = &options->machine;
	bool aimed = options->search.scope != SCOPE_ALL && options->search.scope != SCOPE_NONE;

	if (options->from && (options->halt || aimed || *machine->device || machine->demo || machine->access))
		return "--from reads a file, not a GPU: leave out --halt, -d, --demo, --access and the ring or queue";
	if (options->user_queue && options->search.scope != SCOPE_QUEUES)
		return "--user-queue is for `waves uq`: give uq in place of the ring";
	if (options->chip && !options->from)
		return "--gfx is for a file: add --from, or leave it out";
	if (machine->access == ACCESS_IOCTL || machine->access == ACCESS_MMIO)
		return "waves are read only through debugfs, since any other method would race with the driver: leave out --access";
	if (options->tui && options->format.summary)
		return "--tui and --summary are two ways to show the waves: choose one";
	if (options->tui && options->json)
		return "--tui and --json are two ways to show the waves: choose one";
	if (options->save && !strcmp(options->save, "-") && (options->json || options->tui))
		return "--save - takes standard output for itself: leave out --json and --tui";
	return NULL;
}

int waves_parse_options(struct invocation *call, struct waves_options *options)
{
	bool *const umr_flags[] = { &options->format.bits, &options->halt, &options->format.whole_shaders };
	struct error err;
	int status = options_parse(call, options);

	if (status != OPTIONS_PARSED)
		return status;
	if (options->user_queue)
		options->search.scope = SCOPE_QUEUES;
	if (call->operand_count && parse_target(call->operands[0], &options->search, &err))
		return cli_usage_error(call, "%s", err.text);
	for (size_t i = 0; i < ARRAY_SIZE(umr_flags); i++)
		*umr_flags[i] |= options->umr_chosen >> i & 1;
	for (size_t i = 0; i < ARRAY_SIZE(regs_groups); i++)
		options->format.regs |= options->regs_chosen >> i & 1 ? regs_groups[i] : 0;
	options->format.each_wave = options->format.regs || options->halt;
	options->format.regs = options->format.regs ?: REGS_ALL;
	return option_conflict(options) ? cli_usage_error(call, "%s", option_conflict(options)) : OPTIONS_PARSED;
}
