/* What a comparison needs to know of one card's run, in bounded memory. Feed it rows from a log or from the monitor. */
#pragma once
#include "analysis/compare/estimate/stutter.h"
#include "analysis/ending.h"
#include "analysis/series.h"
#include "analysis/totals.h"
#include "log/read/source.h"

/* What went wrong during a run. */
struct run_faults {
	struct run_ending ending;
	bool reset, lost;
	int hangs;
};

struct digest {
	char *name;
	struct columns *columns;
	struct totals *totals;
	struct series *series; /* A track for each column. */
	struct stutter *stutter; /* NULL unless it was read from a log with the time of each frame. */
	int64_t start_ns;
	char gpu[GPU_ID_MAX];
	bool simulated;
	bool has_command; /* Its length is the time that a command took. */
	bool has_meta;
	struct run_faults faults;
	struct dict environment; /* The drivers' variables that were set. */
	struct dict setup; /* Settings that a comparison lists if they differ, by label: "card", "kernel", ... */
	struct dict tuning; /* The same for overdrive and the power profile: "voltage offset", ... */
	struct notes warnings;
};

/* Copies both. */
struct digest *digest_new(const char *name, const struct columns *columns);
void digest_free(struct digest *digest);
/* Rows of one card in the order of time, with the columns that digest_new() was given. */
void digest_add(struct digest *digest, const struct row *row);

/* The metric's column; -1 if there is none, or if it is a figure of the whole run. */
int digest_column(const struct digest *digest, const char *key);
/* The run's value of any metric; NAN if it is unknown. */
double digest_mean(const struct digest *digest, const char *key);

/* Each card of a run, the busiest first. */
struct card_digests {
	struct digest *card[RUN_CARDS_MAX];
	size_t count;
};

/* Reads the rest of the source. There is at least one card. */
int digest_read_cards(struct row_source *source, struct card_digests *out, struct error *err);
void card_digests_clear(struct card_digests *cards);
/* The same for the busiest card alone, with a warning if there are others. */
int digest_read(struct row_source *source, struct digest **out, struct error *err);
