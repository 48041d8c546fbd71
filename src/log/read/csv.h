/* The CSV reader, for other formats that are a table with a header: they differ only in the names of their columns. */
#pragma once
#include "log/read/part.h"

/* Room to tell that a key is too long. */
#define CSV_KEY_SIZE (2 * METRIC_KEY_MAX)

struct csv_dialect {
	/* The key or fixed column that a name in the header stands for. It may change `name`, and use `room`. */
	const char *(*key_of)(char *name, char room[CSV_KEY_SIZE]);
	bool is_own; /* wavetop's: its keys end in a unit, and it should have intervals. */
};

/* As in struct log_format. */
int csv_open_dialect(struct part *part, const struct line *line, const struct csv_dialect *dialect,
		     struct columns *columns, struct error *err);
int csv_read(struct part *part, struct line *line, struct row *row, struct error *err);
void csv_free(void *state);
/* Reads a line that is known to be a header again, however it is spelled. Fails if its columns are others. */
int csv_read_repeated_header(struct part *part, struct line *line, const struct columns *columns, struct error *err);
