#include "output/text_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/display.h"
#include "base/memory.h"
#include "base/text.h"

#define GUTTER 2
/* Text is not wrapped narrower than this. */
#define WRAPPED_MIN 8

struct column {
	int width; /* 0 if it is left out. */
	int longest_word;
	bool is_figure, is_optional;
	const char *rest; /* Of the cell that is being printed. */
};

void text_table_add(struct text_table *table, const char *colour, const char *const *cells)
{
	struct text_row *row = ARRAY_APPEND(table->row, table->count, table->capacity);

	row->colour = colour;
	row->cell = memory_new(strlen(table->layout), sizeof(*row->cell));
	for (size_t i = 0; table->layout[i]; i++)
		row->cell[i] = text_clean_copy(table->layout[i] == '-' ? "" : cells[i]);
}

static struct column measure(const struct text_table *table, size_t index)
{
	struct column column = { .is_figure = tolower(table->layout[index]) == 'r',
				 .is_optional = isupper(table->layout[index]) };

	for (size_t i = 0; i < table->count; i++) {
		const char *text = table->row[i].cell[index];

		column.width = MAX(column.width, display_width(text, strlen(text)));
		for (size_t length; (length = strcspn(text += strspn(text, " "), " ")); text += length)
			column.longest_word = MAX(column.longest_word, display_width(text, length));
	}
	return column;
}

static int total_width(const struct column *columns, size_t count)
{
	int total = 0;

	for (size_t i = 0; i < count; i++)
		total += columns[i].width ? GUTTER + columns[i].width : 0;
	return total;
}

/* Takes from the widest text, a cell at a time. */
static void narrow(struct column *columns, size_t count, int width, bool split_words)
{
	for (int excess = total_width(columns, count) - width; excess > 0; excess--) {
		struct column *widest = NULL;

		for (struct column *column = columns; column < columns + count; column++)
			if (!column->is_figure &&
			    column->width > MAX(WRAPPED_MIN, split_words ? 0 : column->longest_word) &&
			    (!widest || column->width > widest->width))
				widest = column;
		if (!widest)
			return;
		widest->width--;
	}
}

static void fit(struct column *columns, size_t count, int width)
{
	for (size_t i = count; i-- > 0 && total_width(columns, count) > width;)
		if (columns[i].is_optional)
			columns[i].width = 0;
	narrow(columns, count, width, false);
	narrow(columns, count, width, true);
}

/* The bytes of `text` that go on a line: up to a space, if there is one. */
static size_t line_length(const char *text, int width)
{
	const char *end = text, *space = NULL;

	while (*end) {
		const char *next = end;

		text_next_char(&next);
		if (*end == ' ' && end > text && end[-1] != ' ')
			space = end;
		if ((width -= display_width(end, (size_t)(next - end))) < 0 && end > text)
			return (size_t)((space ?: end) - text);
		end = next;
	}
	return (size_t)(end - text);
}

/* Returns whether a cell has more. Spaces are written only before text, so that no line ends in them. */
static bool print_line(FILE *stream, struct column *columns, size_t count, const char *colour)
{
	bool has_more = false;
	int owed = 0;

	fputs(colour, stream);
	for (struct column *column = columns; column < columns + count; column++) {
		if (!column->width)
			continue;

		size_t length = line_length(column->rest, column->width);
		int padding = column->width - display_width(column->rest, length);

		owed += GUTTER + (column->is_figure ? padding : 0);
		if (length) {
			fprintf(stream, "%*s%.*s", owed, "", (int)length, column->rest);
			owed = 0;
		}
		owed += column->is_figure ? 0 : padding;
		column->rest += length + strspn(column->rest + length, " ");
		has_more |= *column->rest != '\0';
	}
	fprintf(stream, "%s\n", *colour ? COLOUR_OFF : "");
	return has_more;
}

void text_table_print(struct text_table *table, FILE *stream, int width)
{
	size_t count = strlen(table->layout);
	struct column *columns = memory_new(count, sizeof(*columns));

	for (size_t i = 0; i < count; i++)
		columns[i] = measure(table, i);
	fit(columns, count, width);
	for (struct text_row *row = table->row; row < table->row + table->count; row++) {
		for (size_t i = 0; i < count; i++)
			columns[i].rest = row->cell[i];
		while (print_line(stream, columns, count, row->colour))
			continue;
		for (size_t i = 0; i < count; i++)
			free(row->cell[i]);
		free(row->cell);
	}
	free(columns);
	free(table->row);
	*table = (struct text_table){ 0 };
}
