/* Key handling shared by the built-in screens. */
#pragma once
#include "ui/app/tui.h"
#include "ui/panels/board.h"

enum shared_action {
	NEXT_PANEL = ACTION_OWN,
	PREVIOUS_PANEL,
	ZOOM,
	SWITCH_PANEL,
	SHOW_ALL_PANELS,
	GRAPH,
	GRAPH_WINDOW,
	FILTER,
	SORT,
	REVERSE,
};

/* Puts the selected metric first among the overview's graphs, or takes it away. */
void graph_selected(struct tui *tui);
/* Makes the graphs show a longer time. */
void next_graph_window(struct tui *tui);
/* The table of every card's processes. */
void draw_all_processes(struct tui *tui, struct canvas *canvas, bool focused);
void draw_process_detail(struct tui *tui, struct canvas *canvas, struct selected_process process);
/* SORT, REVERSE, FILTER, and ACTION_BACK if that clears the filter. False for anything else. */
bool act_on_processes(struct tui *tui, int action);

/* For a screen whose state is a struct board. */
extern const struct key_binding board_keys[];
bool act_on_board(struct tui *tui, void *state, int action);
void draw_board(struct tui *tui, struct board *board, enum board_kind kind, struct canvas *canvas);
