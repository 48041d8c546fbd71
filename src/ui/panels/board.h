/* Sections that flow through columns and pages as in a newspaper, with a cursor; under them, the selected metric in
 * detail. */
#pragma once
#include "ui/canvas.h"
#include "ui/model/preferences.h"
#include "ui/model/sections.h"

/* A zeroed one is ready for use. */
struct board {
	char filter[64];
	char zoomed[24]; /* The key of the only section that is shown; else empty. */
	int selected, first_column;
	int pending; /* A movement to make at the next draw, which knows the layout. */

	/* What the cursor was on at the last draw. */
	char section[24];
	const struct metric *metric;
};

/* For `pending`, beside the common actions. */
enum { BOARD_NEXT_SECTION = -1, BOARD_PREVIOUS_SECTION = -2, BOARD_SAME_SECTION = -3 };

void board_draw(struct canvas *canvas, const struct view *view, enum board_kind kind,
		const struct preferences *preferences, struct board *board);
