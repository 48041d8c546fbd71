#include "output/compare/charts.h"

#include <stdlib.h>

#include "analysis/figure.h"
#include "base/memory.h"
#include "output/frames/distribution.h"
#include "output/html/page.h"
#include "output/html/plot.h"

static const char *const side_names[2] = { "A", "B" };

static bool is_worth_a_chart(const struct comparison *comparison, const struct change *change)
{
	if (change->repeats || change->verdict > VERDICT_TOO_SHORT)
		return false;
	return change == comparison->change || change->headline ||
	       (change->verdict == VERDICT_CHANGED && !change->detail);
}

static void draw_dots(FILE *page, const struct pair *pair, const struct change *change)
{
	struct plot_dots groups[2];
	double *values[2];

	for (int side = 0; side < 2; side++) {
		const struct run_set *runs = &pair->sides[side];

		values[side] = memory_new(runs->count, sizeof(double));
		for (size_t i = 0; i < runs->count; i++)
			values[side][i] = digest_mean(runs->run[i], change->metric->key);
		groups[side] = (struct plot_dots){ side_names[side], side, values[side], runs->count };
	}
	plot_dots(page, change_label(change), figure_symbol(change->metric), groups, 2);
	free(values[SIDE_A]);
	free(values[SIDE_B]);
}

static void draw_distribution(FILE *page, const struct pair *pair)
{
	struct distribution_run *runs = NULL;
	size_t count = 0, capacity = 0;

	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < pair->sides[side].count; i++)
			if (pair->sides[side].run[i]->stutter)
				*ARRAY_APPEND(runs, count, capacity) =
					(struct distribution_run){ side_names[side], side,
								   &pair->sides[side].run[i]->stutter->pacing };
	if (count && !pair->name)
		page_heading(page, "Frame times");
	if (count)
		distribution_draw(page, runs, count);
	free(runs);
}

/* Many runs overlap into noise, so the one nearest to the side's mean stands for them. NULL if none has rows of it. */
static const struct digest *typical_run(const struct run_set *runs, const char *key, double mean)
{
	const struct digest *typical = NULL;
	double nearest = INFINITY;

	for (size_t i = 0; i < runs->count; i++) {
		double distance = fabs(digest_mean(runs->run[i], key) - mean);

		if (digest_column(runs->run[i], key) >= 0 && distance < nearest) {
			typical = runs->run[i];
			nearest = distance;
		}
	}
	return typical;
}

static bool draw_overlay(FILE *page, const struct pair *pair, const struct change *change)
{
	const char *key = change->metric->key;
	struct chart_line lines[2];

	for (int side = 0; side < 2; side++) {
		const struct digest *run = typical_run(&pair->sides[side], key, change->mean[side]);

		if (!run)
			return false;
		lines[side] = (struct chart_line){ .label = side_names[side],
						   .series = run->series,
						   .track = (size_t)digest_column(run, key),
						   .colour = side };
	}
	page_chart(page, change_label(change), figure_symbol(change->metric), lines, 2);
	return true;
}

void compare_charts_draw(FILE *page, const struct pair *pair, const struct comparison *comparison, size_t limit)
{
	const struct change *end = comparison->change + comparison->count;
	bool several = pair->sides[SIDE_A].count + pair->sides[SIDE_B].count > 2;
	size_t drawn = 0;

	if (several && !pair->name)
		page_heading(page, "Each run");
	for (const struct change *change = comparison->change; several && change < end && drawn < limit; change++) {
		if (is_worth_a_chart(comparison, change)) {
			draw_dots(page, pair, change);
			drawn++;
		}
	}
	draw_distribution(page, pair);
	if (!pair->name)
		page_heading(page, several ? "A typical run of each" : "Over time");
	drawn = 0;
	for (const struct change *change = comparison->change; change < end && drawn < limit; change++)
		if (is_worth_a_chart(comparison, change) || comparison->count <= SHORT_TABLE_ROWS)
			drawn += draw_overlay(page, pair, change);
}
