/* One HTML file that needs no other. Everything given here is text: none of it can become markup. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "analysis/clock/wall_clock.h"
#include "analysis/series.h"

#define PAGE_COLOURS 8

enum page_tone { TONE_PLAIN, TONE_LEAD, TONE_QUIET, TONE_WARNING, TONE_GOOD, TONE_BAD };

void page_begin(FILE *page, const char *title, bool simulated);
void page_end(FILE *page);

/* Escaped, so that it is safe between tags and in a quoted attribute. */
void page_text(FILE *page, const char *text);
/* The length of the `code in backticks` that begins at `at` in `text`; 0 if none does. */
size_t page_code_length(const char *text, const char *at);

/* A page with several gets an index of them. */
void page_heading(FILE *page, const char *text);
void page_paragraph(FILE *page, enum page_tone tone, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* What comes between these two is folded away behind `summary`. */
void page_fold_begin(FILE *page, const char *summary);
void page_fold_end(FILE *page);

/* `layout` has a letter for each column: 'l' for text, 'r' for figures, in either case. */
void page_table_begin(FILE *page, const char *layout, const char *const *headings);
void page_table_row(FILE *page, const char *layout, enum page_tone tone, const char *const *cells);
void page_table_end(FILE *page);

struct chart_line {
	const char *label;
	const struct series *series;
	size_t track;
	int colour; /* From 0. Lines of one colour and label share an entry in the legend. */
};

enum chart_style {
	CHART_LINES, /* The mean, in a band from the least value to the greatest. */
	CHART_SMOOTHED, /* For rows of a few samples: the mean over more of them, and no band. */
	CHART_STACKED, /* Shares of 100. */
	CHART_STACKED_SMOOTHED,
};

/* All charts of a page share one time axis, and zoom together. `unit` is a symbol such as "ms", or "". */
void page_chart(FILE *page, const char *title, const char *unit, const struct chart_line *lines, size_t count);
void page_styled_chart(FILE *page, enum chart_style chart_style, const char *title, const char *unit,
		       const struct chart_line *lines, size_t count);
/* Labels the time axis in local time, if the clock knows it, and not from the start of the run. */
void page_set_clock(FILE *page, const struct wall_clock *clock);
/* A line across every chart, whose text shows under the pointer. */
void page_mark(FILE *page, int64_t at_ns, const char *text);
/* The title of any figure. `unit` may be empty. */
void page_caption(FILE *page, const char *title, const char *unit);
