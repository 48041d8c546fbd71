/* Printed text on the screen. A line that begins in column 0 is a heading, and one that begins with '=' is marked. */
#pragma once
#include "ui/list.h"

/* Where it is scrolled to. A zeroed one is at the top left. */
struct text_page {
	struct list lines;
	int column;
};

/* Follows the arrows and paging keys; false for any other action. */
bool text_page_act(struct text_page *page, int action);
/* Under a rule with `title` and the lines in view. */
void text_page_draw(struct text_page *page, const char *title, const char *text, const struct canvas *area);

int text_count_lines(const char *text);
/* From line `first` and byte `column` of the text. */
void text_draw_lines(struct canvas *canvas, const char *text, int first, int column);
