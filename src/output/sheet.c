#include "output/sheet.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/display.h"
#include "base/memory.h"
#include "base/text.h"

#define TEXT_WIDTH 100
#define PARAGRAPH_MAX 4096

static void put_markdown(FILE *stream, const char *before, const char *text, const char *after)
{
	char *clean = text_clean_copy(text);

	fputs(before, stream);
	for (const char *at = clean; *at; at++) {
		bool inside_word = at > clean && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);

		if (strchr("<>&", *at))
			fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", stream);
		else if (strchr("\\`*[]|~#$@", *at) || (*at == '_' && !inside_word))
			fprintf(stream, "\\%c", *at);
		else
			fputc(*at, stream);
	}
	fputs(after, stream);
	free(clean);
}

/* A blank line comes between blocks, but not after a heading in a terminal. */
static void start_block(struct sheet *sheet)
{
	if (sheet->started)
		fputc('\n', sheet->stream);
	sheet->started = true;
	sheet->in_list = false;
}

void sheet_begin(struct sheet *sheet, const char *title, bool simulated)
{
	if (sheet->style == SHEET_HTML) {
		page_begin(sheet->stream, title, simulated);
		return;
	}
	if (sheet->style == SHEET_MARKDOWN)
		put_markdown(sheet->stream, "### ", title, "\n");
	else
		display_wrap(sheet->stream, TEXT_WIDTH, "", title);
	sheet->started = sheet->style == SHEET_MARKDOWN;
	if (simulated)
		sheet_paragraph(sheet, TONE_LEAD, "SIMULATED: this data did not come from a real GPU.");
	sheet->started = true;
}

void sheet_end(struct sheet *sheet)
{
	if (sheet->style == SHEET_HTML)
		page_end(sheet->stream);
}

void sheet_heading(struct sheet *sheet, const char *text)
{
	if (sheet->style == SHEET_HTML) {
		page_heading(sheet->stream, text);
		return;
	}
	start_block(sheet);
	if (sheet->style == SHEET_MARKDOWN)
		put_markdown(sheet->stream, "#### ", text, "\n");
	else
		display_wrap(sheet->stream, TEXT_WIDTH, "", text);
	sheet->started = sheet->style == SHEET_MARKDOWN;
}

void sheet_paragraph(struct sheet *sheet, enum page_tone tone, const char *format, ...)
{
	char text[PARAGRAPH_MAX];

	TEXT_FORMAT_ARGS(text, format);
	if (sheet->style == SHEET_HTML) {
		page_paragraph(sheet->stream, tone, "%s", text);
		return;
	}
	start_block(sheet);
	if (sheet->style == SHEET_MARKDOWN)
		put_markdown(sheet->stream, tone == TONE_LEAD ? "**" : "", text, tone == TONE_LEAD ? "**\n" : "\n");
	else if (tone == TONE_LEAD && !isatty(fileno(sheet->stream)))
		display_wrap(sheet->stream, INT_MAX, "", text); /* One line, for a script to take. */
	else
		display_wrap(sheet->stream, TEXT_WIDTH, "", text);
}

void sheet_item(struct sheet *sheet, enum page_tone tone, const char *text)
{
	if (sheet->style == SHEET_HTML) {
		page_paragraph(sheet->stream, tone, "%s", text);
		return;
	}
	if (!sheet->in_list)
		start_block(sheet);
	sheet->in_list = true;
	if (sheet->style == SHEET_MARKDOWN)
		put_markdown(sheet->stream, "- ", text, "\n");
	else
		display_wrap(sheet->stream, TEXT_WIDTH, "- ", text);
}

void sheet_table_begin(struct sheet *sheet, const char *layout, const char *const *headings)
{
	sheet->layout = layout;
	if (sheet->style == SHEET_HTML) {
		page_table_begin(sheet->stream, layout, headings);
		return;
	}
	start_block(sheet);
	if (headings)
		sheet_table_row(sheet, TONE_PLAIN, headings);
	for (size_t i = 0; sheet->style == SHEET_MARKDOWN && layout[i]; i++)
		fprintf(sheet->stream, "|%s%s", layout[i] == 'r' ? "--:" : "---", layout[i + 1] ? "" : "|\n");
}

void sheet_table_row(struct sheet *sheet, enum page_tone tone, const char *const *cells)
{
	if (sheet->style == SHEET_HTML) {
		page_table_row(sheet->stream, sheet->layout, tone, cells);
		return;
	}
	for (size_t i = 0; sheet->layout[i]; i++) {
		if (sheet->style == SHEET_MARKDOWN)
			put_markdown(sheet->stream, "| ", cells[i], sheet->layout[i + 1] ? " " : " |\n");
		else
			*ARRAY_APPEND(sheet->cell, sheet->cell_count, sheet->cell_capacity) = text_clean_copy(cells[i]);
	}
}

static void put_aligned(const struct sheet *sheet)
{
	size_t columns = strlen(sheet->layout);
	int *widths = memory_new(columns, sizeof(*widths)), owed = 0;

	for (size_t i = 0; i < sheet->cell_count; i++)
		widths[i % columns] = MAX(widths[i % columns], display_width(sheet->cell[i], strlen(sheet->cell[i])));
	/* Spaces are written only before text, so that no line ends in them. */
	for (size_t i = 0; i < sheet->cell_count; i++) {
		size_t column = i % columns;
		int padding = widths[column] - display_width(sheet->cell[i], strlen(sheet->cell[i]));
		bool is_right = sheet->layout[column] == 'r';

		owed = (column ? owed : 0) + (widths[column] ? 2 : 0) + (is_right ? padding : 0);
		if (*sheet->cell[i]) {
			fprintf(sheet->stream, "%*s%s", owed, "", sheet->cell[i]);
			owed = 0;
		}
		owed += is_right ? 0 : padding;
		if (column + 1 == columns)
			fputc('\n', sheet->stream);
	}
	free(widths);
}

void sheet_table_end(struct sheet *sheet)
{
	if (sheet->style == SHEET_HTML)
		page_table_end(sheet->stream);
	else if (sheet->style == SHEET_TEXT)
		put_aligned(sheet);
	while (sheet->cell_count)
		free(sheet->cell[--sheet->cell_count]);
	free(sheet->cell);
	sheet->cell = NULL;
	sheet->cell_capacity = 0;
}
