/* A stream of rows from recorded logs, in bounded memory. It is an interface, so one source can wrap another. */
#pragma once
#include "base/notes.h"
#include <stdbool.h>

#include "base/error.h"
#include "log/meta.h"
#include "metric/card.h"

#define RUN_CARDS_MAX 64

struct frames;

/* What frame.time_ms is in a log that has that column. */
enum frame_rows { FRAME_ROWS_UNKNOWN, FRAME_ROWS_MEANS, FRAME_ROWS_EACH };

/* What is known of a run apart from its rows. A wrapper shares that of the source under it. */
struct run_info {
	char *name; /* For messages: the first file, and how many more. */
	char **paths; /* In the order of time. */
	size_t path_count;
	const char *format; /* "CSV", "JSON Lines", "umr", "radeontop" or "MangoHud" */
	bool simulated;
	int64_t start_ns; /* Where the first row begins, on the clock of the rows' mono_ns. */
	struct log_meta *meta; /* FILE.meta.json of the first part that has one; else NULL. */
	const struct frames *frames; /* Those collected beside the log, on the rows' clock; else NULL. */
	enum frame_rows frame_rows;

	/* These two can grow while rows are read. The cards of the first interval are known from the start. */
	struct card card[RUN_CARDS_MAX];
	size_t card_count;
	struct notes warnings;
};

/* The card whose rows have this `gpu`; NULL if there is none. */
const struct card *run_info_card(const struct run_info *info, const char *gpu);

/* A place between two rows. Plain data: copy it freely, and leave its fields to the reader. */
struct source_mark {
	size_t part;
	int64_t offset, line;
	int64_t shift_ns, last_time_ns, last_ns[RUN_CARDS_MAX];
	size_t last_part[RUN_CARDS_MAX];
	bool other_heat_limit[RUN_CARDS_MAX];
};

struct row_source {
	const struct row_source_ops *ops;
	const struct columns *columns; /* Settled when the source is opened. */
	struct run_info *info;
};

struct row_source_ops {
	/* Returns 1 and a row that is valid until the next call, 0 at the end, or a negative errno.
	 *
	 * interval_ns is above 0. A card's mono_ns always rises: after a reboot it is shifted to follow on, and the row
	 * gets a "restart" event. The cards of one interval come together. */
	int (*next)(struct row_source *source, const struct row **row, struct error *err);
	/* The place before the row that next() would give. */
	void (*tell)(struct row_source *source, struct source_mark *mark);
	/* To a place from tell(), or to the start if `mark` is NULL. Going back in a compressed file reads it again. */
	int (*seek)(struct row_source *source, const struct source_mark *mark, struct error *err);
	/* A wrapper frees the source under it too. */
	void (*free)(struct row_source *source);
};

static inline int source_next(struct row_source *source, const struct row **row, struct error *err)
{
	return source->ops->next(source, row, err);
}

static inline void source_tell(struct row_source *source, struct source_mark *mark)
{
	source->ops->tell(source, mark);
}

static inline int source_seek(struct row_source *source, const struct source_mark *mark, struct error *err)
{
	return source->ops->seek(source, mark, err);
}

static inline void source_free(struct row_source *source)
{
	if (source)
		source->ops->free(source);
}
