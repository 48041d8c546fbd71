/* The main screen: the panels in their layout, with a focus and a zoom. */
#pragma once
#include "ui/layout/layout.h"
#include "ui/panels/processes.h"

/* As stored in the settings. */
extern const char *const panel_keys[PANEL_COUNT];

/* A zeroed one is ready for use. */
struct overview {
	bool focused, zoomed;
	enum panel focus;
	struct list list[PANEL_COUNT];

	/* As last drawn. */
	bool visible[PANEL_COUNT];
	const struct metric *metric; /* The selected one, or NULL. */
};

void overview_draw(struct canvas *canvas, const struct view *view, const struct preferences *preferences,
		   struct process_table *processes, struct overview *overview);
/* Moves the focus to the next panel in view; `step` is 1 or -1. */
void overview_move_focus(struct overview *overview, int step);
