/* The processes that use a card, or any card: a table with sorting and a filter, and one process in detail. */
#pragma once
#include "ui/list.h"
#include "ui/model/preferences.h"
#include "ui/model/view.h"

/* A zeroed one is ready for use. */
struct process_table {
	struct list list;
	int pid; /* Of the selected line, which follows its process when the order changes; 0 for the first line. */
	char filter[64];

	/* As last drawn. */
	int card; /* Of the selected line, among the views that were drawn. */
	unsigned empty_columns; /* A bit for each that `s` skips. */
};

void processes_draw(struct canvas *canvas, const struct view *view, const struct preferences *preferences,
		    struct process_table *table, bool focused);
/* With several views, a line for each process on each card. */
void processes_draw_all(struct canvas *canvas, const struct view *const *views, int count,
			const struct preferences *preferences, struct process_table *table, bool focused);
/* Moves the selection; false for any other action. */
bool processes_act(struct process_table *table, int action);
void processes_sort_by_next(struct preferences *preferences, const struct process_table *table);
/* `column` is from a CLICK_COLUMN. If it is sorted by that already, the order is reversed. */
void processes_sort_by(struct preferences *preferences, int column);

/* NULL if the view's latest list lacks it. */
const struct process *process_in_view(const struct view *view, int pid);
void process_draw_detail(struct canvas *canvas, const struct view *view, int pid);
