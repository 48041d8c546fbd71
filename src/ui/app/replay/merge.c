#include "ui/app/replay/merge.h"

#include <stdlib.h>

#include "analysis/totals.h"
#include "base/memory.h"

/* One card's rows of a span. */
struct group {
	struct row *row; /* NULL if it has none. */
	struct totals *totals;
};

struct merger {
	struct row_source *source;
	const struct row *ahead; /* Read from the source, and in no group yet. */
	int status; /* Of that read. */
	struct error err;
	struct group group[RUN_CARDS_MAX];
	struct row *given;
	int64_t apart_from_ns, apart_to_ns;
};

struct merger *merger_new(struct row_source *source)
{
	struct merger *merger = memory_new(1, sizeof(*merger));

	merger->source = source;
	merger->status = 1;
	return merger;
}

static void forget(struct merger *merger)
{
	for (struct group *group = merger->group; group < merger->group + RUN_CARDS_MAX; group++) {
		row_free(group->row);
		totals_free(group->totals);
		*group = (struct group){ 0 };
	}
	merger->ahead = NULL;
	merger->status = 1;
}

void merger_free(struct merger *merger)
{
	forget(merger);
	row_free(merger->given);
	free(merger);
}

int merger_seek(struct merger *merger, const struct source_mark *mark, struct error *err)
{
	forget(merger);
	return source_seek(merger->source, mark, err);
}

static const struct row *peek(struct merger *merger)
{
	if (!merger->ahead && merger->status > 0) {
		const struct row *row;

		merger->status = source_next(merger->source, &row, &merger->err);
		merger->ahead = merger->status > 0 ? row : NULL;
	}
	return merger->ahead;
}

/* A fault outranks work, and work outranks rest. */
static enum row_state merged_state(enum row_state earlier, enum row_state later)
{
	if (later > STATE_ASLEEP || row_state_is_rest(earlier))
		return later;
	return earlier;
}

static void extend(struct row *merged, const struct row *row)
{
	merged->time_ns = row->time_ns;
	merged->mono_ns = row->mono_ns;
	merged->interval_ns += row->interval_ns;
	/* A file can claim any count. */
	merged->samples = merged->samples < 0 || row->samples < 0
				  ? -1
				  : merged->samples + MIN(row->samples, INT64_MAX - merged->samples);
	merged->state = merged_state(merged->state, row->state);
	events_append(&merged->events, &row->events);
	if (row->processes) {
		process_list_free(merged->processes);
		merged->processes = process_list_copy(row->processes);
	}
	for (size_t i = 0; i < row->columns->count; i++) {
		double *value = &merged->value[i];

		if (!isnan(row->value[i]))
			*value = row->value[i] +
				 (row->columns->metric[i]->fold == FOLD_SUM && !isnan(*value) ? *value : 0);
	}
}

static void add(struct merger *merger, const struct row *row)
{
	const struct run_info *info = merger->source->info;
	struct group *group = &merger->group[(run_info_card(info, row->gpu) ?: info->card) - info->card];

	if (group->row) {
		extend(group->row, row);
	} else {
		group->row = row_copy(row);
		group->row->events.limit = EVENTS_WAITING_MAX;
		group->totals = totals_new(row->columns);
	}
	totals_add(group->totals, row);
}

/* Sums and last values are in the row already. The means are a report's, so rest and frames count as they do there. */
static struct row *close_group(struct group *group)
{
	struct row *row = group->row;

	for (size_t i = 0; i < row->columns->count; i++) {
		enum metric_fold fold = row->columns->metric[i]->fold;

		if (isnan(row->value[i]) || !totals_know(group->totals, (int)i))
			continue;
		if (fold == FOLD_MEAN)
			row->value[i] = totals_mean(group->totals, (int)i);
		else if (fold == FOLD_MAX)
			row->value[i] = group->totals->column[i].max;
	}
	totals_free(group->totals);
	*group = (struct group){ 0 };
	return row;
}

/* The one that ends first, so that time never runs backwards. */
static struct group *next_group(struct merger *merger)
{
	struct group *next = NULL;

	for (struct group *group = merger->group; group < merger->group + merger->source->info->card_count; group++)
		if (group->row && (!next || group->row->mono_ns < next->row->mono_ns))
			next = group;
	return next;
}

static bool is_short(const struct row *row, int64_t span_ns)
{
	return span_ns && row && row->interval_ns <= span_ns / 2;
}

void merger_keep_apart(struct merger *merger, int64_t from_ns, int64_t to_ns)
{
	merger->apart_from_ns = from_ns;
	merger->apart_to_ns = to_ns;
}

/* Rows that are merged have the same number. */
static int64_t span_of(const struct merger *merger, const struct row *row, int64_t span_ns)
{
	int64_t end_ns = row->mono_ns - merger->source->info->start_ns, middle_ns = end_ns - row->interval_ns / 2;

	if (middle_ns > merger->apart_from_ns && middle_ns <= merger->apart_to_ns)
		return -1;
	return (end_ns - 1) / span_ns;
}

int merger_next(struct merger *merger, int64_t span_ns, const struct row **row, struct error *err)
{
	if (!next_group(merger) && is_short(peek(merger), span_ns)) {
		int64_t span = span_of(merger, merger->ahead, span_ns);

		for (; is_short(peek(merger), span_ns) && span_of(merger, merger->ahead, span_ns) == span;
		     merger->ahead = NULL)
			add(merger, merger->ahead);
	}

	struct group *group = next_group(merger);

	if (group) {
		row_free(merger->given);
		*row = merger->given = close_group(group);
		return 1;
	}
	*row = peek(merger);
	merger->ahead = NULL;
	return merger->status < 0 ? error_set(err, merger->status, "%s", merger->err.text) : merger->status;
}
