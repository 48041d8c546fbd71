#include "analysis/frames/align/extent.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

#define ACTIVITY_CELLS_MAX (1 << 21)

static void activity_coarsen(struct activity *activity)
{
	for (size_t i = 0; i < activity->count; i += 2) {
		struct activity_cell a = activity->cell[i];
		struct activity_cell b = i + 1 < activity->count ? activity->cell[i + 1] : (struct activity_cell){ 0 };

		activity->cell[i / 2] = (struct activity_cell){ (a.busy + b.busy) / 2, (a.known + b.known) / 2 };
	}
	activity->count = (activity->count + 1) / 2;
	activity->step_ns *= 2;
}

static void activity_add(struct activity *activity, const struct row *row)
{
	bool resting = row_state_is_rest(row->state);
	double busy = resting ? 0 : row_get(row, METRIC_GPU_BUSY);
	int64_t end_ns = row->mono_ns - activity->start_ns, start_ns = MAX(end_ns - row->interval_ns, 0);

	if (isnan(busy))
		return;
	if (!activity->step_ns)
		activity->step_ns = MAX(row->interval_ns, MILLISECOND);
	while (end_ns / activity->step_ns >= ACTIVITY_CELLS_MAX)
		activity_coarsen(activity);
	while (start_ns < end_ns) {
		size_t index = (size_t)(start_ns / activity->step_ns);
		int64_t inside_ns = MIN(end_ns - start_ns, activity->step_ns - start_ns % activity->step_ns);
		double share = (double)inside_ns / (double)activity->step_ns;

		while (activity->count <= index)
			(void)ARRAY_APPEND(activity->cell, activity->count, activity->capacity);
		activity->cell[index].busy += (float)(CLAMP(busy, 0, 100) * share);
		activity->cell[index].known += (float)share;
		start_ns += inside_ns;
	}
}

static int choose_busiest_card(struct extent *extent, struct row_source *source, struct error *err)
{
	const struct run_info *info = source->info;
	double work[RUN_CARDS_MAX] = { 0 };
	const struct row *row;
	size_t busiest = 0;
	int ret = 0;

	while (info->card_count > 1 && (ret = source_next(source, &row, err)) > 0) {
		const struct card *card = run_info_card(info, row->gpu);
		double busy = fmax(row_get(row, METRIC_GPU_BUSY), row_get(row, METRIC_DRIVER_BUSY));

		if (card && busy > 0)
			work[card - info->card] += busy * seconds_of(row->interval_ns);
	}
	for (size_t i = 1; i < info->card_count; i++)
		busiest = work[i] > work[busiest] ? i : busiest;
	extent->gpu = info->card[busiest].gpu;
	return ret ? ret : source_seek(source, NULL, err);
}

/* Convert the date at the nearest row, since the wall clock may be stepped during a log. */
static void see_date(struct extent *extent, const struct row *row, int64_t *nearest_ns)
{
	int64_t apart_ns = extent->asked_unix_ns - row->time_ns;

	/* A spreadsheet may have cut the dates to seconds or minutes. */
	while (row->time_ns % extent->date_error_ns && extent->date_error_ns > MILLISECOND)
		extent->date_error_ns = extent->date_error_ns > SECOND ? SECOND : MILLISECOND;
	if (llabs(apart_ns) < *nearest_ns) {
		*nearest_ns = llabs(apart_ns);
		extent->asked_mono_ns = row->mono_ns + apart_ns;
		extent->has_dates = true;
	}
}

int extent_measure(struct extent *extent, struct row_source *source, struct error *err)
{
	int64_t nearest_ns = INT64_MAX;
	const struct row *row;
	int ret = choose_busiest_card(extent, source, err);

	extent->start_ns = extent->end_ns = extent->activity.start_ns = source->info->start_ns;
	extent->date_error_ns = 60 * SECOND;
	while (ret >= 0 && (ret = source_next(source, &row, err)) > 0) {
		if (strcmp(row->gpu, extent->gpu))
			continue;
		extent->rows++;
		extent->end_ns = row->mono_ns;
		if (extent->asked_unix_ns && row->time_ns)
			see_date(extent, row, &nearest_ns);
		if (extent->wants_activity)
			activity_add(&extent->activity, row);
	}
	return ret ? ret : source_seek(source, NULL, err);
}

void extent_clear(struct extent *extent)
{
	free(extent->activity.cell);
	extent->activity = (struct activity){ 0 };
}
