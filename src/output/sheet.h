/* Headings, paragraphs and tables, written once for a terminal, Markdown and HTML. All text is escaped. */
#pragma once
#include "output/html/page.h"

enum sheet_style { SHEET_TEXT, SHEET_MARKDOWN, SHEET_HTML };

/* Set the first two, and zero the rest. */
struct sheet {
	FILE *stream;
	enum sheet_style style;

	bool started, in_list;
	const char *layout; /* Of the open table. */
	char **cell;
	size_t cell_count, cell_capacity;
};

void sheet_begin(struct sheet *sheet, const char *title, bool simulated);
void sheet_end(struct sheet *sheet);
void sheet_heading(struct sheet *sheet, const char *text);
void sheet_paragraph(struct sheet *sheet, enum page_tone tone, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* One entry of a list. */
void sheet_item(struct sheet *sheet, enum page_tone tone, const char *text);

/* `layout`, as for page_table_begin(), must outlive the table. `headings` may be NULL except in Markdown. */
void sheet_table_begin(struct sheet *sheet, const char *layout, const char *const *headings);
void sheet_table_row(struct sheet *sheet, enum page_tone tone, const char *const *cells);
void sheet_table_end(struct sheet *sheet);
