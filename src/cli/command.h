/* A command is the file commands/NAME.c, which defines `const struct command NAME_command`. */
#pragma once
#include "base/error.h"
#include "base/host.h"
#include "base/message.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_RULE_MET };

struct invocation {
	const struct command *command;
	int argc; /* The options and operands begin at argv[1]. */
	char **argv;
	struct host *host; /* Borrowed. If set, it replaces the real machine, --demo and --sysroot. */

	/* Set by options_parse(); both end with NULL. */
	char **operands;
	int operand_count;
	char **after_dashes; /* Where the operands that followed "--" begin; NULL without "--". */
};

#define ANY_OPERANDS (1 << 30)

struct operands {
	int min, max;
	const char *form; /* What completion offers, as for an option's value: "LOG", "list|read". May be NULL. */
	const char *(*later_form)(const char *first, int count); /* If set, the form once `count` have been given. */
	bool are_command; /* They follow "--", and are another program's command line. */
};

struct command {
	const char *name;
	int rank; /* Its place in `wavetop --help`. */
	const char *summary;
	const char *usage; /* What follows "wavetop NAME". Lines after the first are printed as they are. */
	const char *umr_flag; /* A flag that chooses this command when none is named. It must be one of its options. */
	const struct option_group *groups;
	struct operands operands;
	int (*run)(struct invocation *call); /* Returns the exit status. */
};

/* The whole program. `host` is NULL except in tests. */
int cli_run(int argc, char **argv, struct host *host);

/* The commands in the order of `wavetop --help`; NULL past the last. */
const struct command *cli_command_at(size_t index);
/* NULL if there is none. */
const struct command *cli_find_command(const char *name);
/* The one whose name is spelt most like `name`. */
const struct command *cli_nearest_command(const char *name);
/* The command that runs when `words` name none. */
const struct command *cli_implied_command(char *const *words, int count);
/* Where a command's name would stand in `words`: past any options and their values. `count` if there is no such word,
 * or if an option chooses the command. */
int cli_command_position(char *const *words, int count);
/* For the word after "wavetop". */
bool cli_asks_for_help(const char *word);

/* These print one cleaned message on stderr, and return the exit status that goes with it. */
int cli_fail(const struct error *err);
int cli_usage_error(const struct invocation *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
