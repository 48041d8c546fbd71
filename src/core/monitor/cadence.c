#include "core/monitor/cadence.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "core/monitor/fold.h"

#define WINDOW_NS PERIODOGRAM_SPAN_MAX_NS
#define SEARCH_PERIOD_MIN_NS (750 * MILLISECOND)
/* Polling has paused, or the card is being reset. */
#define STALE_NS (250 * MILLISECOND)
#define SAMPLES_MIN 150
/* A sample can be read some tenths of a millisecond after its time, which would blur a shorter period. */
#define RATE_MAX_HZ 520

struct cadence_finder {
	struct periodogram *periodogram;
	struct work_sample *sample;
	size_t count, capacity;

	int64_t searched_ns; /* 0 until there were enough samples for a search. */
	bool has_latest;
	struct cadence latest;
	struct row_searches {
		int count, found;
		double rate_hz, busy_ms; /* Sums. */
	} in_row;
};

struct cadence_finder *cadence_finder_new(void)
{
	struct cadence_finder *finder = memory_new(1, sizeof(*finder));

	finder->periodogram = periodogram_new();
	return finder;
}

void cadence_finder_free(struct cadence_finder *finder)
{
	if (!finder)
		return;
	periodogram_free(finder->periodogram);
	free(finder->sample);
	free(finder);
}

static void forget_before(struct cadence_finder *finder, int64_t oldest_ns)
{
	size_t old = 0;

	while (old < finder->count && finder->sample[old].time_ns < oldest_ns)
		old++;
	finder->count -= old;
	if (old)
		memmove(finder->sample, finder->sample + old, finder->count * sizeof(*finder->sample));
}

bool cadence_finder_find(struct cadence_finder *finder, int64_t now_ns, struct cadence *out)
{
	double busy_share;

	forget_before(finder, now_ns - WINDOW_NS);
	if (finder->count < SAMPLES_MIN || finder->sample[finder->count - 1].time_ns < now_ns - STALE_NS)
		return false;
	out->rate_hz = periodogram_fundamental(finder->periodogram, finder->sample, finder->count);
	if (!(out->rate_hz <= RATE_MAX_HZ) ||
	    !fold_samples(finder->sample, finder->count, out->rate_hz, &out->frame, &busy_share))
		return false;
	out->busy_ms = 1000 * busy_share / out->rate_hz;
	return true;
}

static void search(struct cadence_finder *finder, int64_t now_ns)
{
	finder->has_latest = cadence_finder_find(finder, now_ns, &finder->latest);
	finder->searched_ns = finder->count < SAMPLES_MIN ? 0 : now_ns;
	finder->in_row.count++;
	if (!finder->has_latest)
		return;
	finder->in_row.found++;
	finder->in_row.rate_hz += finder->latest.rate_hz;
	finder->in_row.busy_ms += finder->latest.busy_ms;
}

void cadence_finder_add(struct cadence_finder *finder, int64_t time_ns, enum metric_id kind)
{
	if (finder->count) {
		/* A late sample bears the time at which it was read, which can be past the next one's slot. */
		time_ns = MAX(time_ns, finder->sample[finder->count - 1].time_ns);
		/* Within a long row. */
		if (time_ns - MAX(finder->searched_ns, finder->sample->time_ns) > WINDOW_NS)
			search(finder, time_ns);
	}
	*ARRAY_APPEND(finder->sample, finder->count, finder->capacity) =
		(struct work_sample){ time_ns,
				      kind == METRIC_BREAKDOWN_COPY ? 0 : (uint8_t)(kind - METRIC_BREAKDOWN_IDLE) };
}

void cadence_finder_write(struct cadence_finder *finder, struct row *row)
{
	struct row_searches *searches = &finder->in_row;

	if (!finder->searched_ns || row->mono_ns - finder->searched_ns >= SEARCH_PERIOD_MIN_NS)
		search(finder, row->mono_ns);
	if (!searches->count && finder->has_latest)
		*searches = (struct row_searches){ 1, 1, finder->latest.rate_hz, finder->latest.busy_ms };
	if (row->state == STATE_ACTIVE && searches->found && 2 * searches->found >= searches->count) {
		row_set(row, METRIC_CADENCE_RATE, searches->rate_hz / searches->found);
		row_set(row, METRIC_CADENCE_BUSY, searches->busy_ms / searches->found);
		if (finder->has_latest)
			row->average_frame = memory_copy(&finder->latest.frame, sizeof(finder->latest.frame));
	}
	*searches = (struct row_searches){ 0 };
}
