/* Finds what the word at the cursor is: a command, an option, an option's value or an operand. */
#include "cli/complete/complete.h"

#include <string.h>

#include "base/text.h"
#include "cli/complete/request.h"

static void offer_options(struct completion *completion, const struct option_group *groups)
{
	char word[64];

	for (const struct option_group *group = groups; group->options; group++) {
		for (const struct cli_option *option = group->options; option->name; option++) {
			completion_offer(completion, text_format(word, sizeof(word), "--%s", option->name),
					 option->help);
			if (option->value && *option->value == '[')
				completion_offer(completion, text_append(word, sizeof(word), "="), option->help);
			if (option->letter)
				completion_offer(completion, text_format(word, sizeof(word), "-%c", option->letter),
						 option->help);
		}
	}
	completion_offer(completion, "--help", "show the help");
}

/* These options say which chip's names to offer. */
static void note_option(struct completion *completion, struct found_option found)
{
	if (!strcmp(found.option->name, "demo"))
		completion->machine.demo = found.value ?: "";
	else if (!strcmp(found.option->name, "device"))
		option_cards(found.value, completion->machine.device, NULL);
	else if (!strcmp(found.option->name, "gfx"))
		completion->gfx = found.value;
}

/* Returns the option that still waits for its value, if any. `dashes` gets the index of "--". */
static struct found_option read_finished_words(struct completion *completion, const struct option_group *groups,
					       int *dashes)
{
	const struct invocation *call = &completion->call;

	for (int i = 0; i < call->argc; i++) {
		const char *word = call->argv[i];
		struct found_option found = option_find(groups, word);

		if (*dashes >= 0 || *word != '-' || !word[1]) {
			if (completion->operand_count++ == 0)
				completion->first_operand = word;
		} else if (!strcmp(word, "--")) {
			*dashes = i;
		} else if (found.option) {
			if (option_needs_next_word(found) && i + 1 == call->argc)
				return found;
			if (i + 1 < call->argc && option_takes_word(found, call->argv[i + 1]))
				found.value = call->argv[++i];
			note_option(completion, found);
		}
	}
	return (struct found_option){ 0 };
}

static void complete_command(struct completion *completion, const struct option_group *groups,
			     const struct operands *operands)
{
	int dashes = -1;
	struct found_option waiting = read_finished_words(completion, groups, &dashes);
	struct found_option joined = option_find(groups, completion->word);
	bool takes_operand = !operands->are_command && completion->operand_count < operands->max;

	completion->reads_gpu = option_find(groups, "--demo").option;
	if (operands->are_command && dashes >= 0) {
		completion->answer = ANSWER_COMMAND;
		completion->command_from = dashes + 1;
	} else if (waiting.option) {
		completion_offer_value(completion, waiting.option);
	} else if (dashes < 0 && joined.value && joined.option->value) {
		completion->rest = joined.value;
		completion_offer_value(completion, joined.option);
	} else if (dashes < 0 && (*completion->word == '-' || !takes_operand)) {
		offer_options(completion, groups);
	} else if (takes_operand) {
		completion_offer_operand(completion, operands);
	}
}

static void offer_commands(struct completion *completion)
{
	const struct command *command;

	for (size_t i = 0; (command = cli_command_at(i)); i++)
		completion_offer(completion, command->name, command->summary);
}

static void offer_program_options(struct completion *completion)
{
	const struct command *command;

	completion_offer(completion, "--version", "show the version");
	for (size_t i = 0; (command = cli_command_at(i)); i++)
		if (command->umr_flag)
			completion_offer(completion, command->umr_flag, command->summary);
}

static void print_answer(const struct completion *completion, int skipped_words)
{
	static const char *const names[] = {
		[ANSWER_WORDS] = "words", [ANSWER_FILES] = "files", [ANSWER_DIRS] = "folders"
	};

	if (completion->answer == ANSWER_COMMAND)
		printf("command %d\n", skipped_words + completion->command_from);
	else
		puts(names[completion->answer]);
	for (size_t i = 0; i < completion->offers.count; i++)
		printf("%s\t%s\n", completion->offers.entry[i].key, completion->offers.entry[i].value);
}

int complete_line(char **words, int count, struct host *host)
{
	const char *word = count ? words[count - 1] : "", *first = count ? words[0] : "";
	struct completion completion = { .word = word, .rest = word };
	const struct command *command = NULL;
	int skipped_words = 0, at = count == 2 && cli_asks_for_help(first) ? 1 : cli_command_position(words, count);

	if (count == 0 || at == count - 1) {
		offer_commands(&completion);
	} else if (at == 0 || (at < count && cli_find_command(words[at]))) {
		char *name = words[at];

		command = cli_find_command(name);
		memmove(words + 1, words, (size_t)at * sizeof(*words));
		words[0] = name;
		skipped_words = 1;
	} else {
		command = cli_implied_command(words, count);
		if (count == 1)
			offer_program_options(&completion);
	}
	if (command) {
		completion.call = (struct invocation){ .command = command,
						       .argc = count - 1 - skipped_words,
						       .argv = words + skipped_words,
						       .host = host };
		complete_command(&completion, command->groups, &command->operands);
	}
	print_answer(&completion, skipped_words);
	dict_clear(&completion.offers);
	return EXIT_DONE;
}
