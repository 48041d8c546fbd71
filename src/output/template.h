/* The line that `wavetop get` prints: text with fields such as {temp.edge_c:.0}. docs/status-bars.md has the syntax. */
#pragma once
#include <stdio.h>

#include "base/error.h"
#include "metric/row.h"

enum template_part_kind { TEMPLATE_TEXT, TEMPLATE_METRIC, TEMPLATE_GPU, TEMPLATE_STATE };

struct template_part {
	enum template_part_kind kind;
	const char *text; /* In the source; not NUL-terminated. */
	int length;
	char key[METRIC_KEY_MAX]; /* Of a field, in lower case. */
	int width;
	int decimals; /* -1 for as many as a log has. */
};

struct line_template {
	const char *source; /* Borrowed. */
	struct template_part *part;
	size_t count, capacity;
};

/* Checks the syntax, not the keys. Clear the template even after a failure. */
int template_parse(struct line_template *line, const char *source, struct error *err);
void template_clear(struct line_template *line);

/* Sets a usage error that says where in the template `part` is, and returns its code. */
int template_refuse(const struct line_template *line, const struct template_part *part, const char *why,
		    struct error *err);

/* One line. A metric that the row lacks, or has no value for, is "n/a". */
void template_print(FILE *stream, const struct line_template *line, const struct row *row);
