/* A grid of character cells that panels draw on. It knows no terminal, so a test can read it back as text.
 * All drawing is clipped, and any text is safe to pass: what is not printable becomes '?'. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* What a cell means; the terminal picks the colour. Colour must only repeat what the text says. */
enum style {
	STYLE_PLAIN,
	STYLE_DIM,
	STYLE_STRONG,
	STYLE_TITLE,
	STYLE_SELECTED,
	STYLE_GOOD,
	STYLE_WARNING,
	STYLE_BAD,
	STYLE_ALARM, /* A badge such as SIMULATED. */
	STYLE_ACCENT,
	STYLE_SECOND_ACCENT,
	STYLE_THIRD_ACCENT,
	STYLE_FOURTH_ACCENT,
	STYLE_COUNT
};

/* What a mouse click on a cell does. */
struct click {
	enum click_kind {
		CLICK_NOTHING,
		CLICK_KEY, /* The value is a key. */
		CLICK_ROW, /* The value is the row's distance from the selected one. */
		CLICK_PROCESS, /* The same, in the process table. */
		CLICK_COLUMN, /* The value is a column of the process table. */
	} kind;
	int value;
};

struct cell {
	uint32_t character; /* 0 in the right half of a wide character. */
	enum style style;
	struct click click;
};

struct rect {
	int x, y, width, height;
};

/* A whole grid, or a window on one. Coordinates count from its own corner. */
struct canvas {
	struct cell *cell;
	int width, height, stride;
	bool ascii; /* Other characters are replaced as they are drawn, so always write UTF-8. */
	bool monochrome; /* Styles have no colour, so shapes must tell things apart. */
};

struct canvas canvas_new(int width, int height, bool ascii);
/* Only for what canvas_new() gave. */
void canvas_free(struct canvas *canvas);
/* The part of `area` that is inside `canvas`; it may be empty. */
struct canvas canvas_part(const struct canvas *canvas, struct rect area);
/* Cut rows off the top or the bottom of `canvas`, which shrinks, and return them. */
struct canvas canvas_take_top(struct canvas *canvas, int height);
struct canvas canvas_take_bottom(struct canvas *canvas, int height);

static inline struct cell *canvas_cell(const struct canvas *canvas, int x, int y)
{
	return &canvas->cell[y * canvas->stride + x];
}

void canvas_clear(struct canvas *canvas);
/* Returns the cells that the character takes: 0, 1 or 2. */
int canvas_put(struct canvas *canvas, int x, int y, enum style style, uint32_t character);
/* Gives a whole row one style, as for the selected line of a list. */
void canvas_restyle(struct canvas *canvas, int y, enum style style);

/* Makes the cells of row y from `left` up to `right` answer a click. Drawing on them undoes it. */
void canvas_on_click(struct canvas *canvas, int left, int right, int y, struct click click);

/* How many cells `text` takes. */
int canvas_text_width(const char *text);
/* Returns the x after the text. Text that runs past the edge ends in an ellipsis. */
int canvas_text(struct canvas *canvas, int x, int y, enum style style, const char *format, ...)
	__attribute__((format(printf, 5, 6)));
/* Ends just before `right`, and returns the x where it starts. Draws nothing unless all of it fits. */
int canvas_text_right(struct canvas *canvas, int right, int y, enum style style, const char *format, ...)
	__attribute__((format(printf, 5, 6)));
/* At most `width` cells of `text`, for a column of a table. */
void canvas_field(struct canvas *canvas, int x, int y, int width, enum style style, const char *text);
/* Breaks `text` at spaces and newlines, from column x to the edge. Returns the y after it; y may be off the canvas. */
int canvas_paragraph(struct canvas *canvas, int x, int y, enum style style, const char *text);

/* "─ Title ────── note ─" across the canvas. Either may be NULL; a note that does not fit is left out. */
void canvas_rule(struct canvas *canvas, int y, const char *title, const char *note);
/* A vertical line from row `top` to row `bottom`, joined to the rules that it meets. */
void canvas_divider(struct canvas *canvas, int x, int top, int bottom);
/* A bar filled to `share` (0 to 1), clear of the rows next to it. Draws nothing for NAN. */
void canvas_bar(struct canvas *canvas, int x, int y, int width, enum style style, double share);
/* Adds one braille dot, of two across and four down in each cell. Not for an ASCII canvas. */
void canvas_dot(struct canvas *canvas, int dot_x, int dot_y, enum style style);

/* The cells as UTF-8, a line for each row, without trailing spaces. Free the result. */
char *canvas_dump(const struct canvas *canvas);
