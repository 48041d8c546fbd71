/* The classes of the time split: one order and one look for every panel that shows them. */
#pragma once
#include "metric/metric.h"
#include "ui/canvas.h"

struct time_class {
	enum metric_id id;
	enum style style;
	uint32_t pattern; /* In place of the colour, where there is none. */
};

#define TIME_CLASS_COUNT 7

/* In the order of the pipeline, and idle last. */
extern const struct time_class time_classes[TIME_CLASS_COUNT];

/* NULL if the key is not that of a class. */
const struct time_class *time_class_find(const char *key);
/* Draws one cell of the class. */
void time_class_put(struct canvas *canvas, int x, int y, const struct time_class *class);
