/* Options as tables, which give the parser, --help, shell completion and the man page. */
#pragma once
#include <stddef.h>

#include "base/memory.h"
#include "cli/command.h"

/* Stores `text`, which is NULL if no value was given. On failure the message says what was wanted. */
typedef int option_parser(const char *text, void *field, struct error *err);

/* The names that a value may be, which take the place of a parser. The field is an int or an enum. */
struct option_choices {
	const char *const *names;
	size_t count;
	int first; /* What is stored for the first name; the others count up from it. */
	bool is_list; /* As in "a,b". The field then gains bit N for name N. */
};

#define CHOICES(array, ...) .choices = { .names = array, .count = ARRAY_SIZE(array), __VA_ARGS__ }

/* A row gives `.offset` by name, so that it may leave out the choices without a warning. */
struct cli_option {
	const char *name; /* Without dashes. NULL ends a table. */
	char letter; /* 0 for none. */
	const char *value; /* "FILE"; "[NAME]" if it is optional, and so needs "="; NULL for a flag. */
	option_parser *parse;
	size_t offset; /* Of the field in the group's struct. */
	const char *help;
	struct option_choices choices;
};

struct option_group {
	const struct cli_option *options; /* NULL ends a list. */
	size_t offset; /* Of the group's struct in the command's options. */
};

#define OPTION_GROUPS(...) ((const struct option_group[]){ __VA_ARGS__, { 0 } })

option_parser option_flag; /* bool */
option_parser option_text; /* const char *; "" if an optional value is left out */
option_parser option_count; /* int64_t, from 1 */
option_parser option_duration; /* int64_t nanoseconds, above 0 */
option_parser option_offset; /* int64_t nanoseconds, of either sign */
option_parser option_chip; /* const struct asic_chip * */

#define OPTIONS_PARSED (-1)
/* Fills `options` and call->operands. Returns OPTIONS_PARSED, or the exit status after --help or a usage error. */
int options_parse(struct invocation *call, void *options);
