/* One HTML file that needs no other. Everything given here is text: none of it can become markup. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "analysis/series.h"

enum page_tone { TONE_PLAIN, TONE_LEAD, TONE_QUIET, TONE_WARNING, TONE_GOOD, TONE_BAD };

void page_begin(FILE *page, const char *title, bool simulated);
void page_end(FILE *page);

void page_heading(FILE *page, const char *text);
void page_paragraph(FILE *page, enum page_tone tone, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* What comes between these two is folded away behind `summary`. */
void page_fold_begin(FILE *page, const char *summary);
void page_fold_end(FILE *page);

/* `layout` has a letter for each column: 'l' for text, 'r' for figures. */
void page_table_begin(FILE *page, const char *layout, const char *const *headings);
void page_table_row(FILE *page, const char *layout, enum page_tone tone, const char *const *cells);
void page_table_end(FILE *page);

struct chart_line {
	const char *label;
	const struct series *series;
	size_t track;
	int colour; /* From 0. Lines of one colour and label share an entry in the legend. */
};

/* All charts of a page share one time axis, and zoom together. `unit` is a symbol such as "ms", or "". */
void page_chart(FILE *page, const char *title, const char *unit, const struct chart_line *lines, size_t count);
/* A line across every chart, whose text shows under the pointer. */
void page_mark(FILE *page, int64_t at_ns, const char *text);
