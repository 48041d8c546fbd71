/* Reading a canvas back, for the tests of the panels and the screens. */
#pragma once
#include "test.h"
#include "ui/canvas.h"

/* Valid until the next call. */
static inline const char *text_of(const struct canvas *canvas)
{
	static char *text;

	free(text);
	return text = canvas_dump(canvas);
}

/* Valid until the next call. */
static inline struct canvas *blank(int width, int height, bool ascii)
{
	static struct canvas canvas;

	canvas_free(&canvas);
	canvas = canvas_new(width, height, ascii);
	return &canvas;
}

#define CHECK_SCREEN(canvas, want) \
	do { \
		const char *screen_ = text_of(canvas); \
		CHECK_THAT(!strcmp(screen_, want), "the screen is\n%s\nwant\n%s", screen_, want); \
	} while (0)

#define CHECK_LACKS(got, part) \
	do { \
		const char *text_ = (got); \
		CHECK_THAT(!strstr(text_, part), "\"%s\" should not be in\n%s", part, text_); \
	} while (0)
