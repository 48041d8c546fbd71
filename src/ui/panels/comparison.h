/* A comparison as a table, the changes first, under its one sentence. */
#pragma once
#include "analysis/compare/comparison.h"
#include "ui/list.h"

/* A zeroed one is ready for use. */
struct comparison_table {
	struct list list;
	bool all; /* Also the single bits and the constants that did not change. */
	bool all_notes; /* Even if they push the table out. */
	const struct metric *metric; /* Selected, as last drawn; it belongs to the comparison. */
};

/* `names` says what the two sides are. */
void comparison_draw(struct canvas *canvas, const struct comparison *comparison, const char *const names[2],
		     struct comparison_table *table);
