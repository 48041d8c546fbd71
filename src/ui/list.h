/* The position in a scrolling list. A zeroed one is at the top.
 *
 *	list_fit(&list, count, canvas->height);
 *	for (int i = list.top; i < list_end(&list); i++)
 *		draw item i on row i - list.top;
 *	list_mark(&list, canvas); */
#pragma once
#include "ui/canvas.h"

struct list {
	int selected, top;
	int count, height; /* As last fitted. */
	bool scroll_only; /* For plain text: keys move the page, and no line is marked. */
};

/* Call it before each draw. It keeps the selection among the items and in view. */
void list_fit(struct list *list, int count, int height);
/* One past the last item in view. */
int list_end(const struct list *list);
/* Follows ACTION_UP, _DOWN, _PAGE_UP, _PAGE_DOWN, _FIRST and _LAST; false for any other action. */
bool list_act(struct list *list, int action);
/* Highlights the selected line and puts '>' in its first cell, so leave column 0 empty. A click selects a line. */
void list_mark(const struct list *list, struct canvas *canvas);
/* Sets what a click on the lines in view does. */
void list_on_click(const struct list *list, struct canvas *canvas, enum click_kind kind);
