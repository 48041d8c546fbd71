/* What limits the GPU: the verdict, its evidence, and a next step. */
#include "base/text.h"
#include "ui/panels/panels.h"

static int finding_width(const struct advice *advice)
{
	return canvas_text_width(advice->verdict) + canvas_text_width(advice->evidence) + 6;
}

int advice_height(const struct advice *advice, int width)
{
	return advice->next_step && finding_width(advice) + canvas_text_width(advice->next_step) >= width ? 2 : 1;
}

void advice_draw(struct canvas *canvas, const struct advice *advice)
{
	bool warning = advice->level == ADVICE_WARNING;

	if (!*advice->verdict)
		return;

	int x = canvas_text(canvas, 1, 0, warning ? STYLE_WARNING : STYLE_STRONG, "%s %s", warning ? "!" : "►",
			    advice->verdict);

	if (*advice->evidence)
		x = canvas_text(canvas, x, 0, STYLE_PLAIN, ": %s.", advice->evidence);
	if (!advice->next_step)
		return;
	if (canvas->height > 1)
		canvas_text(canvas, 3, 1, STYLE_DIM, "%s", advice->next_step);
	else if (advice_height(advice, canvas->width) == 1)
		canvas_text(canvas, x + 1, 0, STYLE_DIM, "%s", advice->next_step);
}
