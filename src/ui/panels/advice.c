/* What limits the GPU: the verdict, its evidence, and a next step. */
#include "ui/panels/panels.h"

void advice_draw(struct canvas *canvas, const struct advice *advice)
{
	bool warning = advice->level == ADVICE_WARNING;
	int y = 0;

	if (!*advice->verdict)
		return;

	int x = canvas_text(canvas, 1, 0, warning ? STYLE_WARNING : STYLE_STRONG, "%s %s%s", warning ? "!" : "►",
			    advice->verdict, *advice->evidence ? ":" : ".");
	const char *const parts[] = { advice->evidence, advice->next_step ?: "" };

	/* A part moves to the next row if it does not fit; the next step also does if that row would stay empty. */
	for (int i = 0; i < 2; i++) {
		bool fits = x + canvas_text_width(parts[i]) + 2 <= canvas->width;

		if (y + 1 < canvas->height && (!fits || i == 1)) {
			y++;
			x = 2;
		}
		/* A part that is cut short could lose half of a number. */
		if (*parts[i] && x + canvas_text_width(parts[i]) + 1 > canvas->width && y == 0) {
			if (i == 0)
				canvas_put(canvas, x - 1, 0, STYLE_PLAIN, '.');
			return;
		}
		if (i == 1 && x > 2 && x + canvas_text_width(parts[i]) + 1 > canvas->width)
			return;
		if (*parts[i])
			x = canvas_text(canvas, x + 1, y, i ? STYLE_DIM : STYLE_PLAIN, "%s%s", parts[i], i ? "" : ".");
	}
}
