/* Headings, paragraphs and tables, written once for a terminal, Markdown and HTML. All text is escaped; in a paragraph
 * or an item, `words in backticks` are code. */
#pragma once
#include "output/html/page.h"
#include "output/text_table.h"

enum sheet_style { SHEET_TEXT, SHEET_MARKDOWN, SHEET_HTML };

/* Set the first two, and zero the rest. */
struct sheet {
	FILE *stream;
	enum sheet_style style;

	bool started, in_list;
	struct text_table table;
};

void sheet_begin(struct sheet *sheet, const char *title, bool simulated);
void sheet_end(struct sheet *sheet);
/* The columns that prose is wrapped to: the terminal's, or for a pipe those of COLUMNS, and at most 100. */
int sheet_width(const struct sheet *sheet);
void sheet_heading(struct sheet *sheet, const char *text);
void sheet_paragraph(struct sheet *sheet, enum page_tone tone, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* One entry of a list. */
void sheet_item(struct sheet *sheet, enum page_tone tone, const char *text);
/* What comes between these two is folded away behind `summary`. In a terminal that is a heading. */
void sheet_fold_begin(struct sheet *sheet, const char *summary);
void sheet_fold_end(struct sheet *sheet);

/* `layout` has a letter for each column, and must outlive the table: 'l' for text, which may wrap, and 'r' for figures.
 * A narrow terminal first loses the columns given as 'L' or 'R', from the right. '-' leaves a column out.
 * `headings` may be NULL. */
void sheet_table_begin(struct sheet *sheet, const char *layout, const char *const *headings);
void sheet_table_row(struct sheet *sheet, enum page_tone tone, const char *const *cells);
void sheet_table_end(struct sheet *sheet);
