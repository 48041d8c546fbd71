/* The lines of MangoHud's CSV, of any version. */
#pragma once
#include "base/notes.h"
#include "log/read/input.h"
#include "metric/metric.h"

#define MANGOHUD_COLUMNS_MAX 64

struct mangohud_row {
	int64_t elapsed_ns, frametime_ns;
	double value[MANGOHUD_COLUMNS_MAX]; /* By column. NAN is no number. */
};

/* Zeroed at first. */
struct mangohud_table {
	char delimiter;
	unsigned marks; /* The decimal marks of the first rows. */
	size_t columns, fps, frametime, elapsed;
	char name[MANGOHUD_COLUMNS_MAX][METRIC_KEY_MAX];
	bool microseconds; /* The unit of frametime up to 0.6.8. It is milliseconds since. */
	bool may_be_rounded; /* Set it to accept an `elapsed` that a spreadsheet has cut to six digits. */

	/* Of the rows that mangohud_table_next() has given. */
	struct input_place first_row;
	int64_t last_elapsed_ns;
	size_t rows, samples; /* A sample's frame time is not the time since the row before. */
	bool nonzero[MANGOHUD_COLUMNS_MAX]; /* MangoHud writes 0 for a sensor that it cannot read. */
};

/* Cuts `text` up. False if it is not the header of the frames. */
bool mangohud_table_take_header(struct mangohud_table *table, char *text);
/* Finds the decimal mark and the unit of frame times in the rows that follow, and returns to the first. */
int mangohud_table_probe(struct mangohud_table *table, struct input *input, struct error *err);
/* Returns 1 and the next frame, 0 at the end, or a negative errno: -ENODATA if there was no frame at all. */
int mangohud_table_next(struct mangohud_table *table, struct input *input, struct mangohud_row *row,
			struct notes *notes, struct error *err);
/* One line, without regard to the others. Returns why it is no frame, or NULL. */
const char *mangohud_table_parse(const struct mangohud_table *table, char *text, struct mangohud_row *row);

/* Whether the column is a sensor's, and MangoHud could read it. */
bool mangohud_table_has_sensor(const struct mangohud_table *table, size_t column);
/* With a log_interval, each row has only the latest frame at that moment. Adds a note if so. */
bool mangohud_table_is_sampled(const struct mangohud_table *table, const char *path, struct notes *notes);
/* How far rounding may have moved an `elapsed`. */
int64_t mangohud_rounding_ns(int64_t elapsed_ns);
