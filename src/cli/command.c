#include "cli/command.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/complete/complete.h"
#include "config.h"
#include "registry.h"

#define DEFAULT_COMMAND "top"
#define MESSAGE_MAX 2048

#define DECLARE(name) extern const struct command name##_command;
EACH_COMMAND(DECLARE)
#define ADDRESS(name) &name##_command,
static const struct command *const commands[] = { EACH_COMMAND(ADDRESS) };

static void print_message(const char *text, bool may_drop)
{
	if (may_drop && poll(&(struct pollfd){ .fd = STDERR_FILENO, .events = POLLOUT }, 1, 0) <= 0)
		return;
	fputs("wavetop: ", stderr);
	text_print(stderr, text);
	fputc('\n', stderr);
}

int cli_fail(const struct error *err)
{
	message_say("%s", err->text);
	return EXIT_FAILED;
}

int cli_usage_error(const struct invocation *call, const char *format, ...)
{
	char message[MESSAGE_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	message_say("%s (see `wavetop %s --help`)", message, call->command->name);
	return EXIT_USAGE;
}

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

const struct command *cli_implied_command(char *const *words)
{
	for (char *const *word = words; *word; word++)
		for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
			if (commands[i]->umr_flag && text_after(*word, commands[i]->umr_flag))
				return commands[i];
	return cli_find_command(DEFAULT_COMMAND);
}

bool cli_asks_for_help(const char *word)
{
	return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

static int print_help(void)
{
	const struct command *command;

	puts("usage: wavetop [COMMAND] [OPTION...]\n\nA monitor for AMD GPUs. Without a command it runs `top`.\n\nCommands:");
	for (size_t i = 0; (command = cli_command_at(i)); i++)
		printf("  %-10s %s\n", command->name, command->summary);
	puts("\n`wavetop COMMAND --help` lists a command's options. `wavetop --demo` needs no GPU.");
	return EXIT_DONE;
}

static int refuse_command(const char *name)
{
	const char *nearest = commands[0]->name;

	for (size_t i = 1; i < ARRAY_SIZE(commands); i++)
		if (text_distance(name, commands[i]->name) < text_distance(name, nearest))
			nearest = commands[i]->name;
	if (text_distance(name, nearest) <= 2)
		message_say("%s: no such command: did you mean `%s`?", name, nearest);
	else
		message_say("%s: no such command: `wavetop --help` lists them", name);
	return EXIT_USAGE;
}

static int dispatch(int argc, char **argv, struct host *host)
{
	const char *first = argc > 1 ? argv[1] : "-";
	char *help[] = { argv[0], "--help", NULL };
	struct invocation call = { .argc = argc, .argv = argv, .host = host };
	const char *name = first;

	if (!strcmp(first, "--version") || !strcmp(first, "-V")) {
		puts("wavetop " WAVETOP_VERSION);
		return EXIT_DONE;
	}
	if (!strcmp(first, "--complete"))
		return complete_line(argv + 2, argc - 2, host);
	if (cli_asks_for_help(first)) {
		if (argc == 2)
			return print_help();
		name = argv[2];
		call.argc = 2;
		call.argv = help;
	} else if (*first == '-') {
		name = cli_implied_command(argv)->name;
	} else {
		call.argc--;
		call.argv++;
	}
	call.command = cli_find_command(name);
	if (!call.command)
		return refuse_command(name);

	int status = call.command->run(&call);

	free(call.operands);
	return status;
}

int cli_run(int argc, char **argv, struct host *host)
{
	message_set_handler(print_message);

	int status = dispatch(argc, argv, host);

	errno = 0;
	if ((fflush(stdout) || ferror(stdout)) && status == EXIT_DONE && errno != EPIPE) {
		message_say("standard output: cannot write: %s", strerror(errno ?: EIO));
		return EXIT_FAILED;
	}
	return status;
}
