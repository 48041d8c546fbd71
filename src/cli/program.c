/* Chooses the command and runs it. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/complete/complete.h"
#include "cli/umr.h"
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

static bool is_like_a_command(const char *word)
{
	return text_distance(word, cli_nearest_command(word)->name) <= 2;
}

static int refuse_command(const char *name)
{
	if (is_like_a_command(name))
		message_say("%s: no such command: did you mean `%s`?", name, cli_nearest_command(name)->name);
	else
		message_say("%s: no such command: `wavetop --help` lists them", name);
	return EXIT_USAGE;
}

/* Runs the command with `words`, less the one at `left_out`. */
static int run_command(const char *name, char *const *words, int count, int left_out, struct host *host)
{
	struct invocation call = { .command = cli_find_command(name), .host = host };

	if (!call.command)
		return refuse_command(name);
	call.argv = memory_new((size_t)count + 2, sizeof(*call.argv));
	call.argv[call.argc++] = "wavetop";
	for (int i = 0; i < count; i++)
		if (i != left_out)
			call.argv[call.argc++] = words[i];

	int status = call.command->run(&call);

	free(call.operands);
	free(call.argv);
	return status;
}

static int run_words(char *const *words, int count, struct host *host)
{
	const struct command *implied = cli_implied_command(words, count);
	int at = cli_command_position(words, count);

	/* After options, the word may instead be an operand of the implied command, or a stray value. */
	if (at < count &&
	    (at == 0 || cli_find_command(words[at]) || (!implied->operands.max && is_like_a_command(words[at]))))
		return run_command(words[at], words, count, at, host);
	return run_command(implied->name, words, count, -1, host);
}

static int run_umr_words(char *const *words, int count, struct host *host)
{
	struct umr_line line;
	struct error err;
	int status = EXIT_USAGE;

	if (umr_translate(words, count, &line, &err))
		message_say("%s", err.text);
	else
		status = run_words(line.word, (int)line.count, host);
	umr_line_clear(&line);
	return status;
}

static int dispatch(char **words, int count, struct host *host)
{
	const char *first = count ? words[0] : "";

	if (!strcmp(first, "--version") || !strcmp(first, "-V")) {
		puts("wavetop " WAVETOP_VERSION);
		return EXIT_DONE;
	}
	if (!strcmp(first, "--complete"))
		return complete_line(words + 1, count - 1, host);
	if (cli_asks_for_help(first))
		return count == 1 ? print_help() : run_command(words[1], (char *[]){ "--help" }, 1, -1, host);
	return (umr_is_spoken(words, count) ? run_umr_words : run_words)(words, count, host);
}

int cli_run(int argc, char **argv, struct host *host)
{
	message_set_handler(print_message);

	int status = dispatch(argv + MIN(argc, 1), MAX(argc - 1, 0), host);

	errno = 0;
	if ((fflush(stdout) || ferror(stdout)) && status == EXIT_DONE && errno != EPIPE) {
		message_say("standard output: cannot write: %s", strerror(errno ?: EIO));
		return EXIT_FAILED;
	}
	return status;
}
