/* Chooses the command and runs it. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/complete/complete.h"
#include "config.h"

static void print_message(const char *text, bool may_drop)
{
	if (may_drop && poll(&(struct pollfd){ .fd = STDERR_FILENO, .events = POLLOUT }, 1, 0) <= 0)
		return;
	fputs("wavetop: ", stderr);
	text_print(stderr, text);
	fputc('\n', stderr);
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
	const char *nearest = cli_nearest_command(name)->name;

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
