/* Compares made-up pairs of runs whose truth is known, and prints how often the verdicts are right, in percent.
 *
 * bench-compare_trials TRIALS SHAPE ROWS PERCENT BITS
 *   Runs of 12 metrics and BITS register bits. It prints: like pairs with any metric flagged; rises of PERCENT found in
 *   a headline metric, in an ordinary one and in a bit; and intervals that hold the true rise.
 * bench-compare_trials TRIALS frames FRAMES WANDER HITCHES
 *   Runs of frames that wander by WANDER percent, of which HITCHES percent are hitches. It prints: like pairs with any
 *   metric flagged; and the intervals of the 1% low, of p99 and of the hitches that hold 0.
 */
#include <stdio.h>

#include "made_up_runs.h"

#define ORDINARY 8

static void try_rows(struct run_model *model, int trials, double factor)
{
	struct trial_counts like = run_trials(model, trials, 0, 1), headline = run_trials(model, trials, 0, factor);
	struct trial_counts ordinary = run_trials(model, trials / 4, 4, factor);
	struct trial_counts bit = run_trials(model, trials / 4, 4 + ORDINARY, factor);

	printf("%.2f %.2f %.2f %.2f %.2f\n", 100.0 * like.any_flagged / trials, 100.0 * headline.found / trials,
	       400.0 * ordinary.found / trials, 400.0 * bit.found / trials, 100.0 * headline.interval_holds / trials);
}

static void try_frames(const struct frame_model *model, int trials)
{
	static const char *const keys[] = { "frame.low1_fps", "frame.p99_ms", "frame.hitches_per_min" };
	double flagged = 0, held[ARRAY_SIZE(keys)] = { 0 };
	uint64_t random = 1;

	for (int trial = 0; trial < trials; trial++) {
		struct digest *a = run_of_frames(model, &random);
		struct comparison *comparison = runs_compare(a, run_of_frames(model, &random));

		flagged += comparison->change->verdict == VERDICT_CHANGED;
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			held[i] += comparison_find(comparison, keys[i])->ci_low <= 0 &&
				   comparison_find(comparison, keys[i])->ci_high >= 0;
		comparison_free(comparison);
	}
	printf("%.2f %.2f %.2f %.2f\n", 100 * flagged / trials, 100 * held[0] / trials, 100 * held[1] / trials,
	       100 * held[2] / trials);
}

int main(int argc, char **argv)
{
	static const char *const shapes[] = { "wandering", "white", "scenes", "warming", "scenes-wandering", "frames" };
	double trials = 0, length = 0, percent = 0, last = 0;
	size_t shape = 0;

	while (argc == 6 && shape < ARRAY_SIZE(shapes) && strcmp(argv[2], shapes[shape]))
		shape++;
	if (argc != 6 || shape == ARRAY_SIZE(shapes) || !number_parse(argv[1], &trials) ||
	    !number_parse(argv[3], &length) || !number_parse(argv[4], &percent) || !number_parse(argv[5], &last) ||
	    (shape < SHAPE_KINDS ? last < 1 : length < 100)) {
		fputs("usage: bench-compare_trials TRIALS SHAPE ROWS PERCENT BITS | TRIALS frames FRAMES WANDER HITCHES\n",
		      stderr);
		return 2;
	}
	if (shape == SHAPE_KINDS) {
		try_frames(&(struct frame_model){ (int)length, percent / 100, last / 100, 60, 1 }, (int)trials);
		return 0;
	}

	struct run_model model = { run_columns(ORDINARY, (int)last), (enum run_shape)shape, (int)length, 1 };

	try_rows(&model, (int)trials, 1 + percent / 100);
	columns_free(model.columns);
	return 0;
}
