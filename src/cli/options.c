#include "cli/options.h"

#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "asicdb/asicdb.h"
#include "base/number.h"
#include "base/text.h"
#include "metric/card.h"

#define OPTIONS_MAX 64
#define FIRST_LONG_CODE 256
#define OPERAND_CODE 1
#define HELP_COLUMN 26

int option_flag(const char *text, void *field, struct error *err)
{
	(void)text, (void)err;
	*(bool *)field = true;
	return 0;
}

int option_text(const char *text, void *field, struct error *err)
{
	if (text && !*text)
		return error_set(err, -EINVAL, "the value is empty");
	*(const char **)field = text ?: "";
	return 0;
}

int option_cards(const char *text, void *field, struct error *err)
{
	char *list = field, item[CARD_LIST_MAX];

	if (strlen(list) + strlen(text) + 1 >= CARD_LIST_MAX)
		return error_set(err, -EINVAL, "the list is too long: name the cards by index, or give all");
	for (const char *rest = text; rest;)
		if (!*text_next_item(item, sizeof(item), &rest))
			return error_set(err, -EINVAL, "a card is missing: give one, or a list such as 0,2");
	text_append(list, CARD_LIST_MAX, "%s%s", *list ? "," : "", text);
	return 0;
}

int option_count(const char *text, void *field, struct error *err)
{
	uint64_t count;

	if (!number_parse_unsigned(text, &count) || count < 1 || count > INT64_MAX)
		return error_set(err, -EINVAL, "give a whole number, 1 or more");
	*(int64_t *)field = (int64_t)count;
	return 0;
}

int option_offset(const char *text, void *field, struct error *err)
{
	if (!number_parse_duration(text, field))
		return error_set(err, -EINVAL, "give a duration such as 500ms, 1.5s, 5m or 8h");
	return 0;
}

int option_duration(const char *text, void *field, struct error *err)
{
	int ret = option_offset(text, field, err);

	return ret == 0 && *(int64_t *)field <= 0 ? error_set(err, -EINVAL, "give a duration above 0") : ret;
}

int option_chip(const char *text, void *field, struct error *err)
{
	const struct asic_chip **chip = field;

	*chip = asic_chip_by_name(text);
	return *chip ? 0 : error_set(err, -EINVAL, "give a chip that wavetop knows, such as gfx1030 or navi21");
}

static int find_choice(const struct option_choices *choices, const char *text, size_t length, struct error *err)
{
	char list[256] = "";

	for (size_t i = 0; i < choices->count; i++) {
		if (strlen(choices->names[i]) == length && !strncmp(text, choices->names[i], length))
			return (int)i;
		text_append(list, sizeof(list), "%s%s",
			    i == 0		     ? ""
			    : i + 1 < choices->count ? ", "
						     : " or ",
			    choices->names[i]);
	}
	return error_set(err, -EINVAL, "choose %s", list);
}

static int parse_choices(const struct option_choices *choices, const char *text, int *field, struct error *err)
{
	do {
		size_t length = strcspn(text, choices->is_list ? "," : "");
		int choice = find_choice(choices, text, length, err);

		if (choice < 0)
			return choice;
		*field = choices->is_list ? *field | 1 << choice : choices->first + choice;
		text += length;
	} while (*text++);
	return 0;
}

struct found_option option_find(const struct option_group *groups, const char *word)
{
	for (const struct option_group *group = groups; *word == '-' && group->options; group++) {
		for (const struct cli_option *option = group->options; option->name; option++) {
			const char *end = word[1] == '-' ? text_after(word + 2, option->name) : NULL;

			if (end && (!*end || *end == '='))
				return (struct found_option){ option, *end ? end + 1 : NULL };
			if (option->letter && word[1] == option->letter)
				return (struct found_option){ option, word[2] ? word + 2 : NULL };
		}
	}
	return (struct found_option){ 0 };
}

bool option_needs_next_word(struct found_option found)
{
	return found.option && found.option->value && *found.option->value != '[' && !found.value;
}

bool option_takes_word(struct found_option found, const char *next)
{
	return option_needs_next_word(found) ||
	       (found.option && !found.value && found.option->is_value && found.option->is_value(next));
}

/* The groups' options in one list, and the same in getopt_long()'s two forms. */
struct option_index {
	const struct cli_option *option[OPTIONS_MAX];
	void *field[OPTIONS_MAX];
	int count;
	struct option long_options[OPTIONS_MAX + 2];
	char letters[3 * OPTIONS_MAX + 8];
};

static void build_index(struct option_index *index, const struct option_group *groups, char *options)
{
	text_copy(index->letters, sizeof(index->letters), "-:h");
	for (const struct option_group *group = groups; group->options; group++) {
		for (const struct cli_option *option = group->options; option->name && index->count < OPTIONS_MAX;
		     option++) {
			int kind = !option->value	   ? no_argument
				   : *option->value == '[' ? optional_argument
							   : required_argument;
			int i = index->count++;

			index->option[i] = option;
			index->field[i] = options + group->offset + option->offset;
			index->long_options[i] = (struct option){ option->name, kind, NULL, FIRST_LONG_CODE + i };
			if (option->letter)
				text_append(index->letters, sizeof(index->letters), "%c%.*s", option->letter, kind,
					    "::");
		}
	}
	index->long_options[index->count] = (struct option){ "help", no_argument, NULL, 'h' };
}

static int print_help(const struct command *command, const struct option_index *index)
{
	printf("%s.\n\nusage: wavetop %s %s\n\nOptions:\n", command->summary, command->name, command->usage);
	for (int i = 0; i < index->count; i++) {
		const struct cli_option *option = index->option[i];
		int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

		width += printf("--%s", option->name);
		if (option->value)
			width += *option->value == '[' ? printf("[=%s", option->value + 1)
						       : printf(" %s", option->value);
		printf("%*s%s\n", MAX(HELP_COLUMN - width, 2), "", option->help);
	}
	printf("%-*s%s\n", HELP_COLUMN, "  -h, --help", "show this help");
	return EXIT_DONE;
}

static int refuse_option(const struct invocation *call, const struct option_index *index, const char *word)
{
	char name[128];
	const char *nearest = "help";

	if (!text_after(word, "--"))
		return cli_usage_error(call, "%s: no such option", word);
	text_format(name, sizeof(name), "%.*s", (int)strcspn(word + 2, "="), word + 2);
	for (int i = 0; i < index->count; i++)
		if (text_distance(name, index->option[i]->name) < text_distance(name, nearest))
			nearest = index->option[i]->name;
	if (!strcmp(name, nearest))
		return cli_usage_error(call, "--%s takes no value", name);
	if (text_distance(name, nearest) <= 2 || text_after(nearest, name))
		return cli_usage_error(call, "--%s: no such option: did you mean --%s?", name, nearest);
	return cli_usage_error(call, "--%s: no such option", name);
}

static int take_option(struct invocation *call, const struct option_index *index, int code, const char *word)
{
	struct error err;
	int i = 0;

	while (i < index->count && code != FIRST_LONG_CODE + i && code != index->option[i]->letter)
		i++;
	/* An abbreviation would stop working in scripts as soon as a second option began with it. */
	if (i == index->count || (code >= FIRST_LONG_CODE && !text_after(word + 2, index->option[i]->name)))
		return refuse_option(call, index, word);

	const struct cli_option *option = index->option[i];
	int ret = option->parse ? option->parse(optarg, index->field[i], &err)
				: parse_choices(&option->choices, optarg, index->field[i], &err);

	if (ret < 0)
		return cli_usage_error(call, "--%s '%s': %s", option->name, optarg ?: "", err.text);
	return OPTIONS_PARSED;
}

/* The option before an operand, if it could have had a value and has none. */
static const struct cli_option *bare_option_before(const struct invocation *call, const char *operand)
{
	for (int i = 2; i < call->argc && strcmp(call->argv[i - 1], "--"); i++) {
		struct found_option found = option_find(call->command->groups, call->argv[i - 1]);

		if (call->argv[i] == operand && found.option && !found.value && found.option->value &&
		    !option_needs_next_word(found))
			return found.option;
	}
	return NULL;
}

/* Reads "--demo idle" as "--demo=idle", unless the command needs that word as an operand. */
static int take_spaced_values(struct invocation *call, const struct option_index *index)
{
	for (int at = call->operand_count - 1; at >= 0 && call->operand_count > call->command->operands.min; at--) {
		char **operand = &call->operands[at];
		const struct cli_option *option = bare_option_before(call, *operand);
		struct error err;

		if (!option || !option_takes_word((struct found_option){ option, NULL }, *operand))
			continue;
		for (int i = 0; i < index->count; i++)
			if (index->option[i] == option && option->parse(*operand, index->field[i], &err) < 0)
				return cli_usage_error(call, "--%s '%s': %s", option->name, *operand, err.text);
		memmove(operand, operand + 1, (size_t)(call->operand_count-- - at) * sizeof(*operand));
		if (call->after_dashes)
			call->after_dashes--;
	}
	return OPTIONS_PARSED;
}

int options_refuse_operand(const struct invocation *call, const char *operand, const char *cure)
{
	const struct cli_option *option = bare_option_before(call, operand);

	if (option)
		return cli_usage_error(call, "%s: unexpected argument: for a value of --%s, write --%s=%s", operand,
				       option->name, option->name, operand);
	return cli_usage_error(call, "%s: unexpected argument%s%s", operand, cure ? ": " : "", cure ?: "");
}

int options_parse(struct invocation *call, void *options)
{
	const struct operands *operands = &call->command->operands;
	struct option_index index = { 0 };
	int status = OPTIONS_PARSED, at = 1;

	build_index(&index, call->command->groups, options);
	call->operands = memory_new((size_t)call->argc + 1, sizeof(*call->operands));
	optind = 0;
	for (int code; (code = getopt_long(call->argc, call->argv, index.letters, index.long_options, NULL)) != -1;
	     at = optind) {
		if (code == OPERAND_CODE)
			call->operands[call->operand_count++] = optarg;
		else if (code == 'h')
			return print_help(call->command, &index);
		else if (code == ':')
			return cli_usage_error(call, "%s needs a value", call->argv[at]);
		else if ((status = take_option(call, &index, code, call->argv[at])) != OPTIONS_PARSED)
			return status;
	}
	if (at < call->argc)
		call->after_dashes = call->operands + call->operand_count;
	while (optind < call->argc)
		call->operands[call->operand_count++] = call->argv[optind++];
	if ((status = take_spaced_values(call, &index)) != OPTIONS_PARSED)
		return status;
	if (call->operand_count > operands->max)
		return options_refuse_operand(call, call->operands[operands->max], NULL);
	if (call->operand_count < operands->min)
		return cli_usage_error(call, "an argument is missing: wavetop %s %.*s", call->command->name,
				       (int)strcspn(call->command->usage, "\n"), call->command->usage);
	return OPTIONS_PARSED;
}
