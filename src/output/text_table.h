/* A table in aligned columns that fits a terminal. */
#pragma once
#include <stdio.h>

/* Zero it, and set `layout`, which is as for sheet_table_begin(). */
struct text_table {
	const char *layout;
	struct text_row {
		char **cell;
		const char *colour; /* An escape sequence, or "". */
	} * row;
	size_t count, capacity;
};

#define COLOUR_OFF "\033[0m"

void text_table_add(struct text_table *table, const char *colour, const char *const *cells);
/* Leaves out optional columns, and then wraps text, until it fits `width`. Empties the table. */
void text_table_print(struct text_table *table, FILE *stream, int width);
