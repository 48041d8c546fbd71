/* Every command in cli/commands. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/options.h"
#include "registry.h"

#define DEFAULT_COMMAND "top"

#define DECLARE(name) extern const struct command name##_command;
EACH_COMMAND(DECLARE)
#define ADDRESS(name) &name##_command,
static const struct command *const commands[] = { EACH_COMMAND(ADDRESS) };

static int by_rank(const void *a, const void *b)
{
	return (*(const struct command *const *)a)->rank - (*(const struct command *const *)b)->rank;
}

const struct command *cli_command_at(size_t index)
{
	const struct command *sorted[ARRAY_SIZE(commands)];

	memcpy(sorted, commands, sizeof(sorted));
	qsort(sorted, ARRAY_SIZE(sorted), sizeof(*sorted), by_rank);
	return index < ARRAY_SIZE(sorted) ? sorted[index] : NULL;
}

const struct command *cli_find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i]->name, name))
			return commands[i];
	return NULL;
}

const struct command *cli_nearest_command(const char *name)
{
	const struct command *nearest = commands[0];

	for (size_t i = 1; i < ARRAY_SIZE(commands); i++)
		if (text_distance(name, commands[i]->name) < text_distance(name, nearest->name))
			nearest = commands[i];
	return nearest;
}

static const struct command *chosen_by_flag(const char *word)
{
	const struct command *command;

	for (size_t i = 0; (command = cli_command_at(i)); i++)
		if (command->umr_flag && text_after(word, command->umr_flag))
			return command;
	return NULL;
}

const struct command *cli_implied_command(char *const *words, int count)
{
	for (int i = 0; i < count; i++) {
		const struct command *command = chosen_by_flag(words[i]);

		if (command)
			return command;
	}
	return cli_find_command(DEFAULT_COMMAND);
}

static bool any_command_takes_word(const char *option, const char *next)
{
	const struct command *command;

	for (size_t i = 0; (command = cli_command_at(i)); i++)
		if (option_takes_word(option_find(command->groups, option), next))
			return true;
	return false;
}

int cli_command_position(char *const *words, int count)
{
	for (int i = 0; i < count && strcmp(words[i], "--") && !chosen_by_flag(words[i]); i++) {
		if (*words[i] != '-')
			return i;
		i += i + 1 < count && any_command_takes_word(words[i], words[i + 1]);
	}
	return count;
}

bool cli_asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}
