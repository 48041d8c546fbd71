#include "output/sheet.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/display.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"

#define PROSE_WIDTH_MAX 100
#define WIDTH_MIN 20
#define PARAGRAPH_MAX 4096

/* INT_MAX if nothing limits it. */
static int screen_width(const struct sheet *sheet)
{
	struct winsize size;
	uint64_t columns;

	if (!ioctl(fileno(sheet->stream), TIOCGWINSZ, &size) && size.ws_col)
		return MAX(size.ws_col, WIDTH_MIN);
	if (number_parse_unsigned(getenv("COLUMNS") ?: "", &columns) && columns)
		return (int)CLAMP(columns, WIDTH_MIN, INT_MAX);
	return INT_MAX;
}

int sheet_width(const struct sheet *sheet)
{
	return MIN(screen_width(sheet), PROSE_WIDTH_MAX);
}

static const char *colour_of(const struct sheet *sheet, enum page_tone tone)
{
	static const char *const colours[] = {
		[TONE_PLAIN] = "",	     [TONE_LEAD] = "\033[1m",  [TONE_QUIET] = "",
		[TONE_WARNING] = "\033[33m", [TONE_GOOD] = "\033[32m", [TONE_BAD] = "\033[31m"
	};

	if (!isatty(fileno(sheet->stream)) || *(getenv("NO_COLOR") ?: "") || !strcmp(getenv("TERM") ?: "dumb", "dumb"))
		return "";
	return colours[tone];
}

static void put_wrapped(const struct sheet *sheet, enum page_tone tone, const char *lead, const char *text)
{
	const char *colour = colour_of(sheet, tone);

	fputs(colour, sheet->stream);
	display_wrap(sheet->stream, sheet_width(sheet), lead, text);
	fputs(*colour ? COLOUR_OFF : "", sheet->stream);
}

static void put_markdown(FILE *stream, const char *before, const char *text, const char *after, bool with_code)
{
	char *clean = text_clean_copy(text);

	fputs(before, stream);
	for (const char *at = clean; *at; at++) {
		bool inside_word = at > clean && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
		size_t code = with_code ? page_code_length(clean, at) : 0;

		if (code) {
			fwrite(at, 1, code, stream);
			at += code - 1;
		} else if (strchr("<>&", *at)) {
			fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", stream);
		} else if (strchr("\\`*[]|~#$@", *at) || (*at == '_' && !inside_word)) {
			fprintf(stream, "\\%c", *at);
		} else {
			fputc(*at, stream);
		}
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
		put_markdown(sheet->stream, "### ", title, "\n", false);
	else
		put_wrapped(sheet, TONE_PLAIN, "", title);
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
		put_markdown(sheet->stream, "#### ", text, "\n", false);
	else
		put_wrapped(sheet, TONE_LEAD, "", text);
	sheet->started = sheet->style == SHEET_MARKDOWN;
}

void sheet_paragraph(struct sheet *sheet, enum page_tone tone, const char *format, ...)
{
	char text[PARAGRAPH_MAX];
	bool is_lead = tone == TONE_LEAD;

	TEXT_FORMAT_ARGS(text, format);
	if (sheet->style == SHEET_HTML) {
		page_paragraph(sheet->stream, tone, "%s", text);
		return;
	}
	start_block(sheet);
	if (sheet->style == SHEET_MARKDOWN)
		put_markdown(sheet->stream, is_lead ? "**" : "", text, is_lead ? "**\n" : "\n", true);
	else if (is_lead && screen_width(sheet) == INT_MAX)
		display_wrap(sheet->stream, INT_MAX, "", text); /* One line, for a script to take. */
	else
		put_wrapped(sheet, tone, "", text);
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
		put_markdown(sheet->stream, "- ", text, "\n", true);
	else
		put_wrapped(sheet, tone, "- ", text);
}

void sheet_fold_begin(struct sheet *sheet, const char *summary)
{
	if (sheet->style == SHEET_TEXT) {
		sheet_heading(sheet, summary);
		return;
	}
	if (sheet->style == SHEET_MARKDOWN)
		start_block(sheet);
	page_fold_begin(sheet->stream, summary);
}

void sheet_fold_end(struct sheet *sheet)
{
	if (sheet->style == SHEET_MARKDOWN)
		start_block(sheet);
	if (sheet->style != SHEET_TEXT)
		page_fold_end(sheet->stream);
}

static void put_markdown_row(const struct sheet *sheet, const char *const *cells)
{
	for (size_t i = 0; sheet->table.layout[i]; i++)
		if (sheet->table.layout[i] != '-')
			put_markdown(sheet->stream, "| ", cells ? cells[i] : "", " ", false);
	fputs("|\n", sheet->stream);
}

void sheet_table_begin(struct sheet *sheet, const char *layout, const char *const *headings)
{
	sheet->table.layout = layout;
	if (sheet->style == SHEET_HTML) {
		page_table_begin(sheet->stream, layout, headings);
		return;
	}
	start_block(sheet);
	if (sheet->style == SHEET_MARKDOWN) {
		put_markdown_row(sheet, headings);
		for (size_t i = 0; layout[i]; i++)
			if (layout[i] != '-')
				fputs(tolower(layout[i]) == 'r' ? "|--:" : "|---", sheet->stream);
		fputs("|\n", sheet->stream);
	} else if (headings) {
		text_table_add(&sheet->table, "", headings);
	}
}

void sheet_table_row(struct sheet *sheet, enum page_tone tone, const char *const *cells)
{
	if (sheet->style == SHEET_HTML)
		page_table_row(sheet->stream, sheet->table.layout, tone, cells);
	else if (sheet->style == SHEET_MARKDOWN)
		put_markdown_row(sheet, cells);
	else
		text_table_add(&sheet->table, colour_of(sheet, tone), cells);
}

void sheet_table_end(struct sheet *sheet)
{
	if (sheet->style == SHEET_HTML)
		page_table_end(sheet->stream);
	else if (sheet->style == SHEET_TEXT)
		text_table_print(&sheet->table, sheet->stream, screen_width(sheet));
}
