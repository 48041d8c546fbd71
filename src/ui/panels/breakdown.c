/* The exclusive classes of time as one stacked bar. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "ui/panels/panels.h"

#define CLASSES_MAX 16

/* Glyphs differ as well as colours. The last is for the idle class. */
static const struct swatch {
	uint32_t glyph;
	enum style style;
} swatches[] = {
	{ U'▚', STYLE_THIRD_ACCENT }, { U'▓', STYLE_SECOND_ACCENT }, { U'█', STYLE_ACCENT }, { U'▒', STYLE_GOOD },
	{ U'░', STYLE_WARNING },      { U'▞', STYLE_PLAIN },	     { U'·', STYLE_DIM },
};

struct share {
	const char *label;
	double pct;
	const struct swatch *swatch;
};

/* The known classes, the largest first, and idle last. */
static int gather(const struct view *view, const struct section *classes, struct share shares[CLASSES_MAX])
{
	const struct swatch *idle = &swatches[ARRAY_SIZE(swatches) - 1];
	size_t busy_classes = 0;
	int count = 0;

	for (size_t i = 0; i < MIN(classes->count, CLASSES_MAX); i++) {
		const struct gauge *gauge = &classes->gauge[i];
		bool is_idle = gauge->column == view->columns->column_of[METRIC_BREAKDOWN_IDLE];
		struct share share = { gauge->metric->label, view_value(view, gauge->column),
				       is_idle ? idle : &swatches[busy_classes++ % (ARRAY_SIZE(swatches) - 1)] };
		int at = count;

		if (isnan(share.pct))
			continue;
		share.pct = CLAMP(share.pct, 0, 100);
		for (; at > 0 && !is_idle && (shares[at - 1].swatch == idle || shares[at - 1].pct < share.pct); at--)
			shares[at] = shares[at - 1];
		shares[at] = share;
		count++;
	}
	return count;
}

void breakdown_draw(struct canvas *canvas, const struct view *view, const struct section *classes)
{
	struct share shares[CLASSES_MAX];
	int count = gather(view, classes, shares), left = canvas_text_width(classes->title) + 3;
	int width = canvas->width - left - 2, legend_x = 1;
	double sum = 0;
	char text[64];

	canvas_rule(canvas, 0, classes->title, NULL);
	if (!count) {
		canvas_text(canvas, 1, 1, STYLE_DIM, "n/a (%s)",
			    view_why_absent(view, &metrics[METRIC_BREAKDOWN_IDLE]));
		return;
	}
	canvas_put(canvas, left + width, 0, STYLE_PLAIN, ' ');
	for (const struct share *share = shares; share < shares + count; share++) {
		int from = (int)lround(sum / 100 * width), to = (int)lround((sum += share->pct) / 100 * width);

		for (int x = from; x < MIN(to, width); x++)
			canvas_put(canvas, left + x, 0, share->swatch->style, share->swatch->glyph);
		text_format(text, sizeof(text), "%s %.0f%%", share->label, share->pct);
		if (share->pct < 0.5 || legend_x + 2 + canvas_text_width(text) > canvas->width)
			continue;
		canvas_put(canvas, legend_x, 1, share->swatch->style, share->swatch->glyph);
		legend_x = canvas_text(canvas, legend_x + 2, 1, STYLE_PLAIN, "%s", text) + 2;
	}
}
