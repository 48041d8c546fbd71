/* The exclusive classes of time as one stacked bar. */
#include "base/memory.h"
#include "base/text.h"
#include "ui/model/time_classes.h"
#include "ui/panels/panels.h"

#define TITLE "Time split"
#define IDLE (TIME_CLASS_COUNT - 1)
#define ENTRY_TEXT_MAX 64

static char *describe(char out[ENTRY_TEXT_MAX], int class, double pct)
{
	return text_format(out, ENTRY_TEXT_MAX, "%s %.0f%%", metrics[time_classes[class].id].label, pct);
}

/* Where there is no room for all the busy classes, the smallest are left out. */
static void draw_legend(struct canvas *canvas, const double pct[TIME_CLASS_COUNT])
{
	bool listed[IDLE] = { 0 };
	char text[ENTRY_TEXT_MAX];

	for (int room = canvas->width + 1;;) {
		int largest = -1;

		for (int i = 0; i < IDLE; i++)
			if (!listed[i] && pct[i] >= 0.5 && (largest < 0 || pct[i] > pct[largest]))
				largest = i;
		if (largest < 0)
			break;
		room -= canvas_text_width(describe(text, largest, pct[largest])) + 4;
		if (room < 0)
			break;
		listed[largest] = true;
	}
	for (int i = 0, x = 1; i < IDLE; i++) {
		if (!listed[i])
			continue;
		time_class_put(canvas, x, 1, &time_classes[i]);
		x = canvas_text(canvas, x + 2, 1, STYLE_PLAIN, "%s", describe(text, i, pct[i])) + 2;
	}
}

void breakdown_draw(struct canvas *canvas, const struct view *view)
{
	int left = canvas_text_width(TITLE) + 3, width = canvas->width - left - canvas_text_width(" Idle 100% ─");
	double pct[TIME_CLASS_COUNT], sum = 0;
	char text[ENTRY_TEXT_MAX];

	canvas_rule(canvas, 0, TITLE, NULL);
	if (isnan(row_get(view->now, METRIC_BREAKDOWN_IDLE))) {
		canvas_text(canvas, 1, 1, STYLE_DIM, "n/a (%s)",
			    view_why_absent(view, &metrics[METRIC_BREAKDOWN_IDLE]));
		return;
	}
	for (int i = 0; i < TIME_CLASS_COUNT; i++) {
		int from = (int)lround(sum / 100 * width);

		pct[i] = fmin(fmax(row_get(view->now, time_classes[i].id), 0), 100);
		sum += pct[i];
		for (int x = from; x < MIN((int)lround(sum / 100 * width), width); x++)
			time_class_put(canvas, left + x, 0, &time_classes[i]);
	}
	if (width > 0)
		canvas_text(canvas, left + width, 0, STYLE_PLAIN, " %s ", describe(text, IDLE, pct[IDLE]));
	draw_legend(canvas, pct);
}
