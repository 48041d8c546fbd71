#include "cli/umr.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/options.h"

enum flag_kind {
	FLAG_COMMAND, /* `ours` begins our command line. */
	FLAG_MODIFIER,
	FLAG_ADVICE, /* `ours` says what to do instead. */
};

typedef void value_translator(struct umr_line *line, char *const *values);

__attribute__((format(printf, 2, 3))) static void add(struct umr_line *line, const char *format, ...)
{
	char word[512];

	TEXT_FORMAT_ARGS(word, format);
	*ARRAY_APPEND(line->word, line->count, line->capacity) = memory_strdup(word);
}

static void add_value(struct umr_line *line, char *const *values)
{
	add(line, "%s", values[0]);
}

static void add_both(struct umr_line *line, char *const *values)
{
	add(line, "%s", values[0]);
	add(line, "%s", values[1]);
}

/* An address without a VMID is the kernel's. */
static void add_address(struct umr_line *line, char *const *values)
{
	add(line, "%s%s", strchr(values[0], '@') ? "" : "0@", values[0]);
}

static void add_span(struct umr_line *line, char *const *values)
{
	add(line, "%s%s.%s", strchr(values[0], '@') ? "" : "0@", values[0], values[1]);
}

/* A range of words, as in gfx[0:100], may reach back past the pending jobs. */
static void add_ring(struct umr_line *line, char *const *values)
{
	size_t length = strcspn(values[0], "[");

	add(line, "%.*s", (int)length, values[0]);
	if (values[0][length] && !text_after(values[0] + length, "[.]") && !text_after(values[0] + length, "[.:.]"))
		add(line, "--all");
}

static void add_queue(struct umr_line *line, char *const *values)
{
	add(line, "--user-queue=%s", values[0]);
}

static void add_instance(struct umr_line *line, char *const *values)
{
	add(line, "--device=/dev/dri/card%s", values[0]);
}

static void add_slot(struct umr_line *line, char *const *values)
{
	add(line, "--device=%s", values[0]);
}

static const struct flag {
	const char *letters, *name;
	enum flag_kind kind;
	const char *ours;
	int value_count;
	value_translator *translate; /* NULL to drop its values. */
} flags[] = {
	{ "-t", "", FLAG_COMMAND, "top", 0, NULL },
	{ "-wa", "--waves", FLAG_COMMAND, "waves", 0, NULL },
	{ "-RS", "--ring-stream", FLAG_COMMAND, "ring", 1, add_ring },
	{ "-R", "--ring", FLAG_COMMAND, "ring", 1, add_ring },
	{ "-vr", "--vm-read", FLAG_COMMAND, "mem read", 2, add_span },
	{ "-vm", "--vm-decode", FLAG_COMMAND, "mem walk", 2, add_address },
	{ "-vdis", "--vm-disasm", FLAG_COMMAND, "mem disasm", 2, add_span },
	{ "-di", "--dump-ib", FLAG_COMMAND, "mem packets", 2, add_span },
	{ "-r", "--read", FLAG_COMMAND, "reg read", 1, add_value },
	{ "-lu", "--lookup", FLAG_COMMAND, "reg decode", 2, add_both },
	{ "-cpc", "--print-cpc", FLAG_COMMAND, "reg read CP_CP[CF]_*STAT*", 0, NULL },
	{ "-sdma", "--print-sdma", FLAG_COMMAND, "reg read SDMA?_STATUS*_REG", 0, NULL },
	{ "", "--list-uq", FLAG_COMMAND, "ring uq", 0, NULL },
	{ "-e", "--enumerate", FLAG_COMMAND, "info", 0, NULL },
	{ "-gm", "--gpu_metrics", FLAG_COMMAND, "info", 0, NULL },

	{ "-uq", "--user-queue", FLAG_MODIFIER, NULL, 1, add_queue },
	{ "-i", "--instance", FLAG_MODIFIER, NULL, 1, add_instance },
	{ "", "--pci", FLAG_MODIFIER, NULL, 1, add_slot },
	{ "", "--by-pci", FLAG_MODIFIER, NULL, 1, add_slot },
	{ "-go", "--gfxoff", FLAG_MODIFIER, NULL, 1, NULL },

	{ "-w", "--write", FLAG_ADVICE, "use `wavetop reg write --force NAME VALUE`", 0, NULL },
	{ "-wb", "--writebit", FLAG_ADVICE, "use `wavetop reg write --force NAME.FIELD VALUE`", 0, NULL },
	{ "-lr", "--list-regs", FLAG_ADVICE, "use `wavetop reg list [PATTERN]`", 0, NULL },
	{ "-lb", "--list-blocks", FLAG_ADVICE, "registers need no block here: `wavetop reg list` has them all", 0,
	  NULL },
	{ "-s", "--scan", FLAG_ADVICE, "use `wavetop reg read PATTERN`, as in `wavetop reg read 'CP_*STAT*'`", 0,
	  NULL },
	{ "-b", "", FLAG_ADVICE, "use `wavetop reg read NAME --bank SE,SH,INSTANCE`", 0, NULL },
	{ "-sb", "--sbank", FLAG_ADVICE, "use `wavetop reg read NAME --queue ME,PIPE,QUEUE`", 0, NULL },
	{ "-c", "--config", FLAG_ADVICE, "use `wavetop info`", 0, NULL },
	{ "-cs", "--clock-scan", FLAG_ADVICE, "use `wavetop info`", 0, NULL },
	{ "-prof", "--profiler", FLAG_ADVICE, "use `wavetop profile`", 0, NULL },
	{ "", "--print-uq", FLAG_ADVICE, "use `wavetop ring uq`", 0, NULL },
	{ "", "--dump-uq", FLAG_ADVICE, "use `wavetop ring uq`, or `wavetop waves uq` for the dispatches", 0, NULL },
	{ "-vw", "--vm-write", FLAG_ADVICE, "wavetop does not write GPU memory: `wavetop mem read` reads it", 0, NULL },
	{ "-ss", "--singlestep", FLAG_ADVICE, "wavetop does not step waves: `wavetop waves --halt` reads them", 0,
	  NULL },
};

/* The items of -O that change something here. The others choose colours or access paths, or ask for the default. */
static const struct {
	const char *name, *command, *ours;
} option_items[] = {
	{ "bits", "waves", "--bits" },
	{ "halt_waves", "waves", "--halt" },
	{ "full_shader", "waves", "--full-shader" },
	{ "skip_gprs", "waves", "--regs=system" },
	{ "wave64", "mem disasm", "--wave64" },
};
static const char *const idle_items[] = {
	"use_colour", "use_color", "verbose", "quiet",	  "read_smc",  "use_pci",	"no_follow",	 "no_follow_ib",
	"no_disasm",  "named",	   "many",    "bitsfull", "no_kernel", "no_scan_waves", "disasm_anyways"
};

static const struct flag *find_flag(const char *word)
{
	for (const struct flag *flag = flags; *word && flag < flags + ARRAY_SIZE(flags); flag++)
		if (!strcmp(word, flag->letters) || !strcmp(word, flag->name))
			return flag;
	return NULL;
}

static bool is_option_list(const char *word)
{
	return !strcmp(word, "-O") || !strcmp(word, "--option");
}

/* What the line is for: the first flag that is not a modifier. */
static const struct flag *find_purpose(char *const *words, int count)
{
	for (int i = 0; i < count; i++) {
		const struct flag *flag = find_flag(words[i]);

		if (flag && flag->kind != FLAG_MODIFIER)
			return flag;
	}
	return NULL;
}

/* Whether the command that the line would run has this option, and takes its value. */
static bool is_ours(char *const *words, int count, int at)
{
	const struct cli_option *option = option_find(cli_implied_command(words, count)->groups, words[at]).option;
	char item[64];

	if (!option || (words[at][1] != '-' && words[at][2]))
		return false;
	for (const char *list = is_option_list(words[at]) ? words[at + 1] : NULL; list;) {
		bool known = false;

		text_next_item(item, sizeof(item), &list);
		for (size_t i = 0; i < option->choices.count; i++)
			known |= !strcmp(item, option->choices.names[i]);
		if (!known)
			return false;
	}
	return true;
}

bool umr_is_spoken(char *const *words, int count)
{
	bool spoken = false;

	for (int i = 0; i < count; i++) {
		if (cli_find_command(words[i]) || !strcmp(words[i], "--"))
			return false;
		spoken |= find_flag(words[i]) && !is_ours(words, count, i);
		spoken |= is_option_list(words[i]) && i + 1 < count && !is_ours(words, count, i);
	}
	return spoken;
}

static int add_option_list(struct umr_line *line, const char *list, const char *command, struct error *err)
{
	char item[64];

	while (list) {
		bool known = false;

		text_next_item(item, sizeof(item), &list);
		for (size_t i = 0; i < ARRAY_SIZE(idle_items); i++)
			known |= !strcmp(item, idle_items[i]);
		for (size_t i = 0; i < ARRAY_SIZE(option_items); i++) {
			if (strcmp(item, option_items[i].name) != 0)
				continue;
			known = true;
			if (!strcmp(command, option_items[i].command))
				add(line, "%s", option_items[i].ours);
		}
		if (!known)
			return error_set(
				err, -EINVAL,
				"-O '%s': no such option: choose bits, halt_waves, full_shader, skip_gprs or wave64",
				item);
	}
	return 0;
}

static int add_rest(struct umr_line *line, char *const *words, int count, const struct flag *purpose, struct error *err)
{
	for (int i = 0; i < count; i++) {
		const struct flag *flag = find_flag(words[i]);
		int values = flag ? flag->value_count : is_option_list(words[i]);

		if (flag && flag->kind == FLAG_ADVICE)
			return error_set(err, -EINVAL, "%s is umr's: %s", words[i], flag->ours);
		if (flag && flag->kind == FLAG_COMMAND && flag != purpose)
			return error_set(err, -EINVAL,
					 "%s: wavetop does one thing at a time: run `wavetop %s` by itself", words[i],
					 words[i]);
		if (i + values >= count)
			return error_set(err, -EINVAL, "%s needs %s: see `wavetop %s --help`", words[i],
					 values > 1 ? "two values" : "a value", line->word[0]);
		if (flag && flag->translate)
			flag->translate(line, words + i + 1);
		else if (!flag && !values)
			add_value(line, words + i);
		else if (!flag && add_option_list(line, words[i + 1], purpose->ours, err))
			return -EINVAL;
		i += values;
	}
	return 0;
}

int umr_translate(char *const *words, int count, struct umr_line *line, struct error *err)
{
	const struct flag *purpose = find_purpose(words, count);
	char told[sizeof(err->text)] = "";

	*line = (struct umr_line){ 0 };
	if (!purpose)
		return error_set(err, -EINVAL,
				 "umr's -O, -go, -uq and --pci only modify a command, such as `wavetop waves`, which "
				 "keeps GFXOFF off by itself while it reads");
	if (purpose->kind == FLAG_ADVICE)
		return error_set(err, -EINVAL, "%s is umr's: %s", *purpose->letters ? purpose->letters : purpose->name,
				 purpose->ours);
	for (const char *rest = purpose->ours; *rest; rest += *rest == ' ') {
		size_t length = strcspn(rest, " ");

		add(line, "%.*s", (int)length, rest);
		rest += length;
	}
	if (add_rest(line, words, count, purpose, err))
		return -EINVAL;
	for (size_t i = 0; i < line->count; i++)
		text_append(told, sizeof(told), strpbrk(line->word[i], "*?[ ") ? " '%s'" : " %s", line->word[i]);
	message_say("in wavetop's words: wavetop%s", told);
	return 0;
}

void umr_line_clear(struct umr_line *line)
{
	for (size_t i = 0; i < line->count; i++)
		free(line->word[i]);
	free(line->word);
	*line = (struct umr_line){ 0 };
}
