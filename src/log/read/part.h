/* One file of a run, and what each format must offer to read it. */
#pragma once
#include "log/read/input.h"
#include "log/read/reader.h"

/* How many rows are read to detect a file's dialect. */
#define PROBE_ROWS 200
#define TIME_MISSING INT64_MIN

struct part {
	struct input input;
	struct input_place first_row;
	const struct log_format *format;
	void *state; /* The format's. */
	struct notes *warnings; /* Borrowed. */
	bool wants_processes;
	bool resumed; /* The header was just repeated, so there may be a gap. */

	/* Learnt from the first rows. */
	uint64_t number; /* From its name; 0 if it has none. */
	int64_t first_time_ns, first_mono_ns;
	int64_t typical_interval_ns;
	int64_t samples; /* In each row, where the file has counts and does not say. */
};

enum line_result { LINE_SKIPPED, LINE_ROW };

struct log_format {
	const char *name;
	/* Returns 0 if the line does not start a log of this format. Else it sets part->state, adds the file's metrics
	 * to `columns`, and returns 1; it may read on, and move part->first_row, which starts out after this line. */
	int (*open)(struct part *part, const struct line *line, struct columns *columns, struct error *err);
	/* Fills a row in which all is unknown: mono_ns is TIME_MISSING, and time_ns and interval_ns are 0. Returns an
	 * enum line_result or a negative errno. */
	int (*read)(struct part *part, struct line *line, struct row *row, struct error *err);
	void (*free)(void *state);
	bool first_line_is_row;
};

extern const struct log_format csv_format, jsonl_format, umr_format, radeontop_format;

/* Finds the format, and adds the file's metrics to `columns`. */
int part_open(struct part *part, struct columns *columns, struct error *err);
/* Returns 1 and a row with the times that the file gives, 0 at the end, or a negative errno. */
int part_read(struct part *part, struct row *row, struct error *err);
void part_clear(struct part *part);
/* Whether it has nothing but separators and quotes. */
bool line_is_blank(const struct line *line);

/* For the formats. Each message starts with the file's name and the present line. */
void part_warn(struct part *part, const char *format, ...) __attribute__((format(printf, 2, 3)));
int part_fail(const struct part *part, struct error *err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* Warns that the line is left out: as torn if no newline ends it, else for `reason`. Returns LINE_SKIPPED. */
int part_skip(struct part *part, const struct line *line, const char *reason);
/* Makes everything in the row unknown. */
void part_clear_row(struct row *row);
/* columns_add(), within the limits on the number of columns and the length of a key. */
int part_add_column(const struct part *part, struct columns *columns, const char *key, struct error *err);

/* What a name in a header stands for: a column of the row from 0, or one of these. */
enum field {
	FIELD_IGNORED = -8,
	FIELD_TIME,
	FIELD_MONO,
	FIELD_INTERVAL,
	FIELD_GPU,
	FIELD_SAMPLES,
	FIELD_STATE,
	FIELD_EVENT
};

/* FIELD_IGNORED if the name, in any letter case, is not that of a fixed column. */
int field_by_name(const char *name);
const char *field_name(int field, const struct columns *columns);
/* These return false if the value makes no sense for the field. */
bool field_set_number(struct row *row, int field, double value);
bool field_set_text(struct row *row, int field, const char *text);
