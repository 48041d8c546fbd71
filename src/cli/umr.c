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

/* `ring uq` shows every queue. */
static void add_queue(struct umr_line *line, char *const *values)
{
	if (strcmp(line->word[0], "ring") != 0)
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
	int value_count;
	const char *ours;
	value_translator *translate; /* NULL to drop its values. */
} flags[] = {
	{ "-t", "--top", FLAG_COMMAND, 0, "top", NULL },
	{ "-wa", "--waves", FLAG_COMMAND, 0, "waves", NULL },
	{ "-RS", "--ring-stream", FLAG_COMMAND, 1, "ring", add_ring },
	{ "-R", "--ring", FLAG_COMMAND, 1, "ring", add_ring },
	{ "-vr", "--vm-read", FLAG_COMMAND, 2, "mem read", add_span },
	{ "-vm", "--vm-decode", FLAG_COMMAND, 2, "mem walk", add_address },
	{ "-vdis", "--vm-disasm", FLAG_COMMAND, 2, "mem disasm", add_span },
	{ "-di", "--dump-ib", FLAG_COMMAND, 2, "mem packets", add_span },
	{ "-r", "--read", FLAG_COMMAND, 1, "reg read", add_value },
	{ "-lu", "--lookup", FLAG_COMMAND, 2, "reg decode", add_both },
	{ "-cpc", "--print-cpc", FLAG_COMMAND, 0, "reg read CP_CP[CF]_*STAT*", NULL },
	{ "-sdma", "--print-sdma", FLAG_COMMAND, 0, "reg read SDMA?_STATUS*_REG", NULL },
	{ "", "--list-uq", FLAG_COMMAND, 0, "ring uq", NULL },
	{ "", "--print-uq", FLAG_COMMAND, 0, "ring uq", NULL },
	{ "", "--dump-uq", FLAG_COMMAND, 0, "ring uq", NULL },
	{ "-e", "--enumerate", FLAG_COMMAND, 0, "info", NULL },
	{ "-gm", "--gpu_metrics", FLAG_COMMAND, 0, "info", NULL },

	{ "-uq", "--user-queue", FLAG_MODIFIER, 1, NULL, add_queue },
	{ "-i", "--instance", FLAG_MODIFIER, 1, NULL, add_instance },
	{ "", "--pci", FLAG_MODIFIER, 1, NULL, add_slot },
	{ "", "--by-pci", FLAG_MODIFIER, 1, NULL, add_slot },
	{ "-go", "--gfxoff", FLAG_MODIFIER, 1, NULL, NULL },

	{ "-w", "--write", FLAG_ADVICE, 0, "use `wavetop reg write --force NAME VALUE`", NULL },
	{ "-wb", "--writebit", FLAG_ADVICE, 0, "use `wavetop reg write --force NAME.FIELD VALUE`", NULL },
	{ "-lr", "--list-regs", FLAG_ADVICE, 0, "use `wavetop reg list [PATTERN]`", NULL },
	{ "-lb", "--list-blocks", FLAG_ADVICE, 0, "registers need no block here: `wavetop reg list` has them all",
	  NULL },
	{ "-s", "--scan", FLAG_ADVICE, 0, "use `wavetop reg read PATTERN`, as in `wavetop reg read 'CP_*STAT*'`",
	  NULL },
	{ "-b", "", FLAG_ADVICE, 0, "use `wavetop reg read NAME --bank SE,SH,INSTANCE`", NULL },
	{ "-sb", "--sbank", FLAG_ADVICE, 0, "use `wavetop reg read NAME --queue ME,PIPE,QUEUE`", NULL },
	{ "-c", "--config", FLAG_ADVICE, 0, "use `wavetop info`", NULL },
	{ "-cs", "--clock-scan", FLAG_ADVICE, 0, "use `wavetop info`", NULL },
	{ "-prof", "--profiler", FLAG_ADVICE, 0, "use `wavetop profile`", NULL },
	{ "-vw", "--vm-write", FLAG_ADVICE, 0, "wavetop does not write GPU memory: `wavetop mem read` reads it", NULL },
	{ "-ss", "--singlestep", FLAG_ADVICE, 0, "wavetop does not step waves: `wavetop waves --halt` reads them",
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
