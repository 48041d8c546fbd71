/* The processes that use a card: a table with sorting and a filter, and one process in detail. */
#pragma once
#include "ui/list.h"
#include "ui/model/preferences.h"
#include "ui/model/view.h"

/* A zeroed one is ready for use. */
struct process_table {
	struct list list;
	int pid; /* Of the selected line, which follows its process when the order changes; 0 for the first line. */
	char filter[64];
};

void processes_draw(struct canvas *canvas, const struct view *view, const struct preferences *preferences,
		    struct process_table *table, bool focused);
/* Moves the selection; false for any other action. */
bool processes_act(struct process_table *table, int action);
void processes_sort_by_next(struct preferences *preferences);
void process_draw_detail(struct canvas *canvas, const struct view *view, int pid);
