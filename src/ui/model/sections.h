/* Which figures go together. A section is a titled list of them; all that it points to is borrowed from the view. */
#pragma once
#include "ui/model/view.h"

#define ENGINES_MAX 6

/* A metric, or a text reading. */
struct gauge {
	const struct metric *metric; /* NULL for words. */
	int column; /* -1 if the run lacks the metric. */
	const char *name, *words;
	int engines, engine_column[ENGINES_MAX]; /* In the table of shader engines: the same bit in each. */
};

struct section {
	char key[24]; /* Stored in the settings, so never renamed. */
	char title[40];
	int rank;
	struct gauge *gauge;
	size_t count, capacity;
};

struct section_list {
	struct section *section;
	size_t count, capacity;
};

enum summary { SUMMARY_BLOCKS, SUMMARY_SENSORS, SUMMARY_BREAKDOWN, SUMMARY_DRIVER };
/* A short selection for the overview, the most important first. It suits the card and its work. */
struct section section_summary(const struct view *view, enum summary summary);
/* Sorts the first `rows` sensors by kind: power, heat, clocks, memory. */
void section_group(struct section *section, int rows);
void section_clear(struct section *section);

/* Every column of the view is on one of the two boards. A limit stands beside its reading, and the shader engines share
 * a table; a filter gives each its own line. */
enum board_kind { BOARD_BLOCKS, BOARD_SENSORS };
/* `filter`, unless it is empty, must be part of a gauge's key or label, or of its section's title. */
struct section_list sections_of_board(const struct view *view, enum board_kind board, const char *filter);
void sections_clear(struct section_list *list);
