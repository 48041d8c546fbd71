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
	bool (*is_value)(const char *word); /* If set, an optional value that it knows needs no "=". */
};

struct option_group {
	const struct cli_option *options; /* NULL ends a list. */
	size_t offset; /* Of the group's struct in the command's options. */
};

#define OPTION_GROUPS(...) ((const struct option_group[]){ __VA_ARGS__, { 0 } })

option_parser option_flag; /* bool */
option_parser option_text; /* const char *; "" if an optional value is left out */
option_parser option_cards; /* char[CARD_LIST_MAX]; each use adds to the list */
option_parser option_count; /* int64_t, from 1 */
option_parser option_duration; /* int64_t nanoseconds, above 0 */
option_parser option_offset; /* int64_t nanoseconds, of either sign */
option_parser option_chip; /* const struct asic_chip * */

struct found_option {
	const struct cli_option *option; /* NULL if there is none. */
	const char *value; /* If the same word holds it, as in "--device=0" and "-d0". */
};

struct found_option option_find(const struct option_group *groups, const char *word);
bool option_needs_next_word(struct found_option found);
/* Whether `next`, the word after the option, is its value. */
bool option_takes_word(struct found_option found, const char *next);

#define OPTIONS_PARSED (-1)
/* Fills `options` and call->operands. Returns OPTIONS_PARSED, or the exit status after --help or a usage error. */
int options_parse(struct invocation *call, void *options);
/* The usage error for one of call->operands that has no place. `cure` may be NULL. */
int options_refuse_operand(const struct invocation *call, const char *operand, const char *cure);
