/* Options as tables, which give the parser, --help, shell completion and the man page. */
#pragma once
#include <stddef.h>

#include "base/dict.h"
#include "cli/command.h"

/* Stores `text`, which is NULL if no value was given. On failure the message says what was wanted. */
typedef int option_parser(const char *text, void *field, struct error *err);

struct cli_option {
	const char *name; /* Without dashes. NULL ends a table. */
	char letter; /* 0 for none. */
	const char *value; /* "FILE"; "[NAME]" if it is optional, and so needs "="; NULL for a flag. */
	option_parser *parse;
	size_t offset; /* Of the field in the group's target. */
	const char *help;
};

struct option_group {
	const struct cli_option *options; /* NULL ends a list. */
	void *target;
};

option_parser option_flag; /* bool */
option_parser option_text; /* const char *; "" if an optional value is left out */
option_parser option_count; /* int64_t, from 1 */
option_parser option_duration; /* int64_t nanoseconds, above 0 */
option_parser option_offset; /* int64_t nanoseconds, of either sign */
option_parser option_chip; /* const struct asic_chip * */
/* For parsers of enums: the index of `text` among `names`, or a negative errno. */
int option_choice(const char *text, const char *const *names, size_t count, struct error *err);

#define OPTIONS_PARSED (-1)
#define ANY_OPERANDS (1 << 30)
/* Fills the targets and call->operands. Returns OPTIONS_PARSED, or the exit status after --help or a usage error. */
int options_parse(struct invocation *call, const struct option_group *groups, int min_operands, int max_operands);

struct option_reader {
	void (*read)(const struct option_group *groups, int max_operands, void *context);
	void *context;
};

/* Shows `reader` the tables of a command, which gets no further than it would with --help. */
void options_read(const struct command *command, const struct option_reader *reader);
/* Adds, as keys, the names among which the option's parser calls option_choice(). `target` is its group's. */
void option_list_choices(const struct cli_option *option, void *target, struct dict *choices);
