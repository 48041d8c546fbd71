#include "ui/model/time_classes.h"

#include <string.h>

const struct time_class time_classes[TIME_CLASS_COUNT] = {
	{ METRIC_BREAKDOWN_COMMAND, STYLE_THIRD_ACCENT, U'▚' },
	{ METRIC_BREAKDOWN_GEOMETRY, STYLE_SECOND_ACCENT, U'▓' },
	{ METRIC_BREAKDOWN_TEXTURE, STYLE_ACCENT, U'█' },
	{ METRIC_BREAKDOWN_SHADER, STYLE_GOOD, U'▒' },
	{ METRIC_BREAKDOWN_BACKEND, STYLE_FOURTH_ACCENT, U'░' },
	{ METRIC_BREAKDOWN_COPY, STYLE_PLAIN, U'▞' },
	{ METRIC_BREAKDOWN_IDLE, STYLE_DIM, U'·' },
};

const struct time_class *time_class_find(const char *key)
{
	for (int i = 0; i < TIME_CLASS_COUNT; i++)
		if (!strcmp(metrics[time_classes[i].id].key, key))
			return &time_classes[i];
	return NULL;
}

void time_class_put(struct canvas *canvas, int x, int y, const struct time_class *class)
{
	bool patterned = canvas->monochrome || canvas->ascii || class->id == METRIC_BREAKDOWN_IDLE;

	canvas_put(canvas, x, y, class->style, patterned ? class->pattern : U'■');
}
