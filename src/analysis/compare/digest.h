/* What a comparison needs to know of one card's run, in bounded memory. Feed it rows from a log or from the monitor. */
#pragma once
#include "analysis/series.h"
#include "analysis/totals.h"
#include "log/read/source.h"

struct digest {
	char *name;
	struct columns *columns;
	struct totals *totals;
	struct series *series; /* A track for each column. */
	int64_t start_ns;
	char gpu[GPU_ID_MAX];
	bool simulated;
	bool has_command; /* Its length is the time that a command took. */
	bool has_meta;
	struct dict environment; /* The drivers' variables that were set. */
	struct dict setup; /* Settings that a comparison lists if they differ, by label: "card", "kernel", ... */
	struct notes warnings;
};

/* Copies both. */
struct digest *digest_new(const char *name, const struct columns *columns);
void digest_free(struct digest *digest);
/* Rows of one card in the order of time, with the columns that digest_new() was given. */
void digest_add(struct digest *digest, const struct row *row);

/* Reads the rest of the source. Of several cards it takes the busiest, with a warning. */
int digest_read(struct row_source *source, struct digest **out, struct error *err);
